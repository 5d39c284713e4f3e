import { asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { percentDecoded } from "../../base/text.ts";
import type { WireRequest } from "../../mcp/exchange.ts";
import { callOf, jsonText, messageOf, pathOf } from "../request-parts.ts";
import type { Message, OfferedTool, Round, ToolCall } from "../round.ts";
import { fieldsOf, listOf } from "./proto-json.ts";
import { jsonSchemaOf } from "./schema.ts";

/** A result must be an object, so clients put theirs under one of these. */
const RESULT_KEYS = new Set(["output", "result", "content", "return_value", "response", "error"]);

export function decodeGeminiRequest(body: JsonObject, { url }: Pick<WireRequest, "url">): Round {
  const request = fieldsOf(unwrapped(body));
  const path = percentDecoded(pathOf(url));
  const tools = listOf(request.tools);
  const config = fieldsOf(request.generationConfig);
  const answerSchema = jsonSchemaOf(config.responseJsonSchema ?? config.responseSchema);
  const hostedServers = tools.flatMap((tool) => listOf(tool.mcpServers)).map((server) => ({
    label: asString(server.name) ?? "",
    url: asString(asObject(server.streamableHttpTransport).url),
  }));
  const system = spoken("system", partsOf(request.systemInstruction));
  return {
    wire: "gemini",
    model: /\/(?:models|tunedModels|endpoints)\/(.+):\w+$/.exec(path)?.[1] ??
      asString(body.model)?.replace(/^(?:.*\/)?models\//, ""),
    stream: path.endsWith(":streamGenerateContent"),
    tools: tools.flatMap((tool) => listOf(tool.functionDeclarations)).map(declaredTool),
    // A cache holds the tools of its requests, and computer use brings functions of its own.
    ...Boolean(request.cachedContent || tools.some((tool) => tool.computerUse)) && { toolsUnseen: true },
    ...hostedServers.length > 0 && { hostedServers },
    toolChoice: choiceOf(callingConfig(request)),
    messages: [...system.text ? [system] : [], ...listOf(request.contents).flatMap(messagesOf)],
    structured: config.responseMimeType === "application/json" || answerSchema !== undefined,
    ...answerSchema && { answerSchema },
  };
}

/** Code Assist, which Gemini CLI uses after a Google login, wraps the request. So may a count of tokens. */
export function wrapperOf(body: JsonObject): string | undefined {
  return ["request", "generateContentRequest", "generate_content_request"].find((key) => isObject(body[key]));
}

export function unwrapped(body: JsonObject): JsonObject {
  const wrapper = wrapperOf(body);
  return wrapper ? asObject(body[wrapper]) : body;
}

export function declaredTool(
  { name, description, parameters, parametersJsonSchema }: JsonObject,
): OfferedTool {
  return {
    name: asString(name) ?? "",
    description: asString(description),
    parameters: jsonSchemaOf(parametersJsonSchema ?? parameters),
    ...parametersJsonSchema !== undefined && { fullSchema: true },
  };
}

export function callingConfig({ toolConfig }: JsonObject): { mode?: string; allowed: string[] } {
  const { mode, allowedFunctionNames } = fieldsOf(fieldsOf(toolConfig).functionCallingConfig);
  return {
    // An enum may be given by its number.
    mode: typeof mode === "number" ? ["", "AUTO", "ANY", "NONE"][mode] : asString(mode)?.toUpperCase(),
    allowed: [allowedFunctionNames].flat().filter((name) => typeof name === "string"),
  };
}

export function partsOf(content: unknown): JsonObject[] {
  return typeof content === "string" ? [{ text: content }] : listOf(asObject(content).parts);
}

export function isModels({ role }: JsonObject): boolean {
  return /^(?:model|assistant)$/i.test(asString(role) ?? "");
}

export function isMedia(part: JsonObject): boolean {
  return isObject(part.inlineData ?? part.fileData);
}

function choiceOf({ mode, allowed }: ReturnType<typeof callingConfig>): Round["toolChoice"] {
  if (mode === "ANY") return allowed.length === 1 ? { name: allowed[0]! } : "required";
  return mode === "NONE" ? "none" : "auto";
}

function messagesOf(content: JsonObject): Message[] {
  const parts = partsOf(content);
  const results = parts.flatMap((part) => listOf(part.functionResponse)).map(resultOf);
  const calls = parts.flatMap((part) => listOf(part.functionCall)).map(sentCall);
  const role = isModels(content) || calls.length > 0
    ? "assistant"
    : content.role === "system"
    ? "system"
    : "user";
  const rest = { ...spoken(role, parts), calls };
  if (results.length === 0) return [rest];
  if (calls.length > 0) return [rest, ...results];
  if (rest.text) return [...results, rest];
  // Older models take a tool's media only beside its result.
  results.at(-1)!.media += rest.media;
  return results;
}

function spoken(role: Message["role"], parts: JsonObject[]): Message {
  const texts = parts.flatMap((part) => part.thought ? [] : asString(part.text) ?? []);
  return { ...messageOf(role, texts), media: parts.filter(isMedia).length };
}

function sentCall({ id, name, args }: JsonObject): ToolCall {
  return callOf(id, name, args ?? {});
}

function resultOf({ id, name, response, parts }: JsonObject): Message {
  // The AI SDK repeats the function's name beside the result.
  const members = Object.entries(asObject(response)).filter(([key, value]) =>
    key !== "name" || value !== name
  );
  const [only] = members.length === 1 ? members : [];
  const { error, isError } = asObject(response);
  return {
    role: "tool",
    text: jsonText(only && RESULT_KEYS.has(only[0]) ? only[1] : response),
    media: listOf(parts).filter(isMedia).length,
    calls: [],
    callId: asString(id) || undefined,
    toolName: asString(name),
    ...Boolean(error || isError === true) && { isError: true },
  };
}
