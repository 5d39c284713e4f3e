import { isObject, type JsonObject, spelled, valueAt } from "../base/json.ts";
import { quote } from "../base/text.ts";
import { isSchema, KEYWORDS, SUBSCHEMAS } from "./keywords.ts";
import type { Path } from "./nodes.ts";
import { refPath } from "./ref.ts";

export interface PlainSchema {
  /** Valid 2020-12, whose only references are `#/$defs/N`. */
  schema: JsonObject;
  /** What was left out, and why. */
  flaws: { path: Path; problem: string }[];
  keywords: ReadonlySet<string>;
}

/** The usable part of a schema of any draft. One faulty keyword does not cost the rest. */
export function plainSchema(root: JsonObject): PlainSchema {
  const flaws: PlainSchema["flaws"] = [];
  const keywords = new Set<string>();
  const targets = new Map<unknown, { index: number; path: Path }>();

  function copy(held: unknown, path: Path): unknown {
    if (!isSchema(held)) flaws.push({ path, problem: `${quote(held, 40)} is no schema` });
    if (!isObject(held)) return held !== false;
    const plain: JsonObject = {};
    for (const [keyword, value] of Object.entries(modernised(held))) {
      const kind = KEYWORDS.get(keyword);
      if (!kind) continue;
      keywords.add(keyword);
      const at = [...path, keyword];
      if (kind.fits(value)) plain[keyword] = copyHeld(value, at, SUBSCHEMAS.get(keyword)?.holds);
      else flaws.push({ path: at, problem: `${quote(keyword)} is ${quote(value, 40)}, not ${kind.wanted}` });
    }
    const ref = held.$ref ?? held.$dynamicRef ?? held.$recursiveRef;
    return ref === undefined ? plain : { ...plain, ...follow(ref, path) };
  }

  function copyHeld(value: unknown, path: Path, holds?: string): unknown {
    if (!holds) return value;
    if (holds === "schema") return copy(value, path);
    if (Array.isArray(value)) return value.map((item, index) => copy(item, [...path, index]));
    return Object.fromEntries(
      Object.entries(value as JsonObject).map(([key, item]) => {
        const isNameList = path.at(-1) === "dependencies" && Array.isArray(item);
        return [key, isNameList ? item.map(String) : copy(item, [...path, key])];
      }),
    );
  }

  function follow(ref: unknown, from: Path): JsonObject {
    const path = refPath(root, ref, from);
    const target = path && valueAt(root, path);
    if (!path || !isSchema(target)) {
      const why = spelled(ref).startsWith("#")
        ? "points at nothing"
        : "points outside the schema, and is not fetched";
      flaws.push({ path: [...from, "$ref"], problem: `the $ref ${quote(ref)} ${why}` });
      return {};
    }
    keywords.add("$ref");
    if (!targets.has(target)) targets.set(target, { index: targets.size, path });
    return { $ref: `#/$defs/${targets.get(target)!.index}` };
  }

  const schema = copy(root, []) as JsonObject;
  const $defs: JsonObject = {};
  // A map's iterator also visits the targets that are found in the meantime.
  for (const [target, { index, path }] of targets) $defs[index] = copy(target, path);
  return { schema: targets.size > 0 ? { ...schema, $defs } : schema, flaws, keywords };
}

/** Rewrites the forms of older drafts and of OpenAPI 3.0. */
function modernised(schema: JsonObject): JsonObject {
  const modern = { ...schema };
  if (Array.isArray(schema.items)) {
    delete modern.items;
    if (schema.items.length > 0) modern.prefixItems = schema.items;
    if (schema.additionalItems !== undefined) modern.items = schema.additionalItems;
  }
  for (const [flag, limit] of [["exclusiveMinimum", "minimum"], ["exclusiveMaximum", "maximum"]] as const) {
    if (typeof schema[flag] !== "boolean") continue;
    if (schema[flag] && limit in schema) modern[flag] = schema[limit];
    else delete modern[flag];
  }
  if (schema.nullable === true && typeof schema.type === "string") modern.type = [schema.type, "null"];
  return modern;
}
