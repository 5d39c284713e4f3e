import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const HIGH_BYTES = 150 * 2 ** 20;
/** Collecting may take one part in this many of the time. */
const TIME_SHARE = 8;
/** After this much growth since the last collection, the next does not wait its turn. Long rows get there at once. */
const URGENT_GROWTH_BYTES = 32 * 2 ** 20;

let collect: (() => void) | undefined;
let notBefore = 0;
let rssAfter = 0;

/** Collects garbage once memory is high. On a machine with room V8 lets hundreds of MiB of dead rows pile up first. */
export function holdMemoryDown(): void {
  const started = performance.now();
  const { rss } = Deno.memoryUsage();
  if (rss < HIGH_BYTES || (started < notBefore && rss < rssAfter + URGENT_GROWTH_BYTES)) return;
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("globalThis.gc ?? (() => {})") as () => void;
  }
  collect();
  rssAfter = Deno.memoryUsage().rss;
  notBefore = started + (performance.now() - started) * TIME_SHARE;
}
