import { asArray, isObject, type JsonObject, valueAt } from "../base/json.ts";
import { branchesOf } from "./branches.ts";

const NUMERIC = /^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$/;

/**
 * A copy of the value in which a string that spells a number or a boolean has become one, wherever the schema wants
 * that and takes no string. Nothing else is converted: `true` is no integer, and a number is no string.
 */
export function coerce(value: unknown, schema: unknown, root: unknown = schema): unknown {
  const branches = branchesOf(schema, root);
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
