import { asArray, asObject, isObject, type JsonObject } from "../base/json.ts";
import { isCommon, mapSubschemas } from "./nodes.ts";
import { refTarget } from "./ref.ts";

export interface Rewrite {
  drops(keyword: string): boolean;
  /** Keeps only the first alternative, other than null, of `anyOf`, `oneOf` and a list of types. */
  collapsesUnions?: boolean;
}

/** References can nest so that inlining them doubles a schema at each level. */
const MAX_INLINED = 1000;
const MAX_DEPTH = 100;

/** A copy with local references inlined, `const` as `enum`, and some keywords gone. A cycle is cut off. */
export function rewriteSchema(root: JsonObject, { drops, collapsesUnions }: Rewrite): JsonObject {
  let inlined = 0;

  function rewrite(held: unknown, above: readonly unknown[]): unknown {
    if (Array.isArray(held)) return held.map((item) => rewrite(item, above));
    if (!isObject(held)) return held;
    const inside = [...above, held];
    const { $ref, $defs: _, definitions: __, ...schema } = held;
    const target = refTarget(root, $ref);
    if (
      isObject(target) && !inside.includes(target) && inside.length < MAX_DEPTH && ++inlined <= MAX_INLINED
    ) {
      return rewrite({ ...target, ...schema }, [...inside, target]);
    }
    if (isObject(target) && target.type) schema.type ??= target.type;
    const collapsed = collapsesUnions ? firstAlternative(schema) : undefined;
    if (collapsed) return rewrite(collapsed, inside);
    const entries = Object.entries(schema).map(([keyword, value]): [string, unknown] => {
      if (keyword === "const") return ["enum", [value]];
      if (!isCommon(keyword)) return [keyword, value];
      return [keyword, mapSubschemas(keyword, value, (member) => rewrite(member, inside))];
    });
    return Object.fromEntries(entries.filter(([keyword]) => !drops(keyword)));
  }

  return asObject(rewrite(root, []));
}

function firstAlternative(schema: JsonObject): JsonObject | undefined {
  if (Array.isArray(schema.type)) {
    return { ...schema, type: schema.type.find((type) => type !== "null") ?? "null" };
  }
  const { anyOf, oneOf, ...rest } = schema;
  if (anyOf === undefined && oneOf === undefined) return;
  const first = asArray(anyOf ?? oneOf).map(asObject).find(({ type }) => type !== "null") ?? {};
  if (!first.properties || !rest.properties) return { ...first, ...rest };
  return { ...first, ...rest, properties: { ...asObject(rest.properties), ...asObject(first.properties) } };
}
