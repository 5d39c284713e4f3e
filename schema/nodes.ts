import { asObject, isObject, type JsonObject } from "../base/json.ts";

export type Path = (string | number)[];

export interface SchemaNode {
  schema: JsonObject;
  path: Path;
  /** How many properties lead to it. */
  depth: number;
}

/** Far past what any provider takes. Each node holds its path, so their number bounds the memory. */
const MAX_NODES = 100_000;
const MAPS = ["properties", "patternProperties", "$defs", "definitions"];
export const ONE_OR_MANY = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];

/** A schema and those inside it, outermost first. Values such as `default` and `enum` are not entered. */
export function schemaNodes(
  root: JsonObject,
  { maps, oneOrMany } = { maps: MAPS, oneOrMany: ONE_OR_MANY },
): SchemaNode[] {
  const nodes: SchemaNode[] = [{ schema: root, path: [], depth: 0 }];
  for (const { schema, path, depth } of nodes) {
    const add = (child: unknown, ...keys: Path): void => {
      if (!isObject(child) || nodes.length >= MAX_NODES) return;
      nodes.push({
        schema: child,
        path: [...path, ...keys],
        depth: depth + Number(keys[0] === "properties"),
      });
    };
    for (const key of maps) {
      for (const [name, child] of Object.entries(asObject(schema[key]))) add(child, key, name);
    }
    for (const key of oneOrMany) {
      const held = schema[key];
      if (Array.isArray(held)) held.forEach((child, index) => add(child, key, index));
      else add(held, key);
    }
  }
  return nodes;
}
