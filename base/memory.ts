// On a machine with room, V8 lets hundreds of MiB of dead strings pile up before it collects them.
import process from "node:process";

const HIGH_BYTES = 150 * 2 ** 20;
/** A server holds more, and its pauses are felt. */
const SERVER_HIGH_BYTES = 200 * 2 ** 20;
const SERVER_GROWTH_BYTES = 24 * 2 ** 20;
/** With less growth since the last collection, the next is not worth its pause. */
const MIN_GROWTH_BYTES = 12 * 2 ** 20;
const LONG_LENGTH = 2 ** 16;
/** Collecting may take one part in this many of the time. */
const TIME_SHARE = 8;
/** After this much growth since the last collection, the next does not wait its turn. Long rows get there at once. */
const URGENT_GROWTH_BYTES = 32 * 2 ** 20;
/** Beside the work on a text this long, a collection costs little. */
const HUGE_LENGTH = 8 * 2 ** 20;

let gc: (() => void) | undefined;
let notBefore = 0;
let heldAfter = 0;

/** Collects garbage once memory is high. */
export function holdMemoryDown(urgentGrowth = URGENT_GROWTH_BYTES): void {
  const started = performance.now();
  const usage = Deno.memoryUsage();
  if (usage.rss < HIGH_BYTES) return;
  // V8 may have collected by itself since.
  heldAfter = Math.min(heldAfter, heldIn(usage));
  if (heldIn(usage) - heldAfter < (started < notBefore ? urgentGrowth : MIN_GROWTH_BYTES)) return;
  collect();
  heldAfter = heldIn(Deno.memoryUsage());
  notBefore = started + (performance.now() - started) * TIME_SHARE;
}

/** This thread's own. The resident size also counts a worker's, and stays high when there is nothing to collect. */
function heldIn({ heapUsed, external }: Deno.MemoryUsage): number {
  return heapUsed + external;
}

/** For a server that has handled a text. Short texts cost nothing. */
export function holdMemoryDownAfter(text: string): void {
  if (text.length < LONG_LENGTH) return;
  if (Deno.memoryUsage().rss > SERVER_HIGH_BYTES) holdMemoryDown(SERVER_GROWTH_BYTES);
}

/** Goes between the steps that each copy a text, so that the copies of a huge one do not add up. */
export function dropCopiesOf(text: string | undefined): void {
  if (text !== undefined && text.length >= HUGE_LENGTH) collect();
}

/** The two modules are slow to load, and most runs never need them. */
function collect(): void {
  if (!gc) {
    process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
    gc = process.getBuiltinModule("node:vm").runInNewContext("globalThis.gc ?? (() => {})") as () => void;
  }
  gc();
}
