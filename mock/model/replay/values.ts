import { parseExact } from "../../../base/exact-json.ts";
import { formatPath, isObject, isRawNumber, sortedJson } from "../../../base/json.ts";
import { quote } from "../../../base/text.ts";
import { jsonIn, literalIn } from "../../../clients/conventions/literals.ts";
import { REDACTED } from "../../../trace/redact.ts";
import { differences } from "../../server/match.ts";
import { LONG_NUMBER } from "./history.ts";
import type { TextPattern } from "./schema.ts";
import { isSamePlace, isVolatileMember, masked, type Volatile } from "./volatile.ts";

export interface Mismatch {
  /** In words: `the user's message: recorded "…", got "…"`. */
  text: string;
  /** About 1 for a thing that is wholly different, and less for one that is nearly the same. */
  weight: number;
}

/** A volatile value that is another in this run. */
export type Change = Volatile & { recorded: string };

/** What one comparison goes by, and what it has let pass. */
export interface Comparison {
  folder?: string;
  changes: Change[];
}

const SHOWN = { before: 30, after: 100 };

export function* textMismatches(
  what: string,
  recorded: TextPattern,
  got: string,
  comparison: Comparison,
): Generator<Mismatch> {
  if (typeof recorded === "string") return yield* valueMismatches(what, recorded, got, comparison);
  const [difference] = differences(recorded, got);
  if (difference) yield { text: `${what}: expected ${difference.wanted}, got ${quote(got)}`, weight: 1 };
}

/** Data is compared member by member, also where it stands in a text, so that its spelling does not matter. */
export function* valueMismatches(
  what: string,
  recorded: unknown,
  got: unknown,
  comparison: Comparison,
  path: PropertyKey[] = [],
): Generator<Mismatch> {
  if (recorded === got || (recorded === REDACTED && got !== undefined)) return;
  const [was, is] = [dataIn(recorded), dataIn(got)];
  const place = path.length > 0 ? `${what}, at ${formatPath(path)}` : what;
  if (Array.isArray(was) && Array.isArray(is)) {
    for (let at = 0; at < Math.max(was.length, is.length); at++) {
      yield* valueMismatches(what, was[at], is[at], comparison, [...path, at]);
    }
  } else if (isObject(was) && isObject(is)) {
    for (const key of new Set([...Object.keys(was), ...Object.keys(is)])) {
      const [a, b] = [was, is].map((data) => Object.hasOwn(data, key) ? data[key] : undefined);
      const [roughA, roughB] = [a, b].map((item) => isRawNumber(item) ? Number(item.rawJSON) : item);
      if (roughA !== roughB && isVolatileMember(key, roughA, roughB)) {
        comparison.changes.push({
          kind: typeof b === "string" ? "id" : "date",
          recorded: `${roughA}`,
          value: `${roughB}`,
        });
      } else yield* valueMismatches(what, a, b, comparison, [...path, key]);
    }
  } else if (typeof recorded === "string" && typeof got === "string") {
    yield* wordMismatches(place, recorded, got, comparison);
  } else if (!isRawNumber(recorded) || !isRawNumber(got) || recorded.rawJSON !== got.rawJSON) {
    const show = (value: unknown): string => value === undefined ? "nothing" : quote(value, SHOWN.after);
    yield { text: `${place}: recorded ${show(recorded)}, got ${show(got)}`, weight: 0.5 };
  }
}

export function isEqual(a: unknown, b: unknown): boolean {
  return a === b || sortedJson(dataIn(a) ?? null) === sortedJson(dataIn(b) ?? null);
}

function dataIn(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  if (LONG_NUMBER.test(value)) return jsonIn(value) === undefined ? value : parseExact(value);
  return jsonIn(value) ?? literalIn(value) ?? value;
}

function* wordMismatches(
  what: string,
  recorded: string,
  got: string,
  comparison: Comparison,
): Generator<Mismatch> {
  const { folder, changes } = comparison;
  const [was, is] = [masked(recorded, folder), masked(got, folder)];
  if (was.text !== is.text) {
    if (!fitsAroundSecrets(was.text, is.text)) yield firstDifference(what, was.text, is.text);
    return;
  }
  for (const [at, { kind, value }] of is.values.entries()) {
    const before = was.values[at]?.value ?? "";
    if (before === value) continue;
    if (kind !== "path" || isSamePlace(before, value, folder)) {
      changes.push({ kind, value, recorded: before });
    } else {yield {
        text: `${what}: recorded the path ${quote(before, 200)}, got ${quote(value, 200)}`,
        weight: 0.1,
      };}
  }
}

/** A secret that was left out of the recording matches anything. */
function fitsAroundSecrets(recorded: string, got: string): boolean {
  const [first, ...parts] = recorded.split(REDACTED);
  const last = parts.pop();
  if (last === undefined || !got.startsWith(first!)) return false;
  let at = first!.length;
  for (const part of parts) {
    const found = got.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return got.slice(at).endsWith(last);
}

function firstDifference(what: string, recorded: string, got: string): Mismatch {
  const shorter = Math.min(recorded.length, got.length);
  let [start, end] = [0, 0];
  while (start < shorter && recorded[start] === got[start]) start++;
  while (start + end < shorter && recorded.at(-1 - end) === got.at(-1 - end)) end++;
  const from = start > 2 * SHOWN.before ? start - SHOWN.before : 0;
  const show = (text: string): string =>
    quote(
      (from > 0 ? "…" : "") + text.slice(from, start + 2 * SHOWN.after).toWellFormed(),
      start - from + SHOWN.after,
    );
  const weight = 1 - (start + end) / Math.max(recorded.length, got.length);
  return { text: `${what}: recorded ${show(recorded)}, got ${show(got)}`, weight };
}
