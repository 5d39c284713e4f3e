import { asObject, type JsonObject, spelled } from "../../base/json.ts";
import { isReply } from "../../mcp/jsonrpc.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import type { Row } from "../../trace/row.ts";
import type { Finding, Place } from "../finding.ts";

/** A row in its place in time. */
export interface TimedRow {
  row: Row;
  place: Place;
  /** Milliseconds since the epoch. NaN where the source gives no time. */
  start: number;
  end: number;
  /** The chat that the client itself named. */
  chat?: string;
  /** The row's event, or the one that a pending row awaits. */
  event: string;
  pending: boolean;
  /** It has no URL, as on stdio, and so could name no scope. */
  anyScope?: boolean;
  /** The refusal of its credentials, as the login around it explains that. */
  refusal?: Finding;
}

/** What clients send before a chat has an id. */
const NO_CHAT = /^(?:new|null|none|undefined|local|[0-]+)$/i;
/** How far the clocks of two captures, and a row's end and its last byte, may differ. */
export const SLACK_MS = 250;

export function timedRowOf({ row, source, position }: TraceEntry): TimedRow {
  const start = Date.parse(row.at) + (Number(row.at.slice(23, 26)) || 0) / 1000;
  const stated = row.debug?.chat_id_source !== "minted" && row.debug?.chat_id_source !== "session";
  const pending = row.event === "pending";
  return {
    row,
    place: { source, position },
    start,
    end: start + (row.duration_ms ?? 0),
    chat: stated && !NO_CHAT.test(row.chat_id ?? "") ? row.chat_id : undefined,
    event: pending ? row.awaiting ?? "" : row.event,
    pending,
    anyScope: row.wire === "mcp" && row.scope === undefined && row.request?.url === undefined,
  };
}

export function secondsOf({ start, end }: Pick<TimedRow, "start" | "end">): string {
  return `${Number(((end - start) / 1000).toPrecision(3))} s`;
}

export type Owned = { chat?: string; anyScope?: boolean; row: Pick<Row, "scope"> };

/** False where ids show that two steps belong to different chats. */
export function mayMeet(a: Owned, b: Owned): boolean {
  // Rows come in many shapes and are slow to look into, so they are asked last.
  return (a.chat === undefined || b.chat === undefined || a.chat === b.chat) &&
    (a.anyScope || b.anyScope || a.row.scope === b.row.scope);
}

/** Names an MCP server, whatever the query or the final slash. */
export function serverOf(row: Row): string {
  return row.server ?? serverAt(row.request?.url) ?? "stdio";
}

export function serverAt(url: string | undefined): string | undefined {
  return url?.replace(/[?#].*/s, "").replace(/\/(?:(?:sse|messages?)\/?)?$/, "");
}

/** Several readers ask for the parameters of one row in turn. */
let lastParams: { body?: string; params: JsonObject } = { params: {} };

export function paramsOf({ row }: TimedRow): JsonObject {
  const body = row.request?.body;
  if (body !== lastParams.body) lastParams = { body, params: asObject(messagesIn(body)[0]?.params) };
  return lastParams.params;
}

/** The JSON-RPC reply within an exchange's own response. */
export function replyOf({ row }: TimedRow): JsonObject | undefined {
  return messagesIn(row.response?.body).findLast((message) =>
    isReply(message) &&
    (spelled(message.id) === row.debug?.request_id || "error" in message)
  );
}

/** The capture kept no body, so nothing can be said of what came back. */
export function lacksBody({ row }: TimedRow): boolean {
  return row.request === undefined ||
    (row.response?.omitted !== undefined && (row.response.status ?? 200) < 300);
}

/** How long the client waited for a reply that it never got. NaN where it was still waiting. */
export function waitedFor({ row, pending, start, end }: TimedRow): number | undefined {
  if (pending) return NaN;
  return row.cut === "client_closed" || row.cut === "cancelled" ? end - start : undefined;
}
