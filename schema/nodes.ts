import { asObject, isObject, type JsonObject } from "../base/json.ts";
import { SUBSCHEMAS } from "./keywords.ts";

export type Path = (string | number)[];

export interface SchemaNode {
  schema: JsonObject;
  path: Path;
  /** How many properties lead to it. */
  depth: number;
}

/** Far past what any provider takes. Each node holds its path, so their number bounds the memory. */
const MAX_NODES = 100_000;

/** A schema and those inside it, outermost first. Values such as `default` and `enum` are not entered. */
export function schemaNodes(root: JsonObject, enters = isCommon): SchemaNode[] {
  const entered = [...SUBSCHEMAS].filter(([keyword]) => enters(keyword));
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
    for (const [key, { holds }] of entered) {
      const held = schema[key];
      if (holds === "map") {
        for (const [name, child] of Object.entries(asObject(held))) add(child, key, name);
      } else if (Array.isArray(held)) held.forEach((child, index) => add(child, key, index));
      else add(held, key);
    }
  }
  return nodes;
}

export function isCommon(keyword: string): boolean {
  return SUBSCHEMAS.get(keyword)?.common === true;
}

/** A keyword's value with each subschema in it changed. Any other value comes back as it is. */
export function mapSubschemas(keyword: string, value: unknown, change: (held: unknown) => unknown): unknown {
  const holds = SUBSCHEMAS.get(keyword)?.holds;
  if (holds && holds !== "map") return change(value);
  if (!holds || !isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, held]) => [name, change(held)]));
}
