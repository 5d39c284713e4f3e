import { DEFAULT_MAX_DEPTH, isObject, valueAt } from "../../../base/json.ts";
import { quote } from "../../../base/text.ts";
import { refPath } from "../../../schema/ref.ts";
import { resolve, targetOf, Unsupported } from "./refs.ts";

const MAX_INCLUDED_VALUES = 200_000;

/**
 * An example with the examples that it refers to put in place. OpenAPI takes an example literally, but specs such
 * as GitHub's build one from others. Any other `$ref` is data, as in the answer of an API that returns schemas.
 */
export function withIncludedExamples(spec: unknown, example: unknown): unknown {
  let budget = MAX_INCLUDED_VALUES;

  function expand(node: unknown, trail: string[], depth: number): unknown {
    if (trail.length > 0 && (--budget < 0 || depth > DEFAULT_MAX_DEPTH)) {
      throw new Unsupported(`the $ref ${quote(trail[0])} makes its example too large`);
    }
    if (Array.isArray(node)) return node.map((item) => expand(item, trail, depth + 1));
    if (!isObject(node)) return node;
    const members = (object: object): object =>
      Object.fromEntries(Object.entries(object).map(([key, item]) => [key, expand(item, trail, depth + 1)]));
    const { $ref, ...beside } = node;
    const target = typeof $ref === "string" ? exampleAt(spec, $ref) : undefined;
    if (typeof $ref !== "string" || target === undefined) return members(node);
    if (trail.includes($ref)) throw new Unsupported(`the example ${quote($ref)} includes itself`);
    const included = expand(target, [...trail, $ref], depth + 1);
    return isObject(included) ? { ...included, ...members(beside) } : included;
  }
  return expand(example, [], 0);
}

function exampleAt(spec: unknown, ref: string): unknown {
  if (!ref.startsWith("#/")) return undefined;
  const keys = refPath(spec, ref) ?? [];
  if (!keys.includes("examples") && !keys.includes("example")) return undefined;
  const target = ref.startsWith("#/components/examples/") ? targetOf(spec, ref) : valueAt(spec, keys);
  // A named example wraps its value. An entry in a schema's list of examples does not.
  const isNamed = keys.at(-2) === "examples" && isObject(valueAt(spec, keys.slice(0, -1)));
  if (!isNamed || target === undefined) return target;
  const { value } = resolve(spec, target);
  if (value === undefined) throw new Unsupported(`the example ${quote(ref)} has no value in this file`);
  return value;
}
