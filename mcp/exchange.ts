import type { JsonObject } from "../base/json.ts";
import type { ChatId } from "./chat-id.ts";
import type { RpcReply } from "./jsonrpc.ts";

/** One request and what came back, as it was on the wire. Each becomes a trace row. */
export interface Exchange {
  wire: "mcp" | "model";
  /** Milliseconds since the epoch. */
  startedAt: number;
  durationMs?: number;
  scope?: string;
  /** The name of the upstream, where there are several. */
  server?: string;
  request: WireRequest;
  response?: WireResponse;
  /** Why the exchange did not run to its end. */
  cut?: "client_closed" | "cancelled" | "server_closed" | "unreachable";
  /** What went wrong where the wire does not say. */
  failure?: string;
  /** The last lines of a stdio server that has exited. */
  stderr?: string;
  /** A stdio server's reply came only as it ended, after the client had given up. */
  unflushed?: boolean;
  /** Stands in for the session header on stdio and on a WebSocket. */
  sessionId?: string;
  /** A stretch of a WebSocket's messages. A socket that lives long is reported as several exchanges. */
  frames?: Frame[];
  /** What the tap changed in a step of a login. */
  rewritten?: Rewrite[];
  /** What the lab's own MCP server, or the tap, knows about each request. Without it, the bodies are parsed. */
  handled?: Handled[];
}

/** Method, URL, status and headers are absent on stdio, where a body is one JSON message a line. */
export interface WireRequest {
  method?: string;
  url?: string;
  headers?: Record<string, string>;
  body?: string;
  omitted?: number;
}

export interface WireResponse {
  status?: number;
  headers?: Record<string, string>;
  body?: string;
  /** The bytes of a binary event stream, which `body` spells out. Absent once anything was taken out of `body`. */
  base64?: string;
  /** For a stream: when each chunk came, in ms from the start, and its length in UTF-16 units. */
  chunks?: [ms: number, length: number][];
  /** How many UTF-16 units past the limit were left out of the body. */
  omitted?: number;
}

export interface Rewrite {
  field: string;
  from: string;
  to: string;
}

export interface Frame {
  /** From the start of the exchange. */
  ms: number;
  from: "client" | "server";
  /** Absent for a binary message. */
  text?: string;
}

export interface Handled {
  request: { id?: unknown; method?: unknown; params?: unknown };
  reply?: RpcReply;
  chat?: ChatId;
  /** Fields for the row: whether the arguments were valid as sent, the rule that answered, the planted fault. */
  notes?: JsonObject;
}

/** Where exchanges are reported. */
export interface Watcher {
  /** The exchange was not over at once. It may be a hang. */
  lingering(exchange: Exchange): void;
  /** Awaited before the last byte is sent, so that an answered call is already on record. */
  finished(exchange: Exchange): void | Promise<void>;
}

/** Finer than `Date.now()`, so that exchanges within one millisecond keep their order. */
export function preciseNow(): number {
  const fine = performance.now() + clockOffset;
  const wall = Date.now();
  // The monotonic clock stops while a machine sleeps.
  if (Math.abs(fine - wall) < 50) return fine;
  clockOffset += wall - fine;
  return wall;
}
let clockOffset = performance.timeOrigin;

const MAX_STREAM_KEPT = 16 * 2 ** 20;
const MAX_CHUNKS_KEPT = 20_000;

/** Adds a chunk to the evidence, within limits, so that an endless stream holds no endless memory. */
export function keepChunk(exchange: Exchange, text: string, at = preciseNow()): void {
  const response = exchange.response ??= {};
  const room = response.omitted ? 0 : MAX_STREAM_KEPT - (response.body?.length ?? 0);
  if (text.length > room) response.omitted = (response.omitted ?? 0) + text.length - room;
  if (room <= 0) return;
  const kept = text.slice(0, room);
  response.body = (response.body ?? "") + kept;
  const chunks = response.chunks ??= [];
  if (chunks.length < MAX_CHUNKS_KEPT) {
    chunks.push([Math.round(at - exchange.startedAt), kept.length]);
  }
}

export function headerRecord(headers: Headers): Record<string, string> {
  const record: Record<string, string> = {};
  headers.forEach((value, name) =>
    record[name] = name === "set-cookie" && record[name] ? `${record[name]}, ${value}` : value
  );
  return record;
}
