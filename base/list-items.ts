// An agent sends its whole history and its tools each round. This finds the items that came before, so each is read once.
import { LRUCache } from "lru-cache";
import { closingQuote, DEFAULT_MAX_DEPTH, isObject, type JsonObject, tryParse } from "./json.ts";

/** An object in one of a document's top-level lists. Every document that repeats it gets the same one. */
export interface ListItem {
  /** With the comma before it, if it follows another. */
  readonly text: string;
  readonly value: unknown;
  /** The text of the item that last followed it. */
  next?: string;
}

export interface Itemized {
  /** The parsed document. Its items are shared, so it must not be changed. */
  value: JsonObject;
  /** The document with `gap(n)` in place of each run of items. */
  outline: string;
  runs: ListItem[][];
}

/** A shorter document is as quickly read whole. */
const MIN_LENGTH = 8 * 2 ** 10;
const MAX_KEPT_LENGTH = 8 * 2 ** 20;
const MAX_ITEMS = 20_000;
const ITEM_OVERHEAD = 100;
const GAP_KEY = crypto.randomUUID();
const NEXT_ITEM = /\s*,\s*\{/y;

const known = new LRUCache<string, ListItem>({
  maxSize: MAX_KEPT_LENGTH,
  sizeCalculation: ({ text }) => text.length + ITEM_OVERHEAD,
});
/** A row is decoded and then redacted, in one go. */
let last: { text: string; itemized?: Itemized } | undefined;

/** JSON that no document holds by chance. */
export function gap(run: number): string {
  return `{"${GAP_KEY}":${run}}`;
}

/** Undefined for text that is not a valid JSON object, or is better read whole. */
export function itemize(text: string): Itemized | undefined {
  if (text.length < MIN_LENGTH || text.length > MAX_KEPT_LENGTH) return;
  if (!last) queueMicrotask(() => last = undefined);
  if (last?.text !== text) last = { text, itemized: read(text) };
  return last.itemized;
}

function read(text: string): Itemized | undefined {
  const runs: ListItem[][] = [];
  let [outline, copied, depth, inList, room] = ["", 0, 0, false, MAX_ITEMS];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = closingQuote(text, at);
    else if (char === "{" && depth === 2 && inList) {
      const run = runAt(text, at, room);
      if (!run) return;
      outline += text.slice(copied, at) + gap(runs.push(run) - 1);
      copied = run.reduce((end, item) => end + item.text.length, at);
      at = copied - 1;
      room -= run.length;
    } else if (char === "{" || char === "[") {
      if (++depth > DEFAULT_MAX_DEPTH) return;
      if (depth === 2) inList = char === "[";
    } else if (char === "}" || char === "]") depth--;
  }
  outline += text.slice(copied);
  const value = runs.length > 0 && tryParse(outline);
  if (!isObject(value)) return;
  const filled = (item: unknown): unknown[] =>
    isObject(item) ? runs[item[GAP_KEY] as number]!.map(({ value }) => value) : [item];
  for (const [key, member] of Object.entries(value)) {
    if (Array.isArray(member)) value[key] = member.flatMap(filled);
  }
  return { value, outline, runs };
}

function runAt(text: string, at: number, room: number): ListItem[] | undefined {
  const run: ListItem[] = [];
  for (let before: ListItem | undefined; run.length < room; at += before.text.length) {
    // Most lists go on as they did last time, and comparing is far quicker than finding an item's end.
    const expected = before?.next;
    let item = expected && text.slice(at, at + expected.length) === expected
      ? known.get(expected)
      : undefined;
    if (!item) {
      NEXT_ITEM.lastIndex = at;
      if (before && !NEXT_ITEM.test(text)) return run;
      item = itemOf(text.slice(at, endOfObject(text, at)));
      if (!item) return;
      if (before) before.next = item.text;
    }
    run.push(before = item);
  }
}

function itemOf(slice: string): ListItem | undefined {
  let item = known.get(slice);
  if (item) return item;
  const value = tryParse(slice.slice(slice.indexOf("{")));
  if (value === undefined) return;
  // A slice would keep its whole document in memory.
  item = { text: ` ${slice}`.slice(1), value, next: undefined };
  known.set(item.text, item);
  return item;
}

/** Where the next object ends. For one that is too deep or has no end, `start`. */
function endOfObject(text: string, start: number): number {
  for (let at = start, depth = 0; at < text.length && depth <= DEFAULT_MAX_DEPTH; at++) {
    const char = text[at];
    if (char === '"') at = closingQuote(text, at);
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return start;
}
