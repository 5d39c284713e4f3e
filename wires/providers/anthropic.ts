import {
  INVALID_SCHEMA,
  NAME_REPEATED,
  nameRules,
  propertyNameRule,
  type ProviderRules,
  ROOT_NOT_OBJECT,
  rootKeywordRule,
} from "./rules.ts";

export const ANTHROPIC: ProviderRules = {
  models: /claude/i,
  rules: [
    ...nameRules("^[a-zA-Z0-9_-]+$", 128, "letters, digits, _ and -"),
    NAME_REPEATED,
    ROOT_NOT_OBJECT,
    rootKeywordRule(["oneOf", "anyOf", "allOf"]),
    INVALID_SCHEMA,
    propertyNameRule("^[a-zA-Z0-9_.-]{1,64}$"),
  ],
};
