import { asObject, type JsonObject } from "../../../base/json.ts";
import { quote } from "../../../base/text.ts";
import { refTarget } from "../../../schema/ref.ts";

/** A part of the spec that cannot be served. The message completes "… because". */
export class Unsupported extends Error {}

/** Follows `$ref` until there is none. What stands beside a `$ref` wins over its target. */
export function resolve(spec: unknown, value: unknown): JsonObject {
  const seen = new Set<string>();
  let node = asObject(value);
  while (typeof node.$ref === "string") {
    const { $ref, ...beside } = node;
    if (seen.has($ref)) throw new Unsupported(`the $ref ${quote($ref)} leads only to itself`);
    seen.add($ref);
    node = { ...asObject(targetOf(spec, $ref)), ...beside };
  }
  return node;
}

export function targetOf(spec: unknown, ref: string): unknown {
  if (!ref.startsWith("#")) {
    throw new Unsupported(`the $ref ${quote(ref)} is outside this file. Bundle the spec into one file`);
  }
  const target = ref.startsWith("#/") ? refTarget(spec, ref) : undefined;
  if (target === undefined) throw new Unsupported(`the $ref ${quote(ref)} points at nothing`);
  return target;
}
