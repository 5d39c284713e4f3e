// Messages keep the key phrase of the provider's own error, since clients and people search for it.
import { asArray, asObject, isObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { TYPES } from "../../schema/keywords.ts";
import type { SchemaNode } from "../../schema/nodes.ts";

export interface ProviderRules {
  /** The names of its models, where other APIs serve them too. */
  models?: RegExp;
  rules: Rule[];
}

export interface ProviderTool {
  name: string;
  parameters?: JsonObject;
  /** OpenAI's strict mode, which has further rules. */
  strict?: boolean;
  /** The Responses namespace that holds it, where OpenAI allows a longer name. */
  namespace?: string;
  /** See `OfferedTool`. */
  fullSchema?: true;
}

/** What is wrong, or a falsy value where nothing is. */
export type Problem = string | false | undefined;

export type Rule =
  & { id: string; fix: string; strictOnly?: true; narrowOnly?: true }
  & (
    | { on: "count"; check(count: number): Problem }
    | { on: "name"; check(tool: ProviderTool, earlier: ReadonlySet<string>): Problem }
    | { on: "root"; check(schema: JsonObject, nodes: SchemaNode[]): Problem }
    | { on: "schema"; check(schema: JsonObject, node: SchemaNode): Problem }
  );

export const NAME_REPEATED: Rule = {
  id: "name_repeated",
  on: "name",
  check: ({ name }, earlier) =>
    earlier.has(name) && `tool names must be unique, and ${quote(name)} is repeated`,
  fix: "Rename one of the tools, or give each server a prefix.",
};

export const ROOT_NOT_OBJECT: Rule = {
  id: "root_not_object",
  on: "root",
  check: (schema) =>
    schema.type !== "object" && Object.keys(schema).length > 0 &&
    `schema must be a JSON Schema of 'type: "object"', got type ${quote(schema.type ?? null)}`,
  fix: 'Set "type": "object", and put the arguments under "properties".',
};

export const MISSING_ITEMS: Rule = {
  id: "missing_items",
  on: "schema",
  check: (schema) => hasType(schema, "array") && schema.items === undefined && "array schema missing items",
  fix: 'Add "items" with the schema of an element.',
};

export const INVALID_SCHEMA: Rule = {
  id: "invalid_schema",
  on: "schema",
  check: malformed,
  fix: "Make it valid JSON Schema.",
};

export function countRule(limit: number): Rule {
  return {
    id: "too_many_tools",
    on: "count",
    check: (count) =>
      count > limit && `array too long: the maximum length is ${limit}, and it has ${count} tools`,
    fix: "Offer fewer tools at a time.",
  };
}

export function nameRules(
  pattern: string,
  limit: number,
  allowed: string,
  namespacedLimit = limit,
): Rule[] {
  const legal = new RegExp(pattern);
  return [{
    id: "name_characters",
    on: "name",
    check: ({ name }) => !legal.test(name) && `${quote(name)} does not match pattern '${pattern}'`,
    fix: `Use ${allowed}, in the server's name as well as the tool's.`,
  }, {
    id: "name_too_long",
    on: "name",
    check({ name: { length }, namespace }): Problem {
      const max = namespace === undefined ? limit : namespacedLimit;
      return length > max && `string too long: the maximum length is ${max}, and it has ${length}`;
    },
    fix: "Shorten the tool's name, or the server's name that the client adds to it." +
      (namespacedLimit > limit
        ? ` A function in a Responses namespace may have ${namespacedLimit} characters.`
        : ""),
  }];
}

export function rootKeywordRule(keywords: string[]): Rule {
  return {
    id: "root_combinator",
    on: "root",
    check: (schema) =>
      listed(keywords.filter((key) => key in schema), "at the top level a schema must not have"),
    fix: "Merge the alternatives into one object, or move them under a property.",
  };
}

export function propertyNameRule(pattern: string): Rule {
  const legal = new RegExp(pattern);
  return {
    id: "property_name",
    on: "root",
    check: (schema) =>
      listed(
        propertyNames(schema).filter((name) => !legal.test(name)),
        `property keys should match '${pattern}', unlike`,
      ),
    fix: "Rename the parameter.",
  };
}

function malformed({ type, properties, required, enum: values }: JsonObject): Problem {
  const unknown = [type ?? []].flat().find((name) => !TYPES.includes(name as string));
  if (unknown !== undefined) return `${quote(unknown)} is not a valid type`;
  if (required != null && !Array.isArray(required)) return `required is ${quote(required)}, not an array`;
  if (values != null && !Array.isArray(values)) return `enum is ${quote(values)}, not an array`;
  if (properties != null && !isObject(properties)) return `properties is ${quote(properties)}, not an object`;
  const odd = Object.entries(asObject(properties)).find(([, value]) =>
    !isObject(value) && typeof value !== "boolean"
  );
  return odd && `the property ${quote(odd[0])} is ${quote(odd[1])}, not a schema`;
}

export function hasType(schema: JsonObject, type: string): boolean {
  return schema.type === type || asArray(schema.type).includes(type);
}

export function propertyNames(schema: JsonObject): string[] {
  return Object.keys(asObject(schema.properties));
}

export function listed(names: string[], lead: string): Problem {
  return names.length > 0 && `${lead} ${names.slice(0, 5).map((name) => quote(name)).join(", ")}`;
}
