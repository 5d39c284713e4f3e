import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const HIGH_BYTES = 150 * 2 ** 20;
/** Collecting may take one part in this many of the time. */
const TIME_SHARE = 8;

let collect: (() => void) | undefined;
let notBefore = 0;

/** Collects garbage once memory is high. On a machine with room V8 lets hundreds of MiB of dead rows pile up first. */
export function holdMemoryDown(): void {
  const started = performance.now();
  if (started < notBefore || Deno.memoryUsage().rss < HIGH_BYTES) return;
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("globalThis.gc ?? (() => {})") as () => void;
  }
  collect();
  notBefore = started + (performance.now() - started) * TIME_SHARE;
}
