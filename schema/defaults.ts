import { asArray, isObject, sortedJson, valueAt } from "../base/json.ts";
import { branchesOf } from "./branches.ts";

/** A copy without the members, at any depth, that only repeat the `default` which the schema gives them. */
export function withoutDefaults<Value>(value: Value, schema: unknown, root: unknown = schema): Value {
  if (!Array.isArray(value) && !isObject(value)) return value;
  const branches = branchesOf(schema, root);
  if (branches.length === 0) return value;
  if (Array.isArray(value)) {
    return value.map((item, i) => {
      const anyOf = branches.map((branch) => asArray(branch.prefixItems ?? branch.items)[i] ?? branch.items);
      return withoutDefaults(item, { anyOf }, root);
    }) as Value;
  }
  const kept = Object.entries(value).flatMap(([key, item]) => {
    const named = branches.map((branch) => valueAt(branch, ["properties", key])).filter(isObject);
    const anyOf = named.length > 0 ? named : branches.map((branch) => branch.additionalProperties);
    const plain = (one: unknown): unknown => withoutDefaults(one, { anyOf }, root);
    const rest = plain(item);
    // The branches of a union have to agree.
    const isDefault = named.length > 0 && named.every((property) => {
      const holder = branchesOf(property, root).find((branch) => "default" in branch);
      return holder && sortedJson(plain(holder.default)) === sortedJson(rest);
    });
    return isDefault ? [] : [[key, rest]];
  });
  return Object.fromEntries(kept);
}
