import { timeKey } from "./time.ts";

export type Timed<T> = [key: string, item: T];

/** Sorts after every time. */
const NO_TIME = "~";
const MAX_LOOKAHEAD = 1000;

/**
 * Gives each item a key to sort by. One without a time stays with the item before it, or at the start of a source with
 * the one after it. A source with no time at all goes last.
 */
export async function* withTimes<T>(
  items: AsyncIterable<T>,
  timeOf: (item: T) => string,
): AsyncGenerator<Timed<T>> {
  let key = "";
  const waiting: T[] = [];
  for await (const item of items) {
    key = timeKey(timeOf(item)) || key || (waiting.length < MAX_LOOKAHEAD ? "" : NO_TIME);
    if (key === "") waiting.push(item);
    else {
      for (const earlier of waiting.splice(0)) yield [key, earlier];
      yield [key, item];
    }
  }
  for (const item of waiting) yield [NO_TIME, item];
}

/** Always takes the earliest head, so each stream keeps its own order. A tie goes to the earlier stream. */
export async function* merge<T>(streams: AsyncIterable<Timed<T>>[]): AsyncGenerator<T> {
  const iterators = streams.map((stream) => stream[Symbol.asyncIterator]());
  try {
    const heads: { rest: AsyncIterator<Timed<T>>; next: Timed<T> }[] = [];
    for (const rest of iterators) {
      const first = await rest.next();
      if (!first.done) heads.push({ rest, next: first.value });
    }
    while (heads.length > 0) {
      const head = heads.reduce((best, other) => other.next[0] < best.next[0] ? other : best);
      yield head.next[1];
      const following = await head.rest.next();
      if (following.done) heads.splice(heads.indexOf(head), 1);
      else head.next = following.value;
    }
  } finally {
    for (const iterator of iterators) await iterator.return?.();
  }
}
