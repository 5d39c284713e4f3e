import { asArray } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import {
  countRule,
  INVALID_SCHEMA,
  listed,
  MISSING_ITEMS,
  NAME_REPEATED,
  nameRules,
  propertyNameRule,
  type ProviderRules,
  ROOT_NOT_OBJECT,
  type Rule,
} from "./rules.ts";

/** The fields of `Schema` in Google's SDK. `parametersJsonSchema` takes more, but most clients send `parameters`. */
const GEMINI_KEYWORDS =
  ("anyOf default description enum example format items maxItems maxLength maxProperties " +
    "maximum minItems minLength minProperties minimum nullable pattern properties propertyOrdering required " +
    "title type").split(" ");

/** They hold for `parameters` alone. */
const NARROW_RULES: Rule[] = [
  MISSING_ITEMS,
  propertyNameRule("^[a-zA-Z_][a-zA-Z0-9_]{0,63}$"),
  {
    id: "unknown_keyword",
    on: "schema",
    check: (schema) =>
      listed(Object.keys(schema).filter((key) => !GEMINI_KEYWORDS.includes(key)), "unknown name"),
    fix: "Remove the keyword and inline each $ref, or send the schema as parametersJsonSchema.",
  },
  {
    id: "type_list",
    on: "schema",
    check: (schema) => Array.isArray(schema.type) && `type must be one name, got ${quote(schema.type)}`,
    fix: 'Use one type with "nullable": true, or anyOf.',
  },
  {
    id: "enum_not_strings",
    on: "schema",
    check: (schema) =>
      asArray(schema.enum).some((value) => typeof value !== "string") && "enum takes only strings",
    fix: "Make the values strings, or name them in the description instead.",
  },
];

export const GEMINI: ProviderRules = {
  models: /gemini/i,
  rules: [
    countRule(512),
    ...nameRules("^[a-zA-Z_][a-zA-Z0-9_.:-]*$", 128, "a letter or _, then letters, digits and _ . : -"),
    NAME_REPEATED,
    ROOT_NOT_OBJECT,
    INVALID_SCHEMA,
    ...NARROW_RULES.map((rule): Rule => ({ ...rule, narrowOnly: true })),
  ],
};
