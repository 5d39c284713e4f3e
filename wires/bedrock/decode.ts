import { withDigits } from "../../base/exact-json.ts";
import { parseCaptured } from "../../base/captured.ts";
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { percentDecoded } from "../../base/text.ts";
import type { WireRequest } from "../../mcp/exchange.ts";
import { callOf, jsonText, messageOf, pathOf, systemMessages, toolOf } from "../request-parts.ts";
import type { Message, OfferedTool, Round, ToolCall } from "../round.ts";

/** An ARN has slashes, which not every client escapes. */
export const CONVERSE_PATH = /(?<!\/)\/model\/(.+)\/converse(-stream)?$/;

const MEDIA = ["image", "document", "video", "audio"];

/** Amazon Nova takes the same body at `invoke`. */
export function decodeConverseRequest(body: JsonObject, { url }: WireRequest): Round {
  const [, named, streamed] = CONVERSE_PATH.exec(pathOf(url)) ?? [];
  const model = named ? percentDecoded(named) : asString(body.modelId);
  const { tools, toolChoice } = asObject(body.toolConfig);
  const { textFormat } = asObject(body.outputConfig);
  const schema = parseCaptured(
    asString(asObject(asObject(asObject(textFormat).structure).jsonSchema).schema),
  );
  const sent = asArray(body.messages).filter(isObject);
  // A managed prompt holds its own tools. Claude's built-in ones, and those added midway, are not spelt out either.
  const unseen = model?.includes(":prompt/") || asObject(body.additionalModelRequestFields).tools ||
    sent.some(({ content }) => blocksOf(content).some((block) => block.toolAddition));
  return {
    wire: "bedrock.converse",
    model,
    stream: streamed !== undefined,
    tools: asArray(tools).map((tool) => asObject(tool).toolSpec).filter(isObject).map(offeredTool),
    ...unseen ? { toolsUnseen: true } : {},
    toolChoice: choiceOf(asObject(toolChoice)),
    messages: [...systemMessages(blocksOf(body.system).flatMap(partsOf)), ...sent.flatMap(messagesOf)],
    structured: isObject(textFormat),
    ...isObject(schema) && { answerSchema: schema },
  };
}

export function offeredTool({ name, description, inputSchema }: JsonObject): OfferedTool {
  return toolOf({ name, description, parameters: asObject(inputSchema).json });
}

export function blocksOf(content: unknown): JsonObject[] {
  return typeof content === "string" ? [{ text: content }] : asArray(content).filter(isObject);
}

export function callIn({ toolUseId, name, input }: JsonObject): ToolCall {
  return callOf(toolUseId, name, JSON.stringify(withDigits(input ?? {})));
}

/** Bedrock runs a system tool, such as Nova's code interpreter, by itself. */
export function isHosted({ type }: JsonObject): boolean {
  return type === "server_tool_use";
}

/** A block as parts of the kind that `contentOf` reads. */
export function partsOf(block: JsonObject): JsonObject[] {
  if (MEDIA.some((kind) => block[kind])) return [{ type: "file" }];
  if ("json" in block) return [{ text: jsonText(block.json) }];
  const guarded = asObject(block.guardContent);
  if (guarded.image) return [{ type: "file" }];
  const held = asArray(asObject(block.citationsContent ?? block.searchResult).content).map(asObject);
  return [block, asObject(guarded.text), ...held].map(({ text }) => ({ text }));
}

function choiceOf({ any, tool }: JsonObject): Round["toolChoice"] {
  const name = asString(asObject(tool).name);
  return name !== undefined ? { name } : any ? "required" : "auto";
}

/** Results travel inside a user message. Here each is a message of its own. */
function messagesOf({ role, content }: JsonObject): Message[] {
  const blocks = blocksOf(content);
  const message = messageOf(role, blocks.flatMap(partsOf));
  message.calls = blocks.map(({ toolUse }) => toolUse).filter(isObject).filter((use) => !isHosted(use))
    .map(callIn);
  // In an assistant message, a result is a system tool's.
  if (role === "assistant") return [message];
  const results = blocks.map(({ toolResult }) => toolResult).filter(isObject).map(resultOf);
  return results.length > 0 && !message.text && !message.media ? results : [...results, message];
}

export function resultOf({ toolUseId, content, status }: JsonObject): Message {
  return {
    ...messageOf("tool", blocksOf(content).flatMap(partsOf)),
    callId: asString(toolUseId),
    ...status === "error" && { isError: true },
  };
}
