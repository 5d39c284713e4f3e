import { fragmentKeys } from "../base/json-pointer.ts";
import { asArray, isObject, type JsonObject, valueAt } from "../base/json.ts";

/** A schema and all that it refers to or combines, each once. References outside the document are not followed. */
export function branchesOf(schema: unknown, root: unknown): JsonObject[] {
  const found = new Set<JsonObject>(isObject(schema) ? [schema] : []);
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    for (const next of [resolve($ref, root), ...[anyOf, oneOf, allOf].flatMap(asArray)]) {
      if (isObject(next)) found.add(next);
    }
  }
  return [...found];
}

function resolve(ref: unknown, root: unknown): unknown {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  return valueAt(root, fragmentKeys(ref));
}
