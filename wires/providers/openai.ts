import { asArray, type JsonObject } from "../../base/json.ts";
import type { SchemaNode } from "../../schema/nodes.ts";
import {
  countRule,
  hasType,
  INVALID_SCHEMA,
  listed,
  MISSING_ITEMS,
  nameRules,
  type Problem,
  propertyNames,
  type ProviderRules,
  ROOT_NOT_OBJECT,
  rootKeywordRule,
} from "./rules.ts";

const NOT_STRICT = ("allOf oneOf not if then else dependencies dependentRequired dependentSchemas contains " +
  "minContains maxContains uniqueItems minProperties maxProperties patternProperties propertyNames " +
  "unevaluatedItems unevaluatedProperties").split(" ");

export const OPENAI: ProviderRules = {
  rules: [
    countRule(128),
    ...nameRules("^[a-zA-Z0-9_-]+$", 64, "letters, digits, _ and -", 128),
    ROOT_NOT_OBJECT,
    rootKeywordRule(["oneOf", "anyOf", "allOf", "enum", "not"]),
    {
      id: "missing_properties",
      on: "root",
      check: (schema) =>
        schema.type === "object" && !schema.properties && !("additionalProperties" in schema) &&
        "object schema missing properties",
      fix: 'Add "properties": {}.',
    },
    MISSING_ITEMS,
    INVALID_SCHEMA,
    {
      id: "strict_open_object",
      strictOnly: true,
      on: "schema",
      check: (schema) =>
        hasType(schema, "object") && schema.additionalProperties !== false &&
        "'additionalProperties' is required to be supplied and to be false",
      fix: 'Add "additionalProperties": false to every object, or turn strict off.',
    },
    {
      id: "strict_optional_property",
      strictOnly: true,
      on: "schema",
      check(schema): Problem {
        const required = new Set(asArray(schema.required));
        const missing = propertyNames(schema).filter((name) => !required.has(name));
        return listed(missing, "'required' must include every key in properties. Missing");
      },
      fix: 'Require every property, and add "null" to the type of the optional ones.',
    },
    {
      id: "strict_keyword",
      strictOnly: true,
      on: "schema",
      check: (schema) => listed(NOT_STRICT.filter((key) => key in schema), "strict mode has not permitted"),
      fix: "Remove the keyword (anyOf can stand in for oneOf), or turn strict off.",
    },
    {
      id: "strict_untyped",
      strictOnly: true,
      on: "schema",
      check: (schema) =>
        !["type", "anyOf", "$ref", "enum", "const"].some((key) => key in schema) &&
        "schema must have a 'type' key",
      fix: "Give it a type.",
    },
    {
      id: "strict_too_large",
      strictOnly: true,
      on: "root",
      check: (_, nodes) =>
        past(total(nodes, (schema) => propertyNames(schema).length), 5000, "object properties") ||
        past(total(nodes, (schema) => asArray(schema.enum).length), 1000, "enum values") ||
        past(nodes.reduce((deepest, node) => Math.max(deepest, node.depth), 0), 10, "levels of nesting"),
      fix: "Split the tool, or turn strict off.",
    },
  ],
};

function total(nodes: SchemaNode[], count: (schema: JsonObject) => number): number {
  return nodes.reduce((sum, node) => sum + count(node.schema), 0);
}

function past(count: number, limit: number, what: string): Problem {
  return count > limit && `${count} ${what} exceeds the limit of ${limit}`;
}
