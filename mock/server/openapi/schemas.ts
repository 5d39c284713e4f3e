import { isObject, type JsonObject } from "../../../base/json.ts";
import { mapSubschemas } from "../../../schema/nodes.ts";
import { targetOf } from "./refs.ts";

/** OpenAPI's own keywords, and those that would change what a `$ref` means in the new document. */
const DROPPED = /^(x-.*|nullable|example|discriminator|xml|externalDocs|\$id|\$schema|\$anchor|\$defs)$/;
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };

/** An OpenAPI schema as a JSON Schema that stands alone. What it refers to goes once into `$defs`, so cycles end. */
export function standalone(spec: unknown, schema: JsonObject): JsonObject {
  const names = new Map<string, string>();
  const taken = new Set<string>();

  function nameOf(ref: string): string {
    if (names.has(ref)) return names.get(ref)!;
    const plain = ref.split("/").at(-1)!.replace(/[^\w.-]/g, "_");
    const name = taken.has(plain) ? `${plain}_${names.size}` : plain;
    names.set(ref, name);
    taken.add(name);
    return name;
  }

  function convert(node: unknown): unknown {
    if (Array.isArray(node)) return node.map(convert);
    if (!isObject(node)) return node;
    const kept = Object.entries(node).filter(([key]) => !DROPPED.test(key));
    return modernize(node, Object.fromEntries(kept.map(([key, value]) => [key, convertMember(key, value)])));
  }

  function convertMember(key: string, value: unknown): unknown {
    if (key === "$ref" && typeof value === "string") return `#/$defs/${nameOf(value)}`;
    // What is used of `definitions` is reached by a `$ref`, and the rest must not cost the operation.
    return key === "definitions" ? value : mapSubschemas(key, value, convert);
  }

  const root = convert(schema) as JsonObject;
  const definitions: [string, unknown][] = [];
  // The map grows while it is walked.
  for (const [ref, name] of names) definitions.push([name, convert(targetOf(spec, ref))]);
  return definitions.length === 0 ? root : { ...root, $defs: Object.fromEntries(definitions) };
}

/** Rewrites what OpenAPI 3.0 spells in its own way. */
function modernize(original: JsonObject, schema: JsonObject): JsonObject {
  if (original.example !== undefined) schema.examples ??= [original.example];
  if (typeof schema.required === "boolean") delete schema.required;
  for (const [exclusive, bound] of Object.entries(BOUNDS)) {
    if (typeof schema[exclusive] !== "boolean") continue;
    if (schema[exclusive] && bound in schema) {
      schema[exclusive] = schema[bound];
      delete schema[bound];
    } else delete schema[exclusive];
  }
  if (original.nullable !== true) return schema;
  if (typeof schema.type !== "string" || schema.$ref || schema.allOf) {
    return { anyOf: [schema, { type: "null" }] };
  }
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
  return { ...schema, type: [schema.type, "null"] };
}
