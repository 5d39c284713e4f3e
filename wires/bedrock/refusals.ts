import { createHash } from "node:crypto";
import { formatPath } from "../../base/json.ts";
import { ApiError } from "../api-error.ts";
import { checkTools } from "../providers/check.ts";
import { providerOfModel } from "../providers/providers.ts";
import type { Round } from "../round.ts";
import { isHosted } from "./decode.ts";
import type { ConverseBody } from "./request-schema.ts";

type Message = ConverseBody["messages"][number];

/** How Bedrock passes on a refusal of the model behind it. */
const FROM_MODEL = "The model returned the following errors:";

/** Throws what Bedrock would answer to a well-shaped request that it does not take. */
export function checkRequest(request: ConverseBody, round: Round): void {
  checkOffer(request, round);
  const { messages, toolConfig } = request;
  if (messages.find(({ role }) => role !== "system")?.role !== "user" && !round.toolsUnseen) {
    throw new ApiError("A conversation must start with a user message.");
  }
  if (!toolConfig && messages.some(({ content }) => content.some((one) => one.toolUse || one.toolResult))) {
    throw new ApiError(
      "The toolConfig field must be defined when using toolUse and toolResult content blocks.",
    );
  }
  for (const [index, message] of messages.entries()) {
    checkBlocks(message, `messages.${index}`);
    if (message.role === "user") checkResults(message, messages[index - 1], index);
    else if (callIds(messages[index - 1]).length > 0) throw unanswered(callIds(messages[index - 1]), index);
  }
  const open = callIds(messages.at(-1));
  if (open.length > 0) throw unanswered(open, messages.length);
  if (thinkingOf(request) === "enabled") checkThinking(messages, round);
}

export function thinkingOf({ additionalModelRequestFields: fields }: ConverseBody): string {
  return (fields?.thinking ?? fields?.reasoning_config)?.type ?? "disabled";
}

/** It depends on the text alone, so any instance can check it. */
export function signatureOf(reasoning: string): string {
  return createHash("sha256").update(`reasoningContent:${reasoning}`).digest("base64");
}

function checkOffer({ toolConfig }: ConverseBody, { tools, toolChoice, model = "" }: Round): void {
  const names = new Set<string>();
  for (const [index, { toolSpec, cachePoint, systemTool }] of (toolConfig?.tools ?? []).entries()) {
    const at = `toolConfig.tools.${index}`;
    if (cachePoint || systemTool) continue;
    if (!toolSpec) throw new ApiError(`The tool at ${at} must set one of: toolSpec, systemTool, cachePoint.`);
    if (names.has(toolSpec.name)) {
      throw new ApiError(`The tool ${toolSpec.name} is already defined at ${at}.`);
    }
    names.add(toolSpec.name);
    if (toolSpec.inputSchema.json.type !== "object") {
      throw new ApiError(
        `The value at ${at}.toolSpec.inputSchema.json.type must be one of the following: object.`,
      );
    }
  }
  if (typeof toolChoice === "object" && !names.has(toolChoice.name)) {
    throw new ApiError(
      `The tool ${toolChoice.name} at toolConfig.toolChoice.tool is not in toolConfig.tools.`,
    );
  }
  if (providerOfModel(model) !== "anthropic") return;
  for (const { tool, path, message, fix } of checkTools("anthropic", tools)) {
    throw new ApiError(`${FROM_MODEL} tools.${tool}.custom.${formatPath(path)}: ${message}. ${fix}`);
  }
}

function checkBlocks({ content }: Message, at: string): void {
  if (content.length === 0) throw new ApiError(`The content field in the Message object at ${at} is empty.`);
  for (const [index, { text, toolResult, reasoningContent }] of content.entries()) {
    const place = `${at}.content.${index}`;
    if (text === "") throw new ApiError(`The text field in the ContentBlock object at ${place} is blank.`);
    if (toolResult?.status === "error" && toolResult.content.length === 0) {
      throw new ApiError(
        `The content field at ${place}.toolResult cannot be empty when status value is error.`,
      );
    }
    const thought = reasoningContent?.reasoningText;
    if (thought?.signature != null && thought.signature !== signatureOf(thought.text)) {
      throw new ApiError(`${FROM_MODEL} ${place}: Invalid \`signature\` in \`thinking\` block`);
    }
  }
}

/** Each call needs its result in the next message, and each result its call. */
function checkResults({ content }: Message, previous: Message | undefined, index: number): void {
  const calls = callIds(previous);
  const results = content.flatMap(({ toolResult }) => toolResult?.toolUseId ?? []);
  if (results.length > calls.length) {
    throw new ApiError(
      `The number of toolResult blocks at messages.${index}.content exceeds the number of ` +
        "toolUse blocks of previous turn.",
    );
  }
  const answered = new Set(results);
  const missing = calls.filter((id) => !answered.has(id));
  if (missing.length > 0) throw unanswered(missing, index);
}

/** The turn that a result continues has to begin with its signed reasoning. */
function checkThinking(messages: Message[], { toolChoice }: Round): void {
  if (toolChoice !== "auto") {
    throw new ApiError(`${FROM_MODEL} Thinking may not be enabled when tool_choice forces tool use.`);
  }
  const first = 1 +
    messages.findLastIndex(({ role, content }) => role === "user" && !content.some((one) => one.toolResult));
  if (callIds(messages[first]).length === 0) return;
  const reasoning = messages[first]!.content[0]!.reasoningContent;
  if (reasoning && (!reasoning.reasoningText || reasoning.reasoningText.signature)) return;
  throw new ApiError(
    `${FROM_MODEL} messages.${first}.content.0.type: Expected \`thinking\` or \`redacted_thinking\`. ` +
      "When `thinking` is enabled, a final `assistant` message must start with a signed thinking block.",
  );
}

function callIds(message: Message | undefined): string[] {
  return message?.content.flatMap(({ toolUse }) => toolUse && !isHosted(toolUse) ? toolUse.toolUseId : []) ??
    [];
}

function unanswered(ids: string[], index: number): ApiError {
  return new ApiError(
    `Expected toolResult blocks at messages.${index}.content for the following Ids: ${ids.join(", ")}`,
  );
}
