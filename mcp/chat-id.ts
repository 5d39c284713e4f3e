import type { JsonObject } from "../base/json.ts";

export interface ChatId {
  id: string;
  source: "meta" | "header" | "session" | "minted";
}

const CHAT_HEADERS = [
  "x-chat-id",
  "x-lab-chat-id",
  "x-conversation-id",
  "x-owui-chat-id",
  "x-openwebui-chat-id",
];
const MESSAGE_HEADERS = ["x-openwebui-message-id", "x-message-id"];

/** The chat that the caller itself named: in `_meta`, else in a header. */
export function statedChatId(meta: JsonObject, headers: Record<string, string>): ChatId | undefined {
  const stated = typeof meta.chat_id === "number" ? String(meta.chat_id) : meta.chat_id;
  if (typeof stated === "string" && stated.trim()) return { id: stated, source: "meta" };
  const id = firstHeader(headers, CHAT_HEADERS);
  return id === undefined ? undefined : { id, source: "header" };
}

export function statedMessageId(headers: Record<string, string>): string | undefined {
  return firstHeader(headers, MESSAGE_HEADERS);
}

/** A `{{PLACEHOLDER}}` that the client failed to fill in names no chat. */
function firstHeader(headers: Record<string, string>, names: string[]): string | undefined {
  for (const name of names) {
    const value = headers[name]?.trim();
    if (value && !value.startsWith("{{")) return value;
  }
}
