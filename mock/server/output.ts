import { asObject, isObject, type JsonObject, sortedJson, tryParse, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { textResult, type ToolResult } from "../../mcp/catalog.ts";
import { type Misfit, misfits } from "../../schema/validate.ts";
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
  const given = structureOf(output, outputSchema);
  const structure = given === undefined ? await seeded(tool, outputSchema, {}) : given;
  const found = await misfits(outputSchema, structure);
  if (found.length === 0) return { ...result, structuredContent: structure };
  // Real recordings hold nulls that their schemas forbid, and a client would refuse the whole answer for one.
  const pruned = withoutFields(structure, found);
  const helps = !tool.verbatim && (await misfits(outputSchema, pruned)).length === 0;
  const outcome = helps ? "structuredContent leaves out what does not fit" : "clients may refuse it";
  warn(`An answer of ${quote(name)} breaks its outputSchema, so ${outcome}. ${found[0]!.message}`);
  return { ...result, structuredContent: helps ? pruned : structure };
}

function withoutFields(structure: unknown, found: Misfit[]): unknown {
  const copy = JSON.parse(JSON.stringify(structure));
  for (const { path } of found) delete asObject(valueAt(copy, path.slice(0, -1)))[String(path.at(-1))];
  return copy;
}

/** Servers wrap a bare value in an object with one field, usually `result`. */
export function structureOf(output: unknown, schema: JsonObject): unknown {
  const data = typeof output === "string" ? tryParse(output) ?? output : output;
  if (schema.type !== "object") return [schema.type].flat().includes("string") ? output : data;
  const fields = Object.entries(asObject(schema.properties));
  const [key, field] = fields.length === 1 ? fields[0]! : [];
  if (typeof output === "string" && key === "result" && asObject(field).type === "string") {
    return { result: output };
  }
  if (isObject(data)) return data;
  if (key !== undefined) return { [key]: asObject(field).type === "string" ? output : data };
  return fields.length === 0 ? { result: data } : undefined;
}

async function seeded(tool: MockTool, schema: JsonObject, args: JsonObject): Promise<unknown> {
  const { seededData } = await import("../../schema/seeded.ts");
  return await seededData(schema, tool.definition.name + sortedJson(args), args);
}
