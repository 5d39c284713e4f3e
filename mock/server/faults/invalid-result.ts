import { asArray, asObject, isObject, type JsonObject, spelled } from "../../../base/json.ts";
import type { Call } from "../../../mcp/call.ts";
import { misfits } from "../../../schema/validate.ts";

const MAX_FIELDS_TRIED = 20;

/** The result with one thing wrong: against the tool's output schema where there is one, else against the protocol's. */
export async function invalidResult(result: JsonObject, call: Call): Promise<JsonObject> {
  const isCall = call.request.method === "tools/call";
  const schema = isCall
    ? call.served.tools.get(spelled(call.params.name))?.definition.outputSchema
    : undefined;
  // Clients hold no error to the output schema.
  if (!isObject(schema) || result.isError === true) return againstProtocol(result);
  for (const structuredContent of spoiled(asObject(result.structuredContent), schema)) {
    if ((await misfits(schema, structuredContent)).length === 0) continue;
    return {
      ...result,
      content: [{ type: "text", text: JSON.stringify(structuredContent) }],
      structuredContent,
    };
  }
  // A schema that takes any object still asks for one.
  return { ...result, structuredContent: undefined };
}

function* spoiled(data: JsonObject, schema: JsonObject): Generator<JsonObject> {
  const keys = new Set([...Object.keys(data), ...Object.keys(asObject(schema.properties))]);
  for (const key of [...keys].slice(0, MAX_FIELDS_TRIED)) yield { ...data, [key]: ofAnotherType(data[key]) };
  if (asArray(schema.required).length > 0) yield {};
}

function againstProtocol(result: JsonObject): JsonObject {
  const keys = Object.keys(result).filter((key) => result[key] !== undefined);
  const key = keys.find((key) => Array.isArray(result[key])) ?? keys[0] ?? "_meta";
  return { ...result, [key]: ofAnotherType(result[key]) };
}

function ofAnotherType(value: unknown): unknown {
  return typeof value === "string" ? 0 : "invalid";
}
