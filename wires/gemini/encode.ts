import { asObject, isObject, type JsonObject, tryParse } from "../../base/json.ts";
import type { ChatMessage, ModelRequest } from "../client/types.ts";
import { camelCase, fieldsOf, listOf } from "./proto-json.ts";
import { NO_SIGNATURE } from "./signature.ts";

/** Any other parameter belongs in `generationConfig`. */
const TOP_LEVEL =
  /^(?:safetySettings|cachedContent|labels|toolConfig|tools|systemInstruction|serviceTier|store)$/;
const RENAMED = new Map([
  ["maxTokens", "maxOutputTokens"],
  ["maxCompletionTokens", "maxOutputTokens"],
  ["stop", "stopSequences"],
  ["n", "candidateCount"],
]);
const MODES = { auto: "AUTO", none: "NONE", required: "ANY" };

export function encodeRequest(
  { messages, tools = [], toolChoice, json, params = {} }: ModelRequest,
): JsonObject {
  const system = messages.flatMap(({ role, content }) =>
    role === "system" && content ? [{ text: content }] : []
  );
  const { top, config } = placed(params);
  const generationConfig = {
    ...json && { responseMimeType: "application/json", responseJsonSchema: json.schema },
    ...config,
  };
  const functionCallingConfig = typeof toolChoice === "object"
    ? { mode: "ANY", allowedFunctionNames: [toolChoice.name] }
    : toolChoice && { mode: MODES[toolChoice] };
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  return {
    ...system.length > 0 && { systemInstruction: { parts: system } },
    contents: contentsOf(messages),
    ...tools.length > 0 &&
      { tools: [{ functionDeclarations }], toolConfig: functionCallingConfig && { functionCallingConfig } },
    ...Object.keys(generationConfig).length > 0 && { generationConfig },
    ...top,
  };
}

function placed(params: JsonObject): { top: JsonObject; config: JsonObject } {
  const top: JsonObject = {};
  const config: JsonObject = {};
  for (const [spelling, value] of Object.entries(params)) {
    const key = RENAMED.get(camelCase(spelling)) ?? camelCase(spelling);
    if (TOP_LEVEL.test(key)) top[key] = value;
    else if (key === "generationConfig") Object.assign(config, fieldsOf(value));
    else if (key === "reasoningEffort") config.thinkingConfig = { thinkingLevel: value };
    // The URL says whether to stream.
    else if (key !== "stream") config[key] = key === "stopSequences" ? [value].flat() : value;
  }
  return { top, config };
}

/** The results of parallel calls must share one content. */
function contentsOf(messages: readonly ChatMessage[]): JsonObject[] {
  const contents: { role: string; parts: unknown[] }[] = [];
  let calling: ChatMessage | undefined;
  for (const [index, message] of messages.entries()) {
    const { role, content } = message;
    if (role === "user") contents.push({ role, parts: [{ text: content ?? "" }] });
    if (role === "assistant") {
      calling = message;
      const parts = modelParts(message);
      if (parts.length > 0) contents.push({ role: "model", parts });
    }
    if (role !== "tool") continue;
    if (messages[index - 1]?.role !== "tool") contents.push({ role: "user", parts: [] });
    contents.at(-1)!.parts.push(resultPart(message, calling));
  }
  return contents;
}

function modelParts({ content, tool_calls: calls = [], native }: ChatMessage): unknown[] {
  if (Array.isArray(native)) return native;
  return [
    ...content ? [{ text: content }] : [],
    ...calls.map(({ function: { name, arguments: text } }, index) => ({
      functionCall: { name, args: asObject(tryParse(text)) },
      thoughtSignature: index === 0 ? NO_SIGNATURE : undefined,
    })),
  ];
}

/** It has an id only where the provider gave the call one. */
function resultPart({ content, tool_call_id: id }: ChatMessage, calling?: ChatMessage): JsonObject {
  const isIssued = listOf(calling?.native).some((part) =>
    isObject(part.functionCall) && part.functionCall.id === id
  );
  const name = calling?.tool_calls?.find((call) => call.id === id)?.function.name;
  return { functionResponse: { id: isIssued ? id : undefined, name, response: { output: content ?? "" } } };
}
