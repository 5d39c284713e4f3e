import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { itemCall, ResponseOutput } from "./output.ts";
import {
  demandsJson,
  functionTools,
  messageOf,
  systemMessages,
  toolChoiceOf,
  toolMessage,
} from "../request-parts.ts";
import type { Message, Reply, Round } from "../round.ts";

/** An OpenAI Responses request. */
export function decodeResponsesRequest(body: JsonObject): Round {
  const { input, conversation } = body;
  const history = typeof input === "string" ? [messageOf("user", input)] : itemMessages(input);
  return {
    wire: "responses",
    model: asString(body.model),
    stream: body.stream === true,
    tools: [body, ...asArray(input).filter(isObject).filter(addsTools)].flatMap(({ tools }) =>
      functionTools(tools)
    ),
    toolChoice: toolChoiceOf(body.tool_choice),
    messages: [...systemMessages(body.instructions), ...history],
    continues: asString(body.previous_response_id) ?? asString(conversation) ??
      asString(asObject(conversation).id),
    structured: demandsJson(asObject(body.text).format),
  };
}

export function readResponsesReply(events: JsonObject[], reply: Reply): void {
  const output = new ResponseOutput();
  for (const event of events) {
    const isWhole = event.object === "response" || Array.isArray(event.output);
    output.add(isWhole ? { type: "response.completed", response: event } : event);
  }
  output.fill(reply);
}

function addsTools({ type }: JsonObject): boolean {
  return type === "additional_tools" || type === "tool_search_output";
}

/** Calls are items of their own on the wire. Here they join the assistant message before them. */
export function itemMessages(items: unknown): Message[] {
  const messages: Message[] = [];
  for (const item of asArray(items).filter(isObject)) {
    const message = itemMessage(item);
    const last = messages.at(-1);
    if (message?.calls[0] && last?.role === "assistant") last.calls.push(message.calls[0]);
    else if (message) messages.push(message);
  }
  return messages;
}

/** Realtime has the same items. Reasoning, references and the provider's own calls are no messages. */
export function itemMessage(item: JsonObject): Message | undefined {
  const call = itemCall(item);
  if (call) return { ...messageOf("assistant", ""), calls: [call] };
  if (item.type === "function_call_output" || item.type === "custom_tool_call_output") {
    return toolMessage(item.output, item.call_id);
  }
  return item.role === undefined || addsTools(item) ? undefined : messageOf(item.role, item.content);
}
