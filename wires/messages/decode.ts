import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { checkIds, countTokens, type Framing, note } from "../reply-parts.ts";
import {
  callOf,
  demandsJson,
  messageOf,
  systemMessages,
  toolChoiceOf,
  toolMessage,
  toolOf,
} from "../request-parts.ts";
import type { Message, Reply, Round, ToolCall } from "../round.ts";

/** The client runs these, although Anthropic defines all but the first two. */
export const CLIENT_TOOL = /^(?:$|custom$|(?:bash|text_editor|computer|memory)_\d)/;

const FINISHES = new Map<unknown, Reply["finish"]>([
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "filtered"],
]);

/** An Anthropic Messages request. */
export function decodeMessagesRequest(body: JsonObject): Round {
  const tools = asArray(body.tools).filter(isObject);
  return {
    wire: "messages",
    model: asString(body.model),
    stream: body.stream === true,
    tools: tools.filter((tool) => CLIENT_TOOL.test(asString(tool.type) ?? "")).map(toolOf),
    toolChoice: toolChoiceOf(body.tool_choice),
    messages: [
      ...systemMessages(body.system),
      ...asArray(body.messages).filter(isObject).flatMap(messagesOf),
    ],
    structured: demandsJson(asObject(body.output_config).format ?? body.output_format),
  };
}

export function readMessagesReply(events: JsonObject[], reply: Reply, { streamed }: Framing): void {
  const calls = new Map<unknown, ToolCall>();
  const inputs = new Map<ToolCall, string>();
  for (const event of events) {
    const delta = asObject(event.delta);
    if (event.type === "content_block_start") {
      const call = addBlock(reply, asObject(event.content_block));
      if (call && event.index === undefined) note(reply, "delta_without_index");
      else if (call && calls.has(event.index)) note(reply, "index_reused");
      if (call) calls.set(event.index, call);
      else calls.delete(event.index);
    } else if (event.type === "content_block_delta") {
      addBlock(reply, delta);
      const call = calls.get(event.index);
      if (call) inputs.set(call, (inputs.get(call) ?? "") + (asString(delta.partial_json) ?? ""));
    } else if (event.type === "message_stop") reply.finish ??= "stop";
    else addMessage(reply, event.type === "message_start" ? asObject(event.message) : { ...event, ...delta });
  }
  // A call without arguments streams none, and keeps the `{}` that it began with.
  for (const [call, input] of inputs) call.arguments = input || call.arguments;
  if (!streamed && Array.isArray(events[0]?.content)) reply.finish ??= "stop";
  checkIds(reply);
  if (reply.finish === "stop" && reply.calls.length > 0) note(reply, "stop_finish");
}

/** Results travel inside a user message. Here each is a message of its own. */
function messagesOf({ role, content }: JsonObject): Message[] {
  const blocks = asArray(content).filter(isObject);
  const results = blocks.filter(({ type }) => type === "tool_result")
    .map((block) => toolMessage(block.content, block.tool_use_id));
  const message = messageOf(role, content);
  message.calls = blocks.filter(({ type }) => type === "tool_use").map(callIn);
  return results.length > 0 && !message.text && !message.media ? results : [...results, message];
}

function callIn({ id, name, input }: JsonObject): ToolCall {
  return callOf(id, name, input ?? {});
}

function addMessage(reply: Reply, message: JsonObject): void {
  reply.id ??= asString(message.id);
  for (const block of asArray(message.content)) addBlock(reply, asObject(block));
  if (message.stop_reason) reply.finish = FINISHES.get(message.stop_reason) ?? "stop";
  const usage = asObject(message.usage);
  // `input_tokens` leaves out what was cached, and alone would look like a truncated prompt.
  const counts = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens]
    .filter((count) => typeof count === "number");
  const input = Math.max(counts.reduce((sum, count) => sum + count, 0), reply.usage?.input ?? 0);
  countTokens(reply, counts.length > 0 ? input : undefined, usage.output_tokens);
}

function addBlock(reply: Reply, block: JsonObject): ToolCall | undefined {
  reply.text += asString(block.text) ?? "";
  reply.reasoning += asString(block.thinking) ?? "";
  if (block.type !== "tool_use") return undefined;
  const call = callIn(block);
  reply.calls.push(call);
  return call;
}
