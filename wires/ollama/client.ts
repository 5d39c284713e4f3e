import { parseCaptured } from "../../base/captured.ts";
import { asArray, asObject, asString, isObject, type JsonObject, tryParse } from "../../base/json.ts";
import { mintId } from "../../base/ids.ts";
import { NAME } from "../../base/version.ts";
import { UserError } from "../../base/errors.ts";
import type { ChatMessage, ModelReply, ModelRequest, RequestedCall, WireClient } from "../client/types.ts";

/** Any other parameter is one of `options`. */
const TOP_LEVEL = new Set(
  ["stream", "think", "format", "keep_alive", "truncate", "shift", "logprobs", "top_logprobs"],
);
const OPTION_NAMES = new Map([["max_tokens", "num_predict"], ["max_completion_tokens", "num_predict"]]);

export const client: WireClient = {
  encodeRequest,
  readReply,
  models: {
    path: (base) => `${base.replace(/(?:\/api)?\/v1$/, "")}/api/tags`,
    read: ({ models }) =>
      models === null || Array.isArray(models)
        ? asArray(models).map(asObject).map(({ name, details }) => ({
          name: asString(name),
          mock: asObject(details).family === NAME,
        }))
        : undefined,
  },
};

function encodeRequest(request: ModelRequest, model: string): JsonObject {
  const { messages, tools = [], toolChoice = "auto", stream = false, json, params = {} } = request;
  if ((tools.length > 0 && toolChoice !== "auto" && toolChoice !== "none") || "tool_choice" in params) {
    throw new UserError("Ollama's API has no tool choice, so a call cannot be forced. Leave the choice out.");
  }
  const names = new Map(
    messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => [call.id, call.function.name])),
  );
  const offered = toolChoice === "none" ? [] : tools;
  return {
    messages: messages.map((message) => encodeMessage(message, names)),
    ...offered.length > 0 && { tools: offered.map((tool) => ({ type: "function", function: tool })) },
    stream,
    format: json?.schema,
    ...encodeParams(params),
    model,
  };
}

function encodeMessage(message: ChatMessage, names: Map<string, string>): JsonObject {
  const { role, content, tool_calls, tool_call_id, native } = message;
  return {
    role,
    content: content ?? "",
    thinking: asString(asObject(native).thinking),
    tool_calls: tool_calls?.map(({ id, function: { name, arguments: text } }) => ({
      id,
      function: { name, arguments: asObject(tryParse(text)) },
    })),
    tool_call_id,
    tool_name: tool_call_id && names.get(tool_call_id),
  };
}

function encodeParams({ options: given, ...params }: JsonObject): JsonObject {
  const body: JsonObject = {};
  const options: JsonObject = {};
  for (const [name, value] of Object.entries(params)) {
    if (TOP_LEVEL.has(name)) body[name] = value;
    else options[OPTION_NAMES.get(name) ?? name] = name === "stop" ? [value].flat() : value;
  }
  Object.assign(options, asObject(given));
  return Object.keys(options).length > 0 ? { ...body, options } : body;
}

function readReply(text: string, streamed: boolean): ModelReply | undefined {
  const lines = (streamed ? text.trim().split(/\n+/) : [text]).map((line) => asObject(parseCaptured(line)));
  const messages = lines.map(({ message }) => message).filter(isObject);
  if (messages.length === 0 || lines.some(({ done }) => typeof done !== "boolean")) return;
  const joined = (key: string): string => messages.map((message) => asString(message[key]) ?? "").join("");
  const calls = messages.flatMap(({ tool_calls }) => asArray(tool_calls).map(asObject).map(callOf));
  const { done, done_reason: reason, prompt_eval_count: input, eval_count: output } = lines.at(-1)!;
  const finish = reason === "length" ? reason : calls.length > 0 ? "tool_calls" : "stop";
  const thinking = joined("thinking");
  return {
    text: joined("content"),
    refusal: "",
    calls,
    finish: done ? finish : undefined,
    usage: typeof input === "number" && typeof output === "number" ? { input, output } : undefined,
    native: thinking ? { thinking } : undefined,
    dropped: [],
  };
}

/** On this API a call needs no id, and its arguments are an object. */
function callOf({ id, function: called }: JsonObject): RequestedCall {
  const { name, arguments: values } = asObject(called);
  return {
    id: asString(id) || mintId("call_"),
    name: asString(name),
    arguments: JSON.stringify(values ?? {}),
  };
}
