import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { CallDeltas } from "./call-deltas.ts";
import { checkArguments, checkIds, countTokens, type Framing, note } from "../reply-parts.ts";
import {
  answerSchemaOf,
  callOf,
  contentOf,
  customCallOf,
  demandsJson,
  functionTools,
  messageOf,
  toolChoiceOf,
  toolMessage,
} from "../request-parts.ts";
import type { Message, Reply, Round, ToolCall } from "../round.ts";

const FINISHES = new Map<unknown, Reply["finish"]>([
  ["tool_calls", "tool_calls"],
  ["function_call", "tool_calls"],
  ["length", "length"],
  ["max_tokens", "length"],
  ["model_length", "length"],
  ["content_filter", "filtered"],
]);

/** An OpenAI Chat Completions request, as a round with no reply. */
export function decodeChatRequest(body: JsonObject): Round {
  return {
    wire: "chat.completions",
    model: asString(body.model),
    stream: body.stream === true,
    tools: [...functionTools(body.tools), ...functionTools(body.functions)],
    toolChoice: toolChoiceOf(body.tool_choice ?? body.function_call),
    messages: asArray(body.messages).filter(isObject).map(chatMessage),
    structured: demandsJson(body.response_format),
    ...answerSchemaOf(body.response_format),
  };
}

export function chatMessage(message: JsonObject): Message {
  const { role, content } = message;
  if (role === "tool" || role === "function") {
    return toolMessage(content, message.tool_call_id, message.name ?? message.tool_name);
  }
  return { ...messageOf(role, content), calls: chatCalls(message) };
}

export function chatCalls({ tool_calls, function_call }: JsonObject): ToolCall[] {
  return envelopes(tool_calls, function_call).map(({ id, custom, function: called }) => {
    const { name, arguments: input } = asObject(called);
    return isFilled(custom) ? customCallOf(id, custom) : callOf(id, name, input);
  });
}

/** Only the first choice is read, as it is the one that clients act on. */
export function readChatReply(events: JsonObject[], reply: Reply, { closed }: Framing): void {
  const deltas = new CallDeltas(reply);
  let [answered, legacy] = [false, false];
  for (const event of events) {
    reply.id ||= asString(event.id);
    const usage = asObject(event.usage);
    countTokens(reply, usage.prompt_tokens, usage.completion_tokens);
    // llama.cpp counts here even where no usage was asked for, with the cached tokens apart.
    const { prompt_n: read, cache_n: cached, predicted_n: written } = asObject(event.timings);
    if (!reply.usage && typeof read === "number" && typeof cached === "number") {
      countTokens(reply, read + cached, written);
    }
    const choice = asArray(event.choices).filter(isObject).find(({ index }) => !index);
    if (!choice) continue;
    answered = true;
    const whole = isObject(choice.message) && (events.length === 1 || !isObject(choice.delta));
    const message = asObject(whole ? choice.message : choice.delta);
    legacy ||= isFilled(message.function_call) && asArray(message.tool_calls).length === 0;
    addContent(reply, message);
    if (whole) addCalls(reply, message);
    else for (const delta of envelopes(message.tool_calls, message.function_call)) deltas.add(delta);
    addFinish(reply, choice);
  }
  if (answered && closed && !reply.error) reply.finish ??= "stop";
  if (!legacy) checkIds(reply);
  if (reply.finish === "stop" && reply.calls.length > 0) note(reply, "stop_finish");
}

/** The older `function_call` is one call with no id. */
function envelopes(toolCalls: unknown, functionCall: unknown): JsonObject[] {
  const calls = asArray(toolCalls).filter(isObject);
  return calls.length === 0 && isFilled(functionCall) ? [{ index: 0, function: functionCall }] : calls;
}

/** Snowflake sends each member that it has no use for as an object of empty values. */
function isFilled(value: unknown): value is JsonObject {
  return isObject(value) && Object.values(value).some(Boolean);
}

function addContent(reply: Reply, message: JsonObject): void {
  const { text, media } = contentOf(message.content);
  reply.text += text + (asString(message.refusal) ?? "") +
    (asString(asObject(message.audio).transcript) ?? "");
  reply.reasoning += asString(message.reasoning_content) || asString(message.reasoning) || "";
  for (const part of asArray(message.content)) reply.reasoning += contentOf(asObject(part).thinking).text;
  reply.media ||= media > 0 || isFilled(message.audio) || asArray(message.images).length > 0;
}

function addCalls(reply: Reply, message: JsonObject): void {
  for (const call of chatCalls(message)) reply.calls.push(call);
  for (const envelope of envelopes(message.tool_calls, message.function_call)) {
    checkArguments(reply, asObject(envelope.function).arguments);
  }
}

function addFinish(reply: Reply, { finish_reason: reason, error }: JsonObject): void {
  if (reason === "error") {
    reply.error = { message: asString(asObject(error).message) ?? 'The finish reason is "error".' };
  } else if (reason) reply.finish = FINISHES.get(reason) ?? "stop";
}
