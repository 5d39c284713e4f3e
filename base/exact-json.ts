// Integers past 2^53, such as 64-bit ids. Parsed values stay plain JSON, which validators and checks can read, and
// the digits are noted beside them for the code that has to match them or write them out again.
import { isRawNumber, type RawNumber, tryParse } from "./json.ts";

const { rawJSON } = JSON as unknown as { rawJSON(text: string): RawNumber };

/** By the object or list that holds the number, and its key there. */
const noted = new WeakMap<object, Map<string, RawNumber>>();

function isLong(value: unknown): value is number {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/**
 * Parses JSON that is only to be written out again. A number that a double would change, such as a 64-bit id,
 * becomes an opaque value that `JSON.stringify` writes digit for digit.
 */
export function parseExact(text: string): unknown {
  return JSON.parse(
    text,
    (_key, value: unknown, context?: { source?: string }) =>
      isLong(value) && context?.source ? rawJSON(context.source) : value,
  );
}

/** As `parseExact`, and undefined where the text is not JSON. */
export function tryParseExact(text: string): unknown {
  return withDigits(notingDigits(text, tryParse(text)));
}

/** Takes what `JSON.parse` made of a text. Only where that holds a long integer is the text parsed again. */
export function notingDigits<Value>(text: string, value: Value): Value {
  if (!holdsLongInteger(value)) return value;
  return JSON.parse(text, function (this: object, key, item: unknown, context?: { source?: string }) {
    noteDigits(this, key, item, context?.source);
    return item;
  });
}

/** For parsers. `source` is how the file spells the value. */
export function noteDigits(holder: object, key: string | number, value: unknown, source = ""): void {
  if (!isLong(value) || !/^[+-]?\d+$/.test(source)) return;
  noted.set(holder, (noted.get(holder) ?? new Map()).set(String(key), rawJSON(String(BigInt(source)))));
}

/** A copy with a `RawNumber` wherever digits were noted. A value without long integers comes back as it is. */
export function withDigits<Value>(value: Value): Value {
  if (typeof value !== "object" || isRawNumber(value) || !holdsLongInteger(value)) return value;
  const digits = noted.get(value!);
  const entries = Object.entries(value!).map(([key, item]) => {
    const raw = digits?.get(key);
    return [key, raw && Number(raw.rawJSON) === item ? raw : withDigits(item)];
  });
  return (Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries)) as Value;
}

/** Rounded or raw. It runs on every message, so it allocates nothing and reads no text. */
export function holdsLongInteger(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return isLong(value);
  if (Array.isArray(value)) return value.some(holdsLongInteger);
  for (const key in value) {
    if (key === "rawJSON" && isRawNumber(value)) return true;
    if (holdsLongInteger((value as Record<string, unknown>)[key])) return true;
  }
  return false;
}

/** A number, raw or not, in a form that `<` and `>` compare exactly. Undefined for any other value. */
export function magnitudeOf(value: unknown): number | bigint | undefined {
  if (!isRawNumber(value)) return typeof value === "number" ? value : undefined;
  return /^-?\d+$/.test(value.rawJSON) ? BigInt(value.rawJSON) : Number(value.rawJSON);
}
