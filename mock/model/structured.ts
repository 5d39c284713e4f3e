import { asObject, isObject, type JsonObject, spelled } from "../../base/json.ts";
import { flatten, requiredOf } from "../../schema/flatten.ts";
import { accepts, bound, sample } from "../../schema/sample.ts";
import { recordsOf, type Result } from "./turn.ts";

const MAX_ITEMS = 20;
const MAX_STEPS = 2000;
const MAX_DEPTH = 6;

/** An object that fits the schema. A field takes the results' field of its name, and any other string is `text`. */
export function structuredAnswer(root: JsonObject, text: string, results: readonly Result[]): JsonObject {
  let steps = MAX_STEPS;

  function objectOf(schema: JsonObject, records: JsonObject[], depth: number): JsonObject {
    const properties = asObject(schema.properties);
    const keys = new Set([...Object.keys(properties), ...requiredOf(schema)]);
    const best = records.toSorted((a, b) => overlap(schema, b) - overlap(schema, a));
    return Object.fromEntries([...keys].flatMap((key) => {
      const found = steps-- > 0 && depth < MAX_DEPTH ? valueOf(key, properties[key], best, depth) : undefined;
      if (found !== undefined) return [[key, found]];
      if (depth > 0 && !requiredOf(schema).includes(key)) return [];
      // As a property, so that it is sampled at the depth where it stands.
      const holder = { type: "object", properties: { value: properties[key] }, required: ["value"] };
      return [[key, asObject(sample(holder, root, text)).value]];
    }));
  }

  function valueOf(key: string, held: unknown, records: JsonObject[], depth: number): unknown {
    const schema = flatten(held, root);
    if (schema.type === "object") {
      return records.some((record) => overlap(schema, record) > 0)
        ? objectOf(schema, records, depth + 1)
        : undefined;
    }
    if (schema.type !== "array") return fieldsNamed([key], schema, records)[0];
    const item = flatten(schema.items, root);
    const most = Math.max(1, ...records.map((record) => overlap(item, record)));
    const items = item.type === "object"
      ? records.filter((record) => overlap(item, record) === most).slice(0, MAX_ITEMS)
        .map((record) => objectOf(item, [record], depth + 1))
      : [...new Set(fieldsNamed([key, key.replace(/s$/, "")], item, records))];
    const kept = items.slice(0, Math.min(MAX_ITEMS, bound(schema.maxItems, Infinity)));
    return kept.length >= Math.max(1, bound(schema.minItems, 0)) ? kept : undefined;
  }

  return objectOf(flatten(root, root), results.toReversed().flatMap(recordsOf).slice(0, 200), 0);
}

/** `code` will do for `municipality_code`, where no field has the whole name. */
function fieldsNamed(keys: string[], schema: JsonObject, records: JsonObject[]): unknown[] {
  const fields = records.flatMap((record) => Object.entries(record));
  const whole = fields.filter(([name]) => keys.some((key) => snake(key) === snake(name)));
  const ends = fields.filter(([name]) => keys.some((key) => snake(key).endsWith(`_${snake(name)}`)));
  return (whole.length > 0 ? whole : ends).flatMap(([, held]) => held)
    .filter((held) => held !== null && !isObject(held))
    .map((held) => [held, spelled(held), Number(spelled(held) || NaN)].find((form) => accepts(schema, form)))
    .filter((value) => value !== undefined);
}

function overlap({ properties }: JsonObject, record: JsonObject): number {
  return Object.keys(asObject(properties)).filter((key) => key in record || snake(key) in record).length;
}

function snake(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
}
