import { asArray, asObject, isObject, type JsonObject, valueAt } from "../base/json.ts";

const NUMERIC = /^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$/;

/**
 * A copy of the value in which a string that spells a number or a boolean has become one, wherever the schema wants
 * that and takes no string. Nothing else is converted: `true` is no integer, and a number is no string.
 */
export function coerce(value: unknown, schema: unknown, root: unknown = schema): unknown {
  const branches = flatten(schema, root, new Set());
  if (typeof value === "string") return fromString(value, branches);
  if (Array.isArray(value)) {
    return value.map((item, i) => coerce(item, { anyOf: branches.map((b) => itemSchema(b, i)) }, root));
  }
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      const anyOf = branches.map((branch) =>
        valueAt(branch, ["properties", key]) ?? branch.additionalProperties
      );
      return [key, coerce(item, { anyOf }, root)];
    }),
  );
}

function fromString(value: string, branches: JsonObject[]): unknown {
  const types = branches.flatMap((branch) =>
    branch.type ?? asArray(branch.enum ?? [branch.const]).map((option) => typeof option)
  );
  if (types.includes("string")) return value;
  const text = value.trim();
  if (types.includes("boolean") && (text === "true" || text === "false")) return text === "true";
  const number = NUMERIC.test(text) ? Number(text) : NaN;
  if (types.includes("number") && Number.isFinite(number)) return number;
  return types.includes("integer") && Number.isSafeInteger(number) ? number : value;
}

function itemSchema(schema: JsonObject, index: number): unknown {
  return asArray(schema.prefixItems ?? schema.items)[index] ?? schema.items;
}

/** The schema and all that it includes by composition or local reference. */
function flatten(schema: unknown, root: unknown, seen: Set<unknown>): JsonObject[] {
  if (!isObject(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const parts = [
    resolveRef(schema, root),
    ...asArray(schema.anyOf),
    ...asArray(schema.oneOf),
    ...asArray(schema.allOf),
  ];
  return [schema, ...parts.flatMap((part) => flatten(part, root, seen))];
}

/** What a schema's `$ref` points to within its own document. */
export function resolveRef(schema: unknown, root: unknown): unknown {
  const ref = asObject(schema).$ref;
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  return valueAt(root, ref.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~")));
}
