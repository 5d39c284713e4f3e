import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { checkIds, countTokens, type Framing, note } from "../reply-parts.ts";
import { contentOf, jsonText, toolOf } from "../request-parts.ts";
import type { HostedStep, Reply, ToolCall } from "../round.ts";
import { callIn } from "./decode.ts";
import { referencesIn } from "./tools.ts";

/** A block whose input may follow in pieces. */
type Use = ToolCall | HostedStep;

const FINISHES = new Map<unknown, Reply["finish"]>([
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "filtered"],
  ["pause_turn", "paused"],
  ["server_timeout", "paused"],
  ["compaction", "paused"],
]);

export function readMessagesReply(events: JsonObject[], reply: Reply, { streamed }: Framing): void {
  const uses = new Map<unknown, Use>();
  const inputs = new Map<Use, string>();
  for (const event of events) {
    const delta = asObject(event.delta);
    if (event.type === "content_block_start") {
      const block = asObject(event.content_block);
      const use = addBlock(reply, block);
      if (block.type === "tool_use" && event.index === undefined) note(reply, "delta_without_index");
      else if (block.type === "tool_use" && uses.has(event.index)) note(reply, "index_reused");
      if (use) uses.set(event.index, use);
      else uses.delete(event.index);
    } else if (event.type === "content_block_delta") {
      addBlock(reply, delta);
      const use = uses.get(event.index);
      if (use) inputs.set(use, (inputs.get(use) ?? "") + (asString(delta.partial_json) ?? ""));
    } else if (event.type === "message_stop") reply.finish ??= "stop";
    else addMessage(reply, event.type === "message_start" ? asObject(event.message) : { ...event, ...delta });
  }
  // A call without arguments streams none, and keeps the `{}` that it began with.
  for (const [use, input] of inputs) use.arguments = input || use.arguments;
  if (!streamed && Array.isArray(events[0]?.content)) reply.finish ??= "stop";
  checkIds(reply);
  if (reply.finish === "stop" && reply.calls.length > 0) note(reply, "stop_finish");
}

/** `input_tokens` leaves out what was cached, and alone would look like a truncated prompt. */
export function inputTokens(usage: JsonObject): number | undefined {
  const counts = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens]
    .filter((count) => typeof count === "number");
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

function addMessage(reply: Reply, message: JsonObject): void {
  reply.id ??= asString(message.id);
  for (const block of asArray(message.content)) addBlock(reply, asObject(block));
  if (message.stop_reason) reply.finish = FINISHES.get(message.stop_reason) ?? "stop";
  if (message.stop_reason === "schema_enforcement_failed" && reply.calls.length > 0) {
    reply.finish = "tool_calls";
    note(reply, "calls_rejected");
  }
  const usage = asObject(message.usage);
  const input = inputTokens(usage);
  const most = input === undefined ? undefined : Math.max(input, reply.usage?.input ?? 0);
  countTokens(reply, most, usage.output_tokens);
}

function addBlock(reply: Reply, block: JsonObject): Use | undefined {
  reply.text += asString(block.text) ?? "";
  reply.reasoning += asString(block.thinking) ?? "";
  const type = asString(block.type) ?? "";
  if (type === "tool_use") {
    reply.calls.push(callIn(block));
    return reply.calls.at(-1);
  }
  if (type === "mcp_tool_use" || type === "server_tool_use") {
    return addStep(reply, { ...originOf(type), ...callIn(block), server: asString(block.server_name) });
  }
  if (type === "mcp_tool_listing") {
    const tools = asArray(block.tools).filter(isObject).map(toolOf);
    addStep(reply, { kind: "list", server: asString(block.mcp_server_name), tools });
  } else if (type.endsWith("_tool_result")) {
    const id = asString(block.tool_use_id);
    // The call was in the reply before, where that one paused or also called a tool of the client.
    const step = reply.hosted?.find((step) => step.id === id) ?? addStep(reply, { ...originOf(type), id });
    Object.assign(step, outcomeOf(block));
  }
}

function addStep(reply: Reply, step: HostedStep): HostedStep {
  (reply.hosted ??= []).push(step);
  return step;
}

function originOf(type: string): Pick<HostedStep, "kind"> {
  return { kind: type.startsWith("mcp_") ? "call" : "own" };
}

function outcomeOf(block: JsonObject): Pick<HostedStep, "result" | "error" | "tools"> {
  const { type, content, is_error: isError } = block;
  const code = asString(asObject(content).error_code);
  if (code) return { error: code };
  const text = type === "mcp_tool_result" ? contentOf(content).text : jsonText(content);
  if (isError === true) return { error: text || "The result is marked as an error." };
  if (type !== "tool_search_tool_result") return { result: text };
  return { result: text, tools: referencesIn(block).map((name) => ({ name })) };
}
