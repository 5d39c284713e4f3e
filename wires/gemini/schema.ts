import { isObject, type JsonObject } from "../../base/json.ts";
import { mapSubschemas } from "../../schema/nodes.ts";
import { camelCase } from "./proto-json.ts";

const COUNT = /^(?:min|max)(?:Items|Length|Properties)$/;

/** Gemini's `Schema` as the JSON Schema that it means. Clients write its types into real JSON Schemas too. */
export function jsonSchemaOf(schema: unknown): JsonObject | undefined {
  return isObject(schema) ? convert(schema, true) as JsonObject : undefined;
}

/** The same in JSON Schema's spelling alone, for the rules on what may be sent. */
export function respelled(schema: unknown): JsonObject | undefined {
  return isObject(schema) ? convert(schema, false) as JsonObject : undefined;
}

function convert(given: unknown, readEnums: boolean): unknown {
  if (Array.isArray(given)) return given.map((one) => convert(one, readEnums));
  if (!isObject(given)) return given;
  const schema = Object.fromEntries(
    Object.entries(given).map(([spelling, value]) => {
      const key = camelCase(spelling);
      if (key === "type" && typeof value === "string") return [key, value.toLowerCase()];
      // A 64-bit integer travels as text.
      if (COUNT.test(key)) return [key, numeric(value)];
      return [key, mapSubschemas(key, value, (held) => convert(held, readEnums))];
    }),
  );
  if (schema.type === "type_unspecified") delete schema.type;
  // An enum holds only text, even where its type makes the model answer with a number.
  const isNumber = schema.type === "integer" || schema.type === "number";
  if (readEnums && isNumber && Array.isArray(schema.enum)) schema.enum = schema.enum.map(numeric);
  return schema;
}

function numeric(value: unknown): unknown {
  return typeof value === "string" && /^-?\d+(?:\.\d+)?$/.test(value) ? Number(value) : value;
}
