import { asArray, asObject, isObject, type JsonObject, spelled, tryParse } from "../../base/json.ts";

const TYPES = new Map(Object.entries({
  integer: "integer",
  float: "number",
  number: "number",
  boolean: "boolean",
  bool: "boolean",
  array: "array",
  list: "array",
  tuple: "array",
  dict: "object",
  object: "object",
}));

/** BFCL offers `any`, and each type that it does not know, as a string. Its checker then expects one. */
export function jsonType(type: unknown): string {
  return TYPES.get(spelled(type)) ?? "string";
}

/** The JSON Schema of one of BFCL's parameter descriptions. */
export function jsonSchemaOf({ optional: _, enum: options, ...written }: JsonObject): JsonObject {
  const type = jsonType(written.type);
  const schema: JsonObject = { ...written, type };
  if (isObject(written.properties)) {
    schema.properties = Object.fromEntries(
      Object.entries(written.properties).map(([name, held]) => [name, jsonSchemaOf(asObject(held))]),
    );
  }
  if (!Array.isArray(written.required)) delete schema.required;
  // Some cases put the enum of the items on the array, or spell that of a number as text. No value would fit.
  if (type === "array") schema.items = jsonSchemaOf({ enum: options, ...asObject(written.items) });
  else if (Array.isArray(options) && options.length > 0) {
    const typed = type === "string" ? options : options.map(unquoted);
    const wanted = type === "integer" ? "number" : type;
    // deno-lint-ignore valid-typeof
    if (asArray(typed).every((option) => typeof option === wanted)) schema.enum = typed;
  }
  return schema;
}

function unquoted(option: unknown): unknown {
  return typeof option === "string" ? tryParse(option.toLowerCase()) : option;
}
