import { asArray, isObject, type JsonObject } from "../base/json.ts";
import { refTarget } from "./ref.ts";

/** A schema and all that it refers to or combines, each once. References outside the document are not followed. */
export function branchesOf(schema: unknown, root: unknown): JsonObject[] {
  const found = new Set<JsonObject>(isObject(schema) ? [schema] : []);
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    for (const next of [refTarget(root, $ref), ...[anyOf, oneOf, allOf].flatMap(asArray)]) {
      if (isObject(next)) found.add(next);
    }
  }
  return [...found];
}
