import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import type { Tool, ToolResult } from "../catalog.ts";
import { isStateless, type Revision } from "../revisions.ts";

/**
 * Before 2026-07-28 an output schema and each top-level property had to be an object, and those clients refuse a whole
 * list for one that is not.
 */
export function fitDefinition(revision: Revision, { definition, verbatim }: Tool): JsonObject {
  if (verbatim || isStateless(revision)) return definition;
  const { inputSchema, outputSchema } = definition;
  const fitted: JsonObject = { ...definition, inputSchema: withObjectProperties(inputSchema) };
  if (hasNewerOutput(definition)) delete fitted.outputSchema;
  else if (isObject(outputSchema)) fitted.outputSchema = withObjectProperties(outputSchema);
  return fitted;
}

/** The text of such a result holds the same value. */
export function fitStructure(revision: Revision, tool: Tool, result: ToolResult): ToolResult {
  if (tool.verbatim || isStateless(revision) || !hasNewerOutput(tool.definition)) return result;
  return isObject(result.structuredContent) ? result : { ...result, structuredContent: undefined };
}

function hasNewerOutput({ outputSchema }: JsonObject): boolean {
  return isObject(outputSchema) && outputSchema.type !== "object";
}

function withObjectProperties(schema: JsonObject): JsonObject {
  const entries = Object.entries(asObject(schema.properties));
  if (!entries.some(([, property]) => typeof property === "boolean")) return schema;
  const asSchema = (property: unknown): JsonObject => property === false ? { not: {} } : asObject(property);
  return { ...schema, properties: Object.fromEntries(entries.map(([key, value]) => [key, asSchema(value)])) };
}
