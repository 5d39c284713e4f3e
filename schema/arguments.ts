import { asArray, asObject, isObject, type JsonObject } from "../base/json.ts";
import { refTarget } from "./ref.ts";

/** The schema of each argument, a nested one under its path. A schema that is used twice is entered once. */
export function argumentsOf(root: unknown): Map<string, JsonObject> {
  const found = new Map<string, JsonObject>();
  const seen = new Set<unknown>();
  const queue: [prefix: string, schema: unknown][] = [["", root]];
  for (const [prefix, schema] of queue) {
    if (!isObject(schema) || seen.size === seen.add(schema).size) continue;
    const { properties, items, $ref, anyOf, oneOf, allOf } = schema;
    for (const [name, inner] of Object.entries(asObject(properties))) {
      if (isObject(inner) && !found.has(prefix + name)) found.set(prefix + name, inner);
      queue.push([`${prefix}${name}.`, inner]);
    }
    for (const same of [items, refTarget(root, $ref), ...[anyOf, oneOf, allOf].flatMap(asArray)]) {
      queue.push([prefix, same]);
    }
  }
  return found;
}
