import { asArray, asObject, isObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { TYPES } from "../../mcp/schema/keywords.ts";
import { type Path, type SchemaNode, schemaNodes } from "./schema-nodes.ts";

export type Provider = "openai" | "anthropic" | "gemini";

export interface ProviderTool {
  name: string;
  parameters?: JsonObject;
  /** OpenAI's strict mode, which has further rules. */
  strict?: boolean;
  /** The Responses namespace that holds it, where OpenAI allows a longer name. */
  namespace?: string;
}

export interface Finding {
  provider: Provider;
  rule: string;
  /** The position of the tool. Absent where the list as a whole is at fault. */
  tool?: number;
  /** Within the tool: `["name"]`, or `["parameters", …]`. */
  path: Path;
  message: string;
  fix: string;
}

/** What is wrong, or a falsy value where nothing is. */
type Problem = string | false | undefined;

type Rule =
  & { id: string; providers: Provider[]; fix: string; strictOnly?: true }
  & (
    | { on: "count"; check(count: number): Problem }
    | { on: "name"; check(tool: ProviderTool, earlier: ReadonlySet<string>): Problem }
    | { on: "root"; check(schema: JsonObject, nodes: SchemaNode[]): Problem }
    | { on: "schema"; check(schema: JsonObject, node: SchemaNode): Problem }
  );

/** Each reason why the provider would refuse a request that offers these tools. */
export function* checkTools(provider: Provider, tools: readonly ProviderTool[]): Generator<Finding> {
  const rules = RULES.filter((rule) => rule.providers.includes(provider));
  for (const rule of rules) {
    const message = rule.on === "count" && rule.check(tools.length);
    if (message) yield { provider, rule: rule.id, path: [], message, fix: rule.fix };
  }
  const earlier = new Set<string>();
  for (const [index, tool] of tools.entries()) {
    const nodes = tool.parameters ? schemaNodes(tool.parameters) : [];
    for (const rule of rules) {
      if (rule.strictOnly && !tool.strict) continue;
      for (const [path, message] of problems(rule, tool, nodes, earlier)) {
        if (message) yield { provider, rule: rule.id, tool: index, path, message, fix: rule.fix };
      }
    }
    earlier.add(tool.name);
  }
}

function* problems(
  rule: Rule,
  tool: ProviderTool,
  nodes: SchemaNode[],
  earlier: Set<string>,
): Generator<[Path, Problem]> {
  if (rule.on === "name") yield [["name"], rule.check(tool, earlier)];
  if (rule.on === "root" && nodes[0]) yield [["parameters"], rule.check(nodes[0].schema, nodes)];
  if (rule.on !== "schema") return;
  for (const node of nodes) {
    const problem = rule.check(node.schema, node);
    if (problem) yield [["parameters", ...node.path], problem];
  }
}

const NOT_STRICT = ("allOf oneOf not if then else dependencies dependentRequired dependentSchemas contains " +
  "minContains maxContains uniqueItems minProperties maxProperties patternProperties propertyNames " +
  "unevaluatedItems unevaluatedProperties").split(" ");
/** The fields of `Schema` in Google's SDK. `parametersJsonSchema` takes more, but most clients send `parameters`. */
const GEMINI_KEYWORDS =
  ("anyOf default description enum example format items maxItems maxLength maxProperties " +
    "maximum minItems minLength minProperties minimum nullable pattern properties propertyOrdering required " +
    "title type").split(" ");

/** Messages keep the key phrase of the provider's own error, since clients and people search for it. */
const RULES: Rule[] = [
  countRule("openai", 128),
  countRule("gemini", 512),
  ...nameRules("openai", "^[a-zA-Z0-9_-]+$", 64, "letters, digits, _ and -", 128),
  ...nameRules("anthropic", "^[a-zA-Z0-9_-]+$", 128, "letters, digits, _ and -"),
  ...nameRules(
    "gemini",
    "^[a-zA-Z_][a-zA-Z0-9_.:-]*$",
    128,
    "a letter or _, then letters, digits and _ . : -",
  ),
  {
    id: "name_repeated",
    providers: ["anthropic", "gemini"],
    on: "name",
    check: ({ name }, earlier) =>
      earlier.has(name) && `tool names must be unique, and ${quote(name)} is repeated`,
    fix: "Rename one of the tools, or give each server a prefix.",
  },
  {
    id: "root_not_object",
    providers: ["openai", "anthropic", "gemini"],
    on: "root",
    check: (schema) =>
      schema.type !== "object" && Object.keys(schema).length > 0 &&
      `schema must be a JSON Schema of 'type: "object"', got type ${quote(schema.type ?? null)}`,
    fix: 'Set "type": "object", and put the arguments under "properties".',
  },
  rootKeywordRule("openai", ["oneOf", "anyOf", "allOf", "enum", "not"]),
  rootKeywordRule("anthropic", ["oneOf", "anyOf", "allOf"]),
  {
    id: "missing_properties",
    providers: ["openai"],
    on: "root",
    check: (schema) =>
      schema.type === "object" && !schema.properties && !("additionalProperties" in schema) &&
      "object schema missing properties",
    fix: 'Add "properties": {}.',
  },
  {
    id: "missing_items",
    providers: ["openai", "gemini"],
    on: "schema",
    check: (schema) => hasType(schema, "array") && schema.items === undefined && "array schema missing items",
    fix: 'Add "items" with the schema of an element.',
  },
  {
    id: "invalid_schema",
    providers: ["openai", "anthropic", "gemini"],
    on: "schema",
    check: malformed,
    fix: "Make it valid JSON Schema.",
  },
  propertyNameRule("anthropic", "^[a-zA-Z0-9_.-]{1,64}$"),
  propertyNameRule("gemini", "^[a-zA-Z_][a-zA-Z0-9_]{0,63}$"),
  {
    id: "unknown_keyword",
    providers: ["gemini"],
    on: "schema",
    check: (schema) =>
      listed(Object.keys(schema).filter((key) => !GEMINI_KEYWORDS.includes(key)), "unknown name"),
    fix: "Remove the keyword and inline each $ref, or send the schema as parametersJsonSchema.",
  },
  {
    id: "type_list",
    providers: ["gemini"],
    on: "schema",
    check: (schema) => Array.isArray(schema.type) && `type must be one name, got ${quote(schema.type)}`,
    fix: 'Use one type with "nullable": true, or anyOf.',
  },
  {
    id: "enum_not_strings",
    providers: ["gemini"],
    on: "schema",
    check: (schema) =>
      asArray(schema.enum).some((value) => typeof value !== "string") && "enum takes only strings",
    fix: "Make the values strings, or name them in the description instead.",
  },
  {
    id: "strict_open_object",
    providers: ["openai"],
    strictOnly: true,
    on: "schema",
    check: (schema) =>
      hasType(schema, "object") && schema.additionalProperties !== false &&
      "'additionalProperties' is required to be supplied and to be false",
    fix: 'Add "additionalProperties": false to every object, or turn strict off.',
  },
  {
    id: "strict_optional_property",
    providers: ["openai"],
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
    providers: ["openai"],
    strictOnly: true,
    on: "schema",
    check: (schema) => listed(NOT_STRICT.filter((key) => key in schema), "strict mode has not permitted"),
    fix: "Remove the keyword (anyOf can stand in for oneOf), or turn strict off.",
  },
  {
    id: "strict_untyped",
    providers: ["openai"],
    strictOnly: true,
    on: "schema",
    check: (schema) =>
      !["type", "anyOf", "$ref", "enum", "const"].some((key) => key in schema) &&
      "schema must have a 'type' key",
    fix: "Give it a type.",
  },
  {
    id: "strict_too_large",
    providers: ["openai"],
    strictOnly: true,
    on: "root",
    check: (_, nodes) =>
      past(total(nodes, (schema) => propertyNames(schema).length), 5000, "object properties") ||
      past(total(nodes, (schema) => asArray(schema.enum).length), 1000, "enum values") ||
      past(nodes.reduce((deepest, node) => Math.max(deepest, node.depth), 0), 10, "levels of nesting"),
    fix: "Split the tool, or turn strict off.",
  },
];

function countRule(provider: Provider, limit: number): Rule {
  return {
    id: "too_many_tools",
    providers: [provider],
    on: "count",
    check: (count) =>
      count > limit && `array too long: the maximum length is ${limit}, and it has ${count} tools`,
    fix: "Offer fewer tools at a time.",
  };
}

function nameRules(
  provider: Provider,
  pattern: string,
  limit: number,
  allowed: string,
  namespacedLimit = limit,
): Rule[] {
  const legal = new RegExp(pattern);
  return [{
    id: "name_characters",
    providers: [provider],
    on: "name",
    check: ({ name }) => !legal.test(name) && `${quote(name)} does not match pattern '${pattern}'`,
    fix: `Use ${allowed}, in the server's name as well as the tool's.`,
  }, {
    id: "name_too_long",
    providers: [provider],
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

function rootKeywordRule(provider: Provider, keywords: string[]): Rule {
  return {
    id: "root_combinator",
    providers: [provider],
    on: "root",
    check: (schema) =>
      listed(keywords.filter((key) => key in schema), "at the top level a schema must not have"),
    fix: "Merge the alternatives into one object, or move them under a property.",
  };
}

function propertyNameRule(provider: Provider, pattern: string): Rule {
  const legal = new RegExp(pattern);
  return {
    id: "property_name",
    providers: [provider],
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

function hasType(schema: JsonObject, type: string): boolean {
  return schema.type === type || asArray(schema.type).includes(type);
}

function propertyNames(schema: JsonObject): string[] {
  return Object.keys(asObject(schema.properties));
}

function listed(names: string[], lead: string): Problem {
  return names.length > 0 && `${lead} ${names.slice(0, 5).map((name) => quote(name)).join(", ")}`;
}

function total(nodes: SchemaNode[], count: (schema: JsonObject) => number): number {
  return nodes.reduce((sum, node) => sum + count(node.schema), 0);
}

function past(count: number, limit: number, what: string): Problem {
  return count > limit && `${count} ${what} exceeds the limit of ${limit}`;
}
