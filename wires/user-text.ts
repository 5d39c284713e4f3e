// For the APIs that mark the user's messages by `role`. Gateways mix their fields, so all are looked at on each.
import { asObject, asString, isObject, type JsonObject } from "../base/json.ts";
import type { TextChange } from "./wire.ts";

/** Members that give a message its shape and hold none of its words. */
const SHAPE_KEYS = new Set(
  ["role", "type", "object", "status", "id", "item_id", "event_id", "detail", "format", "media_type", "ttl"],
);
const OTHER_ROLES = new Set<unknown>(["system", "developer", "assistant", "tool", "function"]);

export function mapUserMessages(body: JsonObject, change: TextChange): JsonObject {
  return mapMembers(body, (key, member) => {
    if (key === "messages" || key === "input") {
      return Array.isArray(member)
        ? member.map((item) => mapMessage(item, change))
        : mapWords(member, change);
    }
    if (key === "item") return mapMessage(member, change);
    if (key === "prompt" || key === "prediction") return mapWords(member, change);
    return key === "response" && isObject(member) ? mapUserMessages(member, change) : member;
  });
}

/** Changes every text in a value that is the user's as a whole. */
export function mapWords(value: unknown, change: TextChange): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapWords(item, change));
  // Anthropic's results travel in a user message.
  if (!isObject(value) || value.type === "tool_result") return value;
  return mapMembers(value, (key, member) => {
    // Log probabilities spell a transcript out in bytes.
    if (key === "logprobs") return null;
    return SHAPE_KEYS.has(key) && typeof member === "string" ? member : mapWords(member, change);
  });
}

/** What is not plainly someone else's counts as the user's. */
function mapMessage(item: unknown, change: TextChange): unknown {
  const { role, type } = asObject(item);
  const isOthers = role === undefined
    ? /call|reasoning|reference|mcp_|tool_search/.test(asString(type) ?? "")
    : OTHER_ROLES.has(role);
  return isOthers ? item : mapWords(item, change);
}

function mapMembers(object: JsonObject, change: (key: string, member: unknown) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, member]) => [key, change(key, member)]));
}
