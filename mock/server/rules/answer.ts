import { asObject, isObject, type JsonObject } from "../../../base/json.ts";
import { dataResult, errorResult, textResult, type ToolResult } from "../../../mcp/catalog.ts";
import { RpcError } from "../../../mcp/jsonrpc.ts";
import { fill, fillText, type Values } from "./placeholders.ts";
import type { Rule } from "./schema.ts";

/** The fields of content blocks that MCP defines as strings. A number put into one must become text. */
const TEXT_FIELDS = new Set(["text", "uri", "name", "title", "description", "mimeType", "data", "blob"]);

/** Undefined leaves the call to the tool. An `rpcError` is thrown. */
export function answerOf(rule: Rule, values: Values): ToolResult | undefined {
  if (rule.result) return rule.result as ToolResult;
  if (rule.text !== undefined) return textResult(fillText(rule.text, values));
  if (rule.error !== undefined) return errorResult(fillText(rule.error, values));
  if (rule.content) return { content: rule.content.map((block) => fillBlock(block, values)), isError: false };
  if (rule.rpcError) {
    const { code, message, data } = rule.rpcError;
    throw new RpcError(code, fillText(message, values), 200, fill(data, values));
  }
  if (rule.passThrough) return;
  const data = fill(rule.data, values) ?? null;
  if (isObject(data) || Array.isArray(data)) return dataResult(data);
  return { ...textResult(JSON.stringify(data)), structuredContent: { result: data } };
}

function fillBlock(block: JsonObject, values: Values): JsonObject {
  return Object.fromEntries(
    Object.entries(block).map(([key, value]) => {
      if (key === "resource" && isObject(value)) return [key, fillBlock(asObject(value), values)];
      const isText = typeof value === "string" && TEXT_FIELDS.has(key);
      return [key, isText ? fillText(value, values) : fill(value, values)];
    }),
  );
}
