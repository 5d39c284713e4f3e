import type { JsonObject } from "../../base/json.ts";
import type { ToolDefinition } from "../../mcp/catalog.ts";

export interface BfclCase {
  id: string;
  /** The id without its number: `simple_python`, `live_multiple`. */
  category: string;
  /** Mostly one user message. Some cases have a system message or earlier turns. */
  messages: { role: "system" | "user" | "assistant"; content: string }[];
  /** With JSON Schema, and with names that providers accept. A few cases have none. */
  tools: ToolDefinition[];
  /** `answers`: exactly those calls, in any order. `none`: irrelevance. `any`: relevance. */
  wants: "answers" | "none" | "any";
  /** One right set of calls, for showing. Others may be right too: `scoreBfcl` decides. */
  expected: { name: string; arguments: JsonObject }[];
  /** For the scorer. */
  answers: Answer[];
}

export interface Answer {
  /** As in `tools`. */
  name: string;
  /** The function's `parameters`, with BFCL's own types. */
  parameters: JsonObject;
  /** The values that each argument may have. `""` among them means that it may be left out. */
  accepted: Record<string, unknown[]>;
}
