import { asObject, isObject, type JsonObject, tryParse } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { textResult, type ToolResult } from "../../mcp/catalog.ts";
import { misfits } from "../../mcp/json-schema.ts";
import type { Answerer, MockTool } from "./mock.ts";

type Warn = (message: string) => void;

/** The `outputExample`, else seeded data that fits the output schema, else an acknowledgement. */
export function staticAnswerer(warn: Warn): Answerer {
  return async (tool, args, context) => {
    if (tool.own) return await tool.own(args, context);
    if (tool.outputExample !== undefined) return await resultOf(tool, tool.outputExample, warn);
    if (tool.outputSchema) return await resultOf(tool, await seeded(tool, tool.outputSchema, args), warn);
    const outcome = context.notes.miss ? "completed (no fixture matched)" : "completed successfully";
    return await resultOf(tool, { message: `${tool.definition.name} ${outcome}` }, warn);
  };
}

/** Text as it is and anything else as indented JSON. A tool that declares an output schema also owes structure. */
export async function resultOf(tool: MockTool, output: unknown, warn: Warn): Promise<ToolResult> {
  const result = textResult(typeof output === "string" ? output : JSON.stringify(output, null, 2));
  const { name, outputSchema } = tool.definition;
  if (!isObject(outputSchema)) return result;
  const structuredContent = structureOf(output, outputSchema) ?? await seeded(tool, outputSchema, {});
  const [misfit] = await misfits(outputSchema, structuredContent);
  if (misfit) {
    warn(`An answer of ${quote(name)} breaks its outputSchema, so clients may refuse it. ${misfit.message}`);
  }
  return { ...result, structuredContent };
}

/** Servers wrap a bare value in an object with one field, usually `result`. */
export function structureOf(output: unknown, schema: JsonObject): unknown {
  const fields = Object.entries(asObject(schema.properties));
  const [key, field] = fields.length === 1 ? fields[0]! : [];
  if (typeof output === "string" && key === "result" && asObject(field).type === "string") {
    return { result: output };
  }
  const data = typeof output === "string" ? tryParse(output) ?? output : output;
  if (isObject(data)) return data;
  if (key !== undefined) return { [key]: asObject(field).type === "string" ? output : data };
  return fields.length === 0 ? { result: data } : undefined;
}

async function seeded(tool: MockTool, schema: JsonObject, args: JsonObject): Promise<unknown> {
  const { seededData } = await import("./seeded.ts");
  return await seededData(schema, tool.definition.name + JSON.stringify(args, withSortedKeys), args);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1))
    : value;
}
