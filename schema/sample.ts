import { LRUCache } from "lru-cache";
import RandExp from "randexp";
import { RE2JS } from "re2js";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import { seededRandom } from "../base/random.ts";
import { flatten, requiredOf } from "./flatten.ts";

/** Bounds on what a schema from a request can make the model build. */
const MAX_SIZE = 1000;
const MAX_STEPS = 5000;
const MAX_DEPTH = 16;

const FORMATS: Record<string, [shape: RegExp, sample: string]> = {
  "date": [/^\d{4}-\d\d-\d\d$/, "2025-01-01"],
  "date-time": [/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d.*[Z\d]$/, "2025-01-01T00:00:00Z"],
  "time": [/^\d\d:\d\d:\d\d.*[Z\d]$/, "00:00:00Z"],
  "duration": [/^P\w+$/, "P1D"],
  "email": [/^[^\s@]+@[^\s@]+$/, "user@example.com"],
  "hostname": [/^[\w.-]+$/, "example.com"],
  "uri": [/^\w+:\S+$/, "https://example.com/"],
  "url": [/^\w+:\S+$/, "https://example.com/"],
  "uuid": [/^[\da-f-]{36}$/i, "00000000-0000-4000-8000-000000000000"],
  "uri-reference": [/^[\w/:.?#=&%-]*$/, "/example"],
  "uri-template": [/^\S*$/, "https://example.com/{id}"],
  "json-pointer": [/^(\/.*)?$/, "/example"],
  "byte": [/^[\w+/]*=*$/, "ZXhhbXBsZQ=="],
  "ipv4": [/^\d+(\.\d+){3}$/, "192.0.2.1"],
  "ipv6": [/^[\da-f]*:[\da-f:]+$/i, "2001:db8::1"],
};

/** RE2 runs in linear time, so no pattern can hang the lab. It has no lookaround: such a pattern is `false`. */
const patterns = new LRUCache<string, RE2JS | false>({
  max: 200,
  memoMethod(pattern): RE2JS | false {
    try {
      return pattern.length <= MAX_SIZE && RE2JS.compile(RE2JS.translateRegExp(pattern));
    } catch {
      return false;
    }
  },
});

/** Whether a string, number or boolean is valid by a flattened schema. */
export function accepts(schema: JsonObject, value: unknown): boolean {
  if ("const" in schema) return value === schema.const;
  if (Array.isArray(schema.enum)) return schema.enum.includes(value);
  if (typeof value === "number") return acceptsNumber(schema, value);
  const type = typeof value;
  if ((schema.type ?? type) !== type) return false;
  if (typeof value !== "string") return typeof value === "boolean";
  const { length } = [...value];
  if (length < bound(schema.minLength, 0) || length > bound(schema.maxLength, Infinity)) return false;
  if (formatOf(schema)?.[0].test(value) === false) return false;
  const pattern = typeof schema.pattern === "string" && patterns.memo(schema.pattern);
  return !pattern || pattern.matcher(value).find();
}

/** A small value that is valid by the schema. Strings are `text` where that is allowed. */
export function sample(held: unknown, root: unknown, text: string): unknown {
  let steps = MAX_STEPS;
  function build(held: unknown, depth: number, variant: number): unknown {
    if (steps-- < 0 || depth > MAX_DEPTH) return null;
    const schema = flatten(held, root);
    if ("const" in schema) return schema.const;
    if (Array.isArray(schema.enum)) return schema.enum[variant] ?? schema.enum[0];
    if (schema.type === "null" || (schema.nullable && depth > 1)) return null;
    if (schema.type === "object") {
      const properties = asObject(schema.properties);
      return Object.fromEntries(
        requiredOf(schema).map((key) => [key, build(properties[key], depth + 1, variant)]),
      );
    }
    if (schema.type === "array") {
      const tuple = asArray(schema.prefixItems ?? schema.items);
      const least = Math.max(tuple.length, bound(schema.minItems, depth > 1 ? 0 : 1));
      const length = Math.min(least, bound(schema.maxItems, Infinity), MAX_SIZE);
      return Array.from({ length }, (_, index) => build(tuple[index] ?? schema.items, depth + 1, index));
    }
    const given = variant === 0 ? [schema.default, ...asArray(schema.examples)] : [];
    return given.find((value) => accepts(schema, value)) ?? sampleScalar(schema, text, variant);
  }
  return build(held, 0, 0);
}

export function isNumeric({ type }: JsonObject): boolean {
  return type === "integer" || type === "number";
}

export function sampleScalar(schema: JsonObject, text: string, variant: number): unknown {
  if (schema.type === "boolean") return variant > 0;
  if (isNumeric(schema)) return sampleNumber(schema, variant);
  const sized = [...`${text}${variant || ""}`.padEnd(Math.min(bound(schema.minLength, 0), MAX_SIZE), "x")]
    .slice(0, bound(schema.maxLength, Infinity)).join("");
  const plain = formatOf(schema)?.[1] ?? sized;
  const pattern = asString(schema.pattern);
  if (!pattern || accepts(schema, plain)) return plain;
  return fromPattern(pattern, variant).find((value) => accepts(schema, value)) ?? plain;
}

function sampleNumber(schema: JsonObject, variant: number): number {
  const low = bound(schema.minimum, bound(schema.exclusiveMinimum, -Infinity));
  const high = bound(schema.maximum, bound(schema.exclusiveMaximum, Infinity));
  const step = bound(schema.multipleOf, 1);
  const [first, last] = [Math.ceil(low / step) + variant, Math.floor(high / step) - variant];
  const candidates = [1 + variant, first, first + 1, last, last - 1].map((count) => count * step);
  return [...candidates, (low + high) / 2].find((value) => acceptsNumber(schema, value)) ?? 1;
}

/** Strings of growing length. Open repeats are kept short where they nest, since they multiply. */
function fromPattern(pattern: string, seed: number): string[] {
  if (!patterns.memo(pattern)) return [];
  const repeats = pattern.match(/[*+]|,\}/g)?.length ?? 0;
  try {
    const generator = new RandExp(pattern);
    generator.randInt = seededRandom(seed).int;
    return [1, 3, 8, 8, 20, 20, 60].filter((most) => most ** repeats <= 10_000).map((most) => {
      generator.max = most;
      return generator.gen();
    });
  } catch {
    return [];
  }
}

function acceptsNumber(schema: JsonObject, value: number): boolean {
  if (!Number.isFinite(value) || (schema.type !== undefined && !isNumeric(schema))) return false;
  return (schema.type !== "integer" || Number.isInteger(value)) &&
    value >= bound(schema.minimum, -Infinity) && value > bound(schema.exclusiveMinimum, -Infinity) &&
    value <= bound(schema.maximum, Infinity) && value < bound(schema.exclusiveMaximum, Infinity) &&
    (typeof schema.multipleOf !== "number" || Number.isInteger(value / schema.multipleOf));
}

function formatOf({ format }: JsonObject): [RegExp, string] | undefined {
  return typeof format === "string" && Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined;
}

export function bound(value: unknown, otherwise: number): number {
  return typeof value === "number" ? value : otherwise;
}
