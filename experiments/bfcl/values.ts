import { isObject, type JsonObject } from "../../base/json.ts";

/** BFCL's checker runs in Python, where `5` and `5.0` have different types. */
class Spelt {
  constructor(readonly value: number, readonly kind: "integer" | "float") {}

  toJSON(): number {
    return this.value;
  }
}

/** `whole` is a number that was parsed elsewhere, so that it may have been written either way. */
export type Kind = "string" | "boolean" | "integer" | "float" | "whole" | "array" | "dict" | "null";

/** `JSON.parse`, but each number keeps the type that its spelling gives it. */
export function parseSpelt(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    if (typeof value !== "number" || !context?.source) return value;
    return new Spelt(value, /[.e]/i.test(context.source) ? "float" : "integer");
  });
}

export function isDict(value: unknown): value is JsonObject {
  return isObject(value) && !(value instanceof Spelt);
}

export function kindOf(value: unknown): Kind {
  if (value instanceof Spelt) return value.kind;
  if (typeof value === "number") return Number.isInteger(value) ? "whole" : "float";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "boolean";
  return Array.isArray(value) ? "array" : isDict(value) ? "dict" : "null";
}

export function isKind(value: unknown, kind: Kind | undefined): boolean {
  const own = kindOf(value);
  return own === kind || (own === "whole" && (kind === "integer" || kind === "float"));
}

export function asFloat(value: unknown): unknown {
  return value instanceof Spelt ? new Spelt(value.value, "float") : value;
}

/** Python's `==`: 1, 1.0 and true are equal, and the order of keys does not count. */
export function equal(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, at) => equal(item, b[at]));
  }
  if (!isDict(a) || !isDict(b)) return scalar(a) === scalar(b);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

function scalar(value: unknown): unknown {
  return value instanceof Spelt ? value.value : typeof value === "boolean" ? Number(value) : value;
}
