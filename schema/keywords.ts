import { isObject } from "../base/json.ts";

/** What the value of a keyword must be. */
interface Kind {
  wanted: string;
  fits(value: unknown): boolean;
}

export const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];

export function isSchema(value: unknown): boolean {
  return isObject(value) || typeof value === "boolean";
}

function isNames(value: unknown): boolean {
  return Array.isArray(value) && value.every((name) => typeof name === "string");
}

function isFilledList(value: unknown): boolean {
  return Array.isArray(value) && value.length > 0;
}

function isType(value: unknown): boolean {
  const names = [value].flat();
  return names.length > 0 && names.every((name) => TYPES.includes(name as string));
}

/** Patterns written for other languages often hold escapes that only the older syntax lets through. */
export function nativePattern(pattern: unknown): RegExp | undefined {
  if (typeof pattern !== "string") return undefined;
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags);
    } catch {
      continue;
    }
  }
}

const KINDS: [keywords: string, kind: Kind][] = [
  ["type", { wanted: `one of ${TYPES.join(", ")}`, fits: isType }],
  ["enum", { wanted: "a list of values", fits: isFilledList }],
  ["const default examples", { wanted: "any value", fits: () => true }],
  ["required", { wanted: "a list of names", fits: isNames }],
  ["format", { wanted: "text", fits: (value) => typeof value === "string" }],
  ["pattern", { wanted: "a regular expression", fits: (value) => nativePattern(value) !== undefined }],
  ["uniqueItems", { wanted: "true or false", fits: (value) => typeof value === "boolean" }],
  ["minimum maximum exclusiveMinimum exclusiveMaximum", { wanted: "a number", fits: Number.isFinite }],
  ["multipleOf", { wanted: "a number above 0", fits: (value) => typeof value === "number" && value > 0 }],
  ["minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", {
    wanted: "a whole number",
    fits: (value) => Number.isInteger(value) && (value as number) >= 0,
  }],
  ["dependentRequired", {
    wanted: "an object of lists of names",
    fits: (value) => isObject(value) && Object.values(value).every(isNames),
  }],
  ["items contains unevaluatedItems not if then else", { wanted: "a schema", fits: isSchema }],
  ["additionalProperties unevaluatedProperties propertyNames", { wanted: "a schema", fits: isSchema }],
  ["allOf anyOf oneOf prefixItems", { wanted: "a list of schemas", fits: isFilledList }],
  ["properties dependentSchemas dependencies", { wanted: "an object", fits: isObject }],
  ["patternProperties", {
    wanted: "an object whose keys are regular expressions",
    fits: (value) => isObject(value) && Object.keys(value).every(nativePattern),
  }],
];

/** The keywords that constrain a value or suggest one. Any other is an annotation. */
export const KEYWORDS = byKeyword(KINDS);

/** The keywords that hold subschemas. Providers and clients look inside the `common` ones alone. */
export const SUBSCHEMAS = byKeyword<{ holds: "schema" | "list" | "map"; common?: true }>([
  ["properties patternProperties", { holds: "map", common: true }],
  ["dependentSchemas dependencies", { holds: "map" }],
  ["$defs definitions", { holds: "map", common: true }],
  ["items", { holds: "schema", common: true }],
  ["prefixItems", { holds: "list", common: true }],
  ["additionalProperties", { holds: "schema", common: true }],
  ["anyOf oneOf allOf", { holds: "list", common: true }],
  ["contains unevaluatedItems unevaluatedProperties propertyNames not if then else", { holds: "schema" }],
]);

function byKeyword<T>(rows: [keywords: string, value: T][]): ReadonlyMap<string, T> {
  return new Map(
    rows.flatMap(([keywords, value]) => keywords.split(" ").map((one) => [one, value] as const)),
  );
}
