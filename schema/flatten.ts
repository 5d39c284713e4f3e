import { asArray, asObject, isObject, type JsonObject, valueAt } from "../base/json.ts";
import { refTarget } from "./ref.ts";

interface Walk {
  /** How many more schemas may be merged. */
  steps: number;
  /** Takes some other alternative than the first. */
  pick?(alternatives: unknown[]): unknown;
}

/** One plain schema with one `type`: local references followed, `allOf` merged, the first alternative taken. */
export function flatten(held: unknown, root: unknown, walk: Walk = { steps: 50 }): JsonObject {
  const { $ref, allOf, anyOf, oneOf, ...own } = asObject(held);
  const alternatives = asArray(anyOf ?? oneOf);
  const parts = [
    refTarget(root, $ref),
    walk.pick && alternatives.length > 0
      ? walk.pick(alternatives)
      : alternatives.find((other) => asObject(other).type !== "null"),
    ...asArray(allOf),
  ].filter((part) => isObject(part) && walk.steps-- > 0);
  const merged = [...parts.map((part) => flatten(part, root, walk)), own].reduce(merge);
  const types = [merged.type ?? [], alternatives.map((other) => asObject(other).type)].flat();
  const named = merged.type === "null" ? "null" : types.find((name) => name && name !== "null");
  const type = named ?? types[0] ?? (merged.properties && "object");
  return { ...merged, type, nullable: merged.nullable === true || types.includes("null") };
}

export function requiredOf(schema: JsonObject): string[] {
  return asArray(schema.required).filter((key) => typeof key === "string");
}

function merge(a: JsonObject, b: JsonObject): JsonObject {
  const merged: JsonObject = { ...a, ...b, type: b.type ?? a.type };
  if (a.properties && b.properties) {
    const combined = Object.entries(asObject(b.properties)).map(([key, schema]) => {
      const earlier = valueAt(a.properties, [key]);
      return [key, earlier ? { allOf: [earlier, schema] } : schema];
    });
    merged.properties = { ...asObject(a.properties), ...Object.fromEntries(combined) };
  }
  if (a.required && b.required) merged.required = [...requiredOf(a), ...requiredOf(b)];
  return merged;
}
