import { asArray, isObject, type JsonObject, valueAt } from "../base/json.ts";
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

/** The branches that describe one argument of a tool. */
export function branchesOfArgument(inputSchema: unknown, name: string): JsonObject[] {
  const objects = branchesOf(inputSchema, inputSchema);
  const named = objects.map((object) => valueAt(object, ["properties", name])).filter((one) =>
    one !== undefined
  );
  return (named.length > 0 ? named : objects.map((object) => object.additionalProperties))
    .flatMap((schema) => branchesOf(schema, inputSchema));
}

/** The JSON types that a branch names, or that its other keywords imply. */
export function typesOf(branch: JsonObject): string[] {
  if (branch.type != null) {
    return [branch.type].flat().map((type) => String(JSON.stringify(type)).replaceAll('"', ""));
  }
  const choices = choicesOf(branch);
  if (choices) return choices.map(typeOfValue);
  return branch.properties ? ["object"] : branch.items ? ["array"] : [];
}

export function choicesOf(branch: JsonObject): unknown[] | undefined {
  return "const" in branch ? [branch.const] : Array.isArray(branch.enum) ? branch.enum : undefined;
}

export function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}
