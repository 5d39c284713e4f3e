import { parseCaptured, sseData } from "../../base/captured.ts";
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { client as chatClient } from "../chat-completions/client.ts";
import type { ChatMessage, ModelReply, ModelRequest, WireClient } from "../client/types.ts";
import { LAST_EVENT } from "./output.ts";

export const client: WireClient = {
  encodeRequest,
  readReply: (text, streamed) => streamed ? readStream(text) : readResponse(asObject(parseCaptured(text))),
  models: chatClient.models,
};

function encodeRequest(
  { messages, tools = [], toolChoice, stream, json, params = {} }: ModelRequest,
  model: string,
): JsonObject {
  const { max_tokens, max_completion_tokens, reasoning_effort: effort, verbosity, ...own } = params;
  const format = json && { type: "json_schema", ...json, strict: true };
  return {
    input: messages.flatMap(itemsOf),
    ...tools.length > 0 && {
      // Unless it is told otherwise, the provider rewrites a schema to make it strict.
      tools: tools.map((tool) => ({ type: "function", ...tool, strict: false })),
      tool_choice: typeof toolChoice === "object" ? { type: "function", ...toolChoice } : toolChoice,
    },
    stream,
    // Each request holds the whole chat, so the provider need keep nothing.
    store: false,
    max_output_tokens: max_completion_tokens ?? max_tokens,
    ...own,
    ...effort ? { reasoning: { effort, ...asObject(own.reasoning) } } : {},
    ...format || verbosity ? { text: { format, verbosity, ...asObject(own.text) } } : {},
    model,
  };
}

function itemsOf({ role, content, tool_calls: calls = [], tool_call_id, native }: ChatMessage): unknown[] {
  if (role === "tool") {
    return [{ type: "function_call_output", call_id: tool_call_id, output: content ?? "" }];
  }
  return [
    ...asArray(native),
    ...content || calls.length === 0 ? [{ role, content: content ?? "" }] : [],
    ...calls.map((call) => ({ type: "function_call", call_id: call.id, ...call.function })),
  ];
}

/** As in the official client, the last event is the reply. A stream that has none gives its finished items. */
function readStream(text: string): ModelReply | undefined {
  const parsed = sseData(text).filter((data) => !data.startsWith("[DONE]")).map(parseCaptured);
  const events = parsed.filter(isObject);
  if (events.length < parsed.length || !events.some(({ response }) => isObject(response))) return undefined;
  const last = asObject(events.findLast(({ type }) => LAST_EVENT.test(asString(type) ?? ""))?.response);
  const done = events.filter(({ type }) => type === "response.output_item.done").map(({ item }) => item);
  return readResponse(asArray(last.output).length > 0 ? last : { ...last, output: done });
}

function readResponse(
  { output, status, incomplete_details: details, usage }: JsonObject,
): ModelReply | undefined {
  if (!Array.isArray(output) || status === "failed" || status === "queued") return undefined;
  const itemsOfType = (wanted: string): JsonObject[] =>
    output.map(asObject).filter(({ type }) => type === wanted);
  const parts = itemsOfType("message").flatMap(({ content }) => asArray(content).map(asObject));
  const calls = itemsOfType("function_call").map((item) => ({
    id: asString(item.call_id) || undefined,
    name: asString(item.name),
    arguments: item.arguments ?? "",
  }));
  // An item that is only an id names nothing, since the response was not stored.
  const reasoning = itemsOfType("reasoning").filter((item) =>
    item.encrypted_content || asArray(item.content)[0]
  );
  const { input_tokens: input, output_tokens: written } = asObject(usage);
  const cut = asObject(details).reason === "content_filter" ? "content_filter" : "length";
  const ended = calls.length > 0 ? "tool_calls" : "stop";
  return {
    text: parts.map(({ text }) => asString(text) ?? "").join(""),
    refusal: parts.map(({ refusal }) => asString(refusal) ?? "").join(""),
    calls,
    finish: status === "incomplete" ? cut : status === "completed" ? ended : undefined,
    usage: typeof input === "number" && typeof written === "number" ? { input, output: written } : undefined,
    ...reasoning.length > 0 && { native: reasoning },
    dropped: [],
  };
}
