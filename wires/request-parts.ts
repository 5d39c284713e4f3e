import { withDigits } from "../base/exact-json.ts";
import { asArray, asObject, asString, isObject, type JsonObject, spelled } from "../base/json.ts";
import type { Message, OfferedTool, Round, ToolCall } from "./round.ts";

const ROLES = new Map<unknown, Message["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["assistant", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);
const MEDIA_PART = /image|audio|video|file|document/;

/** `content` is a string or a list of parts, in any provider's spelling. */
export function messageOf(role: unknown, content: unknown): Message {
  return { role: ROLES.get(role) ?? "user", ...contentOf(content), calls: [] };
}

export function contentOf(content: unknown): Pick<Message, "text" | "parts" | "media"> {
  if (typeof content === "string") return { text: content, media: 0 };
  const texts: string[] = [];
  let media = 0;
  for (const part of Array.isArray(content) ? content : [content]) {
    const { type, text, transcript, refusal } = asObject(part);
    const words = asString(part) ?? asString(text) ?? asString(transcript) ?? asString(refusal);
    if (words) texts.push(words);
    if (MEDIA_PART.test(asString(type) ?? "")) media++;
  }
  return { text: texts.join("\n"), ...texts.length > 1 && { parts: texts }, media };
}

/** A result that was sent as bare JSON, against the wire's rules, still counts as sent. */
export function toolMessage(content: unknown, callId: unknown, toolName?: unknown): Message {
  const message = messageOf("tool", content);
  const isParts = Array.isArray(content) && content.every((part) => asString(asObject(part).type));
  if (!isParts && !message.text && !message.media) message.text = jsonText(content);
  return { ...message, callId: asString(callId), toolName: asString(toolName) };
}

export function callOf(id: unknown, name: unknown, input: unknown): ToolCall {
  return {
    id: asString(id) || undefined,
    name: asString(name) ?? "",
    arguments: jsonText(withDigits(input)),
  };
}

/** A custom tool takes free text. It is given as `{"input": …}`, so that it does not read as broken JSON. */
export function customCallOf(id: unknown, { name, input }: JsonObject): ToolCall {
  return callOf(id, name, { input: asString(input) ?? "" });
}

/** Text as it is, nothing as no text, and any other value as JSON. */
export function jsonText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return spelled(value);
}

export function toolOf({ name, description, parameters, input_schema }: JsonObject): OfferedTool {
  const schema = parameters ?? input_schema;
  return {
    name: asString(name) ?? "",
    description: asString(description),
    parameters: isObject(schema) ? schema : undefined,
  };
}

/** Reads both the nested form of Chat Completions and the flat form of Responses, as gateways mix them. */
export function functionTools(tools: unknown): OfferedTool[] {
  return asArray(tools).filter(isObject).flatMap((tool) => {
    if (tool.type !== "namespace") return functionTool(tool);
    const namespace = asString(tool.name) ?? "";
    return asArray(tool.tools).filter(isObject).flatMap(functionTool).map((held) => ({ ...held, namespace }));
  });
}

function functionTool(tool: JsonObject): OfferedTool[] {
  const isFunction = tool.type === "function" || tool.type === "custom" || tool.type === undefined;
  if (!isFunction) return [];
  return [{
    ...toolOf(asObject(tool.function ?? tool.custom ?? tool)),
    ...tool.defer_loading === true && { deferred: true },
    ...tool.type === "custom" && { freeform: true },
  }];
}

export function toolChoiceOf(choice: unknown): Round["toolChoice"] {
  const { type, mode, allowed_tools, function: nested, custom, name } = asObject(choice);
  const named = asString(asObject(nested ?? custom).name ?? name);
  if (named !== undefined && type !== "mcp") return { name: named };
  const word = asString(choice) ?? mode ?? asObject(allowed_tools).mode ?? type;
  if (word === "required" || word === "any") return "required";
  return word === "none" ? "none" : "auto";
}

export function demandsJson(format: unknown): boolean {
  return asString(asObject(format).type)?.startsWith("json") ?? false;
}

/** Chat Completions nests the schema of a format, and Responses does not. */
export function answerSchemaOf(format: unknown): Pick<Round, "answerSchema"> {
  const { schema } = asObject(asObject(format).json_schema ?? format);
  return isObject(schema) ? { answerSchema: schema } : {};
}

/** The system prompt of a wire that keeps it apart from the history. */
export function systemMessages(prompt: unknown): Message[] {
  const message = messageOf("system", prompt);
  return message.text ? [message] : [];
}

/** The path of a URL, without its query and a final slash. */
export function pathOf(url: string | undefined): string {
  return (asString(url) ?? "").split(/[?#]/, 1)[0]!.replace(/\/$/, "");
}

export function hasAny(body: JsonObject, ...keys: string[]): boolean {
  return keys.some((key) => body[key] !== undefined);
}

export function hasMessages({ messages, model }: JsonObject): boolean {
  return Array.isArray(messages) && (model !== undefined || messages.some((sent) => asObject(sent).role));
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}
