import { asString, isObject, type JsonObject } from "../../../base/json.ts";
import { CODE } from "../../../mcp/jsonrpc.ts";
import { REDACTED } from "../../../trace/redact.ts";
import { literal } from "../match.ts";

/** Well inside what a rule's regex may be. */
const MAX_REGEX_LENGTH = 1500;

export function argumentsPattern(args: JsonObject): JsonObject {
  return mapStrings(literal(args), openRedactions) as JsonObject;
}

/** A secret matches anything. The text around it, as in a URL with a key, still has to be the same. */
function openRedactions(text: string): unknown {
  if (!text.includes(REDACTED)) return text;
  if (text === REDACTED) return { $exists: true };
  const parts = text.split(REDACTED);
  const escaped = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const $regex = `^${escaped.join(String.raw`[\s\S]*`)}$`;
  if ($regex.length <= MAX_REGEX_LENGTH) return { $regex };
  // Too long for a regex. "Not one of these is missing" is how a pattern asks for every part.
  return { $not: { $in: parts.filter(Boolean).map((part) => ({ $not: { $contains: part } })) } };
}

/** Unlike `result`, `rpcError` is a template, so its braces are escaped. */
export function rpcErrorOf({ code, message, data }: JsonObject): unknown {
  const error = {
    code: Number.isSafeInteger(code) ? code : CODE.internal,
    message: asString(message) ?? "",
    ...data !== undefined && { data },
  };
  return mapStrings(error, (text) => text.replace(/\{\{[^{}]*\}\}/g, "\\$&"));
}

export function mapStrings(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}
