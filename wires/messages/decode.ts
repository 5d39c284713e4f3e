import { withDigits } from "../../base/exact-json.ts";
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { percentDecoded } from "../../base/text.ts";
import type { WireRequest } from "../../mcp/exchange.ts";
import {
  callOf,
  demandsJson,
  messageOf,
  pathOf,
  systemMessages,
  toolChoiceOf,
  toolMessage,
} from "../request-parts.ts";
import type { Message, Round, ToolCall } from "../round.ts";
import { offerOf } from "./tools.ts";

/** Vertex and Bedrock's InvokeModel name the model in the path. */
const MODEL_IN_PATH = /\/models?\/([^/]+)(?::(?:streamR|r)awPredict|\/invoke)$/;

/** An Anthropic Messages request. */
export function decodeMessagesRequest(body: JsonObject, request?: WireRequest): Round {
  const format = asObject(body.output_config).format ?? body.output_format;
  const { schema } = asObject(format);
  const inPath = MODEL_IN_PATH.exec(pathOf(request?.url))?.[1];
  const continues = asString(asObject(body.thread).previous_message_id);
  return {
    wire: "messages",
    model: asString(body.model) ?? (inPath && percentDecoded(inPath)),
    stream: body.stream === true,
    ...offerOf(body),
    toolChoice: toolChoiceOf(body.tool_choice),
    messages: [
      ...systemMessages(body.system),
      ...asArray(body.messages).filter(isObject).flatMap(messagesOf),
    ],
    ...continues && { continues },
    structured: demandsJson(format),
    ...isObject(schema) && { answerSchema: schema },
  };
}

export function callIn({ id, name, input, toolset_name: toolset }: JsonObject): ToolCall {
  const namespace = asString(toolset);
  // Text in place of the object stays quoted, or it would pass for good arguments.
  return { ...callOf(id, name, JSON.stringify(withDigits(input ?? {}))), ...namespace && { namespace } };
}

/** Results travel inside a user message. Here each is a message of its own. */
function messagesOf({ role, content }: JsonObject): Message[] {
  const blocks = asArray(content).filter(isObject);
  const results = blocks.filter(({ type }) => type === "tool_result").map(resultIn);
  const message = messageOf(role, content);
  message.calls = blocks.filter(({ type }) => type === "tool_use").map(callIn);
  const saysNothing = !message.text && !message.media && (results.length > 0 || role === "system");
  return saysNothing ? results : [...results, message];
}

function resultIn({ content, tool_use_id: id, is_error: isError, status }: JsonObject): Message {
  const message = toolMessage(Array.isArray(content) ? content.flatMap(readable) : content, id);
  return isError === true || status === "failed" ? { ...message, isError: true } : message;
}

/** Some parts of a result have no `text`, and the result must not read as empty. */
function readable(part: unknown): unknown[] {
  const { type, content, tool_name: name } = asObject(part);
  if (type === "search_result") return asArray(content);
  if (type === "tool_reference") return [{ type: "text", text: name }];
  return [type === "browser_state" ? { type: "text", text: JSON.stringify(part) } : part];
}
