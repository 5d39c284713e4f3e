import { sleep } from "../../../../base/sleep.ts";

/** How long a page works before the lab's other requests get a turn. */
const SLICE_MS = 10;

/** Passes items on, and pauses whenever making and using them has taken a while. */
export async function* inSlices<T>(items: AsyncIterable<T> | Iterable<T>): AsyncGenerator<T> {
  let rested = performance.now();
  for await (const item of items) {
    yield item;
    if (performance.now() - rested < SLICE_MS) continue;
    await sleep(0);
    rested = performance.now();
  }
}
