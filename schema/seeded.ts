import { asArray, asObject, isObject, type JsonObject, spelled, valueAt } from "../base/json.ts";
import { type Random, seededRandom } from "../base/random.ts";
import { checkerFor } from "./validate.ts";
import type { Path } from "./nodes.ts";
import { plainSchema } from "./plain.ts";
import { accepts, bound, isNumeric, sampleScalar } from "./sample.ts";
import { flatten, requiredOf } from "./flatten.ts";

const MAX_ROUNDS = 40;
const MAX_VALUES = 20_000;
const MAX_DEPTH = 32;
/** Past either of these, only what the schema requires is made. */
const RICH_VALUES = 500;
const RICH_DEPTH = 4;

const WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbor", "iris", "juniper"];
const TYPES = ["string", "integer", "boolean", "null", "object", "array"];
/** The type that a schema without one seems to be about. */
const HINTS = {
  object: ["required", "additionalProperties", "patternProperties", "minProperties"],
  array: ["items", "prefixItems", "contains", "minItems"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
};

/**
 * Made-up data for a schema, the same for the same seed. A top-level field takes the `known` value of its name where
 * that fits. Whatever the schema refuses is drawn again, and then the value around it, so it fits if that can be found.
 */
export async function seededData(
  written: JsonObject,
  seed: string,
  known: JsonObject = {},
): Promise<unknown> {
  const { check } = await checkerFor(written);
  const { schema } = plainSchema(written);
  const redraws = new Map<string, number>();
  let value: unknown;
  for (let round = 1, spent = 0; round <= MAX_ROUNDS && spent < 2 * MAX_VALUES; round++) {
    const draft = new Draft(schema, known, redraws);
    value = draft.build(schema, [], seed);
    spent += draft.values;
    const misfits = check(value);
    if (misfits.length === 0 || misfits[0]!.keyword === "timeout") break;
    for (const { path } of misfits) redraws.set(partToRedraw(path, round).join("/"), round);
  }
  return value;
}

/** The cause may lie above the misfit, as in the choice of an alternative or of an optional field. */
function partToRedraw(path: Path, round: number): Path {
  if (round % 8 === 0) return path.slice(0, -2);
  return round % 2 === 0 ? path.slice(0, -1) : path;
}

class Draft {
  /** How many were made. */
  values = 0;

  constructor(
    private readonly root: JsonObject,
    private readonly known: JsonObject,
    private readonly redraws: ReadonlyMap<string, number>,
  ) {}

  build(held: unknown, path: Path, seed: string): unknown {
    if (++this.values > MAX_VALUES || path.length > MAX_DEPTH) return null;
    const redraw = this.redraws.get(path.join("/")) ?? 0;
    const random = seededRandom(`${seed}/${path.at(-1)}/${redraw}`);
    const lean = this.values > RICH_VALUES || path.length > RICH_DEPTH;
    const schema = this.#choose(held, random, redraw > 0 || lean);
    const known = path.length === 1 && redraw === 0 ? valueAt(this.known, path) : undefined;
    if (accepts(schema, known)) return known;
    if ("const" in schema) return schema.const;
    if (Array.isArray(schema.enum)) return random.pick(schema.enum);
    if (lean && schema.nullable && redraw === 0) return null;
    const type = typeOf(schema) ?? (redraw ? random.pick(TYPES) : "string");
    const extras = lean ? 0 : redraw ? random.pick([0, 0.5, 0.9, 1]) : 1;
    if (type === "null") return null;
    if (type === "object") return this.#object(schema, path, random, extras);
    if (type === "array") return this.#array(schema, path, random, extras);
    return scalar(
      { ...schema, type },
      String(path.findLast((key) => typeof key === "string") ?? "text"),
      random,
      redraw,
    );
  }

  /** The first alternative is usually the main one, so the others get their turn only when it will not do. */
  #choose(held: unknown, random: Random, vary: boolean): JsonObject {
    const walk = () => ({ steps: 200, pick: vary ? random.pick : undefined });
    const schema = flatten(held, this.root, walk());
    if (!vary || !schema.if) return schema;
    return flatten(
      { allOf: [schema, ...random.pick([[schema.if, schema.then], [schema.else]])] },
      this.root,
      walk(),
    );
  }

  /** `extras` is the share of the optional fields that is filled. */
  #object(schema: JsonObject, path: Path, random: Random, extras: number): JsonObject {
    const properties = asObject(schema.properties);
    const keys = new Set(requiredOf(schema));
    const least = Math.min(bound(schema.minProperties, 0), RICH_VALUES);
    for (const [key, property] of Object.entries(properties)) {
      if (property === false || keys.size >= bound(schema.maxProperties, Infinity)) continue;
      if (keys.size < least || random.next() < extras) keys.add(key);
    }
    for (const key of keys) {
      for (const needed of asArray(valueAt(schema.dependentRequired ?? schema.dependencies, [key]))) {
        keys.add(spelled(needed));
      }
    }
    const [pattern, patterned] = Object.entries(asObject(schema.patternProperties))[0] ?? [];
    const other = patterned ?? schema.additionalProperties;
    const count = Math.max(least, isObject(other) && extras === 1 ? 1 : 0);
    const names = { ...flatten(schema.propertyNames, this.root), ...pattern && { pattern }, type: "string" };
    for (let i = keys.size; i < count && this.values <= MAX_VALUES; i++) {
      const key = spelled(this.build(names, [...path, i], `${random.next()}`));
      keys.add(keys.has(key) ? `${key}${i}` : key);
    }
    const seed = String(random.next());
    const ordered = new Set([...Object.keys(properties).filter((key) => keys.has(key)), ...keys]);
    return Object.fromEntries(
      Array.from(
        ordered,
        (key) => [key, this.build(valueAt(properties, [key]) ?? other, [...path, key], seed)],
      ),
    );
  }

  #array(schema: JsonObject, path: Path, random: Random, extras: number): unknown[] {
    const tuple = asArray(schema.prefixItems);
    const contained = schema.contains ? bound(schema.minContains, 1) : 0;
    const liked = extras === 0 || schema.items === false ? tuple.length : tuple.length || random.int(1, 3);
    const least = Math.max(bound(schema.minItems, 0), contained && tuple.length + contained);
    const length = Math.min(Math.max(least, liked), bound(schema.maxItems, Infinity), MAX_VALUES);
    const items: unknown[] = [];
    const seen = new Set<string>();
    for (let tries = 0; items.length < length && tries < length * 20; tries++) {
      if (this.values > MAX_VALUES) break;
      const at = items.length;
      const own = tuple[at] ?? schema.items;
      const item = this.build(at < length - contained ? own : { allOf: [own, schema.contains] }, [
        ...path,
        at,
      ], `${random.next()}`);
      if (schema.uniqueItems && seen.has(JSON.stringify(item))) continue;
      if (schema.uniqueItems) seen.add(JSON.stringify(item));
      items.push(item);
    }
    return items;
  }
}

function typeOf(schema: JsonObject): unknown {
  return schema.type ?? Object.entries(HINTS).find(([, keys]) => keys.some((key) => key in schema))?.[0];
}

function scalar(schema: JsonObject, name: string, random: Random, redraw: number): unknown {
  const examples = redraw ? [] : asArray(schema.examples).filter((example) => accepts(schema, example));
  if (examples.length > 0) return random.pick(examples);
  if (schema.type === "boolean") return random.next() < 0.5;
  if (!isNumeric(schema)) return sampleScalar(schema, `${random.pick(WORDS)} ${name} `, random.int(1, 999));
  const low = bound(schema.minimum, bound(schema.exclusiveMinimum, -Infinity));
  const high = bound(schema.maximum, bound(schema.exclusiveMaximum, Infinity));
  const from = Math.max(low, Math.min(1, high - 1000));
  const start = low < 0 && high > 0 ? Math.max(from, 0) : from;
  const drawn = start + random.next() * (Math.min(high, start + 1000) - start);
  const step = bound(schema.multipleOf, schema.type === "integer" ? 1 : 0.01);
  const value = Number((Math.round(drawn / step) * step).toPrecision(15));
  return accepts(schema, value) ? value : sampleScalar(schema, "", 0);
}
