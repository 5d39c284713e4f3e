export type JsonObject = Record<string, unknown>;

/** A number that `JSON.stringify` writes digit for digit. `exact-json.ts` makes them. */
export interface RawNumber {
  readonly rawJSON: string;
}

const { isRawJSON } = JSON as unknown as { isRawJSON(value: unknown): boolean };

export function isRawNumber(value: unknown): value is RawNumber {
  return (value as RawNumber | undefined)?.rawJSON !== undefined && isRawJSON(value);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isRawNumber(value);
}

/** For reading untrusted JSON: a value of the wrong kind reads as empty. */
export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** Text as it is, and any other value as JSON. `String` throws on an object with a member named toString. */
export function spelled(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** The parsed value, or undefined where the text is not JSON. */
export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The same text for the same value, whatever the order of its keys. */
export function sortedJson(root: unknown): string {
  const sorted = (object: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(object).sort(([a], [b]) => a < b ? -1 : 1));
  return JSON.stringify(root, (_, value) => isObject(value) ? sorted(value) : value);
}

export function without<T>(object: Record<string, T>, keys: readonly string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

export const DEFAULT_MAX_DEPTH = 200;

/** Scans the text, so that a hostile document is refused before anything recurses into it. */
export function nestsDeeperThan(text: string, limit: number): boolean {
  // Each level of valid JSON takes two characters.
  if (text.length <= 2 * limit) return false;
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const char = text.charCodeAt(i);
    if (char === 0x22) i = closingQuote(text, i);
    else if (char === 0x5b || char === 0x7b) {
      if (++depth > limit) return true;
    } else if (char === 0x5d || char === 0x7d) depth--;
  }
  return false;
}

/** The same for a parsed value, which is much quicker to walk than its text is to scan. */
export function isDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (limit === 0) return true;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof member === "object" && isDeeperThan(member, limit - 1)) return true;
  }
  return false;
}

export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    if (backslashesBefore(text, at) % 2 === 0) return at;
  }
  return text.length;
}

export function backslashesBefore(text: string, at: number): number {
  let count = 0;
  while (text.charCodeAt(at - 1 - count) === 0x5c) count++;
  return count;
}

/** A path as people write it: `items[0].name`. */
export function formatPath(path: readonly PropertyKey[]): string {
  return path.map((key, i) => typeof key === "number" ? `[${key}]` : `${i ? "." : ""}${String(key)}`).join(
    "",
  );
}

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<PropertyKey, unknown>)[key];
  }
  return value;
}
