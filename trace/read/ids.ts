import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { percentDecoded } from "../../base/text.ts";
import type { Row } from "../row.ts";
import type { KindName } from "./id-kinds.ts";

export interface Id {
  kind: KindName;
  value: string;
  /**
   * - `issued`: this row made it, so a second such row shows that it is reused.
   * - `sent`: this row ran the call.
   * - `named`: this row refers to it.
   * - `session`: it belongs to the connection, which several chats may share.
   * - `local`: it can be searched for, and means nothing in another row.
   */
  role: "issued" | "sent" | "named" | "session" | "local";
}

/** By a field's or parameter's name, in lower case and without separators. */
const NAMED_KINDS = new Map<string, KindName>([
  ["chatid", "conversation_id"],
  ["labchatid", "conversation_id"],
  ["conversationid", "conversation_id"],
  ["messageid", "ui_message_id"],
  ["parentmessageid", "parent_message_id"],
  ["shareid", "share_id"],
  ["traceid", "trace_id"],
  ["labtraceid", "trace_id"],
  ["callid", "call_id"],
  ["toolcallid", "call_id"],
  ["completionid", "completion_id"],
  ["responseid", "response_id"],
]);
const PLACEHOLDER = /^(?:[\s0-]*|new|none|null|undefined|login|register|auth|c|s|\{\{.*|\[REDACTED\])$/i;
const TRACEPARENT = /^\s*[\da-f]{2}-([\da-f]{32})-[\da-f]{16}-[\da-f]{2}/i;
const PREVIOUS_RESPONSE = /"previous_response_id"\s*:\s*"([^"\\]{1,200})"/;
const FRAME_CALL = /"call_id"\s*:\s*"([^"\\]{1,200})"/g;
/** A shorter id may be a counter, or the same by chance. */
export const MIN_RANDOM_LENGTH = 16;
const MIN_MESSAGE_ID_LENGTH = 4;

/** The ids that are a row's own. Arguments and results are left out: they may name any chat. */
export function idsOf(row: Row): Id[] {
  const debug = row.debug ?? {};
  const ids: Id[] = [];
  function add(kind: KindName, value: string | undefined, role: Id["role"] = "named"): void {
    if (value === undefined || (role !== "local" && PLACEHOLDER.test(value))) return;
    if (kind.endsWith("message_id") && value.length < MIN_MESSAGE_ID_LENGTH) role = "local";
    if (kind === "conversation_id" && value.startsWith("chat_")) kind = "lab_chat_id";
    // A pending row is the same exchange as the row that ends it.
    if (row.event === "pending" && (role === "issued" || role === "sent")) role = "named";
    ids.push({ kind, value, role });
  }
  add("conversation_id", row.chat_id, statedChatOf(row) === undefined ? "session" : "named");
  add("mcp_session_id", debug.session_id, "session");
  add("call_id", debug.call_id, debug.call_id_source === "minted" ? "local" : "sent");
  for (const value of new Set(row.call_ids)) add("call_id", value, "issued");
  for (const value of row.inbound_call_ids ?? []) add("call_id", value);
  add(
    debug.completion_id?.startsWith("resp_") ? "response_id" : "completion_id",
    debug.completion_id,
    "issued",
  );
  if (row.event === "responses") add("response_id", PREVIOUS_RESPONSE.exec(row.request?.body ?? "")?.[1]);
  for (const value of callIdsIn(row.frames)) add("call_id", value);
  add("ui_message_id", debug.message_id);
  add("trace_id", debug.trace_id && (traceIdIn(debug.trace_id) ?? debug.trace_id));
  add("trace_id", traceIdIn(debug.traceparent ?? row.request?.headers?.traceparent ?? ""));
  add("mcp_request_id", debug.request_id, "local");
  add("row_id", row.id, "local");
  if (row.meta) { for (const [kind, value] of idsInMeta(row, row.meta)) add(kind, value); }
  return ids;
}

/** The chat that the client named, as against one that the lab took from the session. */
export function statedChatOf({ chat_id, debug }: Row): string | undefined {
  const derived = debug?.chat_id_source === "session" || debug?.chat_id_source === "minted";
  return derived || PLACEHOLDER.test(chat_id ?? "") ? undefined : chat_id;
}

/** What to search for, given an id, a traceparent or a chat page's URL. */
export function termsOf(text: string): string[] {
  if (!/^(?:https?:\/\/|\/)|\/c\//i.test(text)) return [traceIdIn(text) ?? text];
  return idsInUrl(text).map(([, value]) => value).filter((value) => !PLACEHOLDER.test(value));
}

/** A socket's row has no fields for its calls. Short ids are left out, since nothing would show that one is reused. */
function callIdsIn(frames: Row["frames"] = []): Set<string> {
  const ids = frames.flatMap(({ text = "" }) => Array.from(text.matchAll(FRAME_CALL), (match) => match[1]!));
  return new Set(ids.filter((id) => id.length >= MIN_RANDOM_LENGTH));
}

/** An observation also embeds the ids of whole logs, so only its single values and its page count. */
function* idsInMeta(row: Row, meta: JsonObject): Generator<[KindName, string]> {
  const observed = row.event === "observation";
  for (const fields of observed ? [meta, asObject(meta.observation)] : [meta]) {
    for (const [name, value] of Object.entries(fields)) {
      if (typeof value !== "string") continue;
      const kind = kindNamed(name);
      if (kind) yield [kind, value];
      else if (observed && /url$/i.test(name)) yield* idsInUrl(value);
    }
  }
}

function idsInUrl(text: string): [KindName, string][] {
  const url = URL.parse(/^(?:https?:\/\/|\/)/i.test(text) ? text : `//${text}`, "http://localhost");
  if (!url) return [];
  const path = url.pathname + url.hash.replace(/^#\/?/, "/");
  const [, chat, message] = /.*\/c\/([^/?]+)(?:\/([^/?]+))?/.exec(path) ?? [];
  const share = /.*\/(?:s|share)\/([^/?]+)/.exec(path)?.[1];
  const found: [KindName | undefined, string | undefined][] = [
    ["conversation_id", chat && percentDecoded(chat)],
    ["ui_message_id", message && percentDecoded(message)],
    ["share_id", share && percentDecoded(share)],
  ];
  for (const [name, value] of url.searchParams) found.push([kindNamed(name), value]);
  return found.filter((pair): pair is [KindName, string] => Boolean(pair[0] && pair[1]));
}

function kindNamed(name: string): KindName | undefined {
  return NAMED_KINDS.get(name.toLowerCase().replace(/[-_]/g, ""));
}

function traceIdIn(traceparent: string): string | undefined {
  return TRACEPARENT.exec(traceparent)?.[1]?.toLowerCase();
}

/** Whether the id stands as a whole word in any text of the value. */
export function mentions(value: unknown, id: string): boolean {
  if (Array.isArray(value)) return value.some((item) => mentions(item, id));
  if (isObject(value)) return mentions(Object.values(value), id);
  if (typeof value !== "string") return false;
  for (let at = value.indexOf(id); at !== -1; at = value.indexOf(id, at + 1)) {
    // In a raw body the letter before may be the tail of an escape such as \n.
    const joinedBefore = /(?<!\\)[\w-]$/.test(value.slice(Math.max(0, at - 2), at));
    if (!joinedBefore && !/[\w-]/.test(value.charAt(at + id.length))) return true;
  }
  return false;
}
