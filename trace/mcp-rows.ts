import { mintId } from "../base/ids.ts";
import { asObject, asString, isObject, type JsonObject } from "../base/json.ts";
import { statedChatId, statedMessageId } from "../mcp/chat-id.ts";
import type { Exchange, Handled } from "../mcp/exchange.ts";
import type { RpcReply } from "../mcp/jsonrpc.ts";
import { hasOutcome } from "../mcp/jsonrpc.ts";
import { isEmptyPayload, messagesIn, parseMessage, payloadOf, resultText } from "./mcp-messages.ts";
import { withDigits } from "../base/exact-json.ts";
import { failureOf, roundMs, type Row, type RowIds, timestamp } from "./row.ts";

const MAX_BATCH_ROWS = 100;

/** The row of an MCP exchange. A batch gets one for each of its messages, so that no call is hidden in it. */
export function mcpRows(exchange: Exchange): Row[] {
  const { handled = [], request, response } = exchange;
  const batch = /^\s*\[/.test(request.body ?? "");
  if (handled.length === 1 && !batch) return [rowOf(exchange, handled[0]!)];

  const body = parseMessage(request.body);
  const replies = messagesIn(response?.body).filter((message) => message.method === undefined);
  const read = (message: JsonObject): Handled =>
    handled.find((known) => known.request.id === message.id) ?? {
      request: message,
      reply: (replies.find((reply) => reply.id === message.id) ??
        replies.find((reply) => reply.error && (reply.id === null || response?.status !== 200))) as
          | RpcReply
          | undefined,
    };
  if (!Array.isArray(body) || body.length === 0 || body.length > MAX_BATCH_ROWS) {
    return [rowOf(exchange, read(asObject(body)))];
  }
  return body.map((message, index) => {
    const part = read(asObject(message));
    const own: Exchange = {
      ...exchange,
      request: { ...request, body: JSON.stringify(withDigits(message)) },
      // A reply that a fault cut short cannot be told apart from the others.
      response: part.notes?.fault && !part.reply ? response : response &&
        { status: response.status, headers: response.headers, body: JSON.stringify(withDigits(part.reply)) },
    };
    return { ...rowOf(own, part), batch: { index, size: body.length } };
  });
}

function rowOf(exchange: Exchange, handled: Handled): Row {
  const { request: message, reply } = handled;
  const params = asObject(message.params);
  const meta = asObject(params._meta);
  const isCall = message.method === "tools/call";
  const error = errorOf(exchange, handled);
  const result = isCall && error === undefined && isObject(reply?.result)
    ? payloadOf(reply.result)
    : undefined;
  const debug = idsOf(exchange, handled, meta);
  if (isCall) {
    const stated = asString(meta.call_id) || asString(meta.callId);
    debug.call_id = stated || mintId("call_");
    debug.call_id_source = stated ? "meta" : "minted";
    debug.result_n = Array.isArray(result) ? result.length : undefined;
  }
  const row: Row = {
    v: 1,
    at: timestamp(exchange.startedAt),
    event: eventOf(exchange, handled),
    tool: isCall ? asString(params.name) : undefined,
    arguments: isCall ? params.arguments ?? {} : undefined,
    outcome: error !== undefined ? "error" : isEmptyPayload(result) ? "empty" : "success",
    duration_ms: roundMs(exchange.durationMs),
    meta: isCall ? callerMeta(meta) : undefined,
    // A number has its digits only while it is inside the reply.
    result: typeof result === "number" ? payloadOf(withDigits(reply!.result!)) : result,
    error,
    debug,
    chat_id: debug.chat_id,
    id: undefined,
    wire: "mcp",
    scope: exchange.scope,
    server: exchange.server,
    cut: exchange.cut,
    request: exchange.request,
    response: exchange.response,
  };
  if (exchange.stderr) row.stderr = exchange.stderr;
  if (exchange.rewritten) row.rewritten = exchange.rewritten;
  if (exchange.unflushed) row.unflushed = true;
  return Object.assign(row, handled.notes);
}

/** The JSON-RPC method. What has none is named for what it is. */
function eventOf({ request, response }: Exchange, { request: message }: Handled): string {
  if (typeof message.method === "string") return message.method.slice(0, 200);
  if (hasOutcome(message)) return "response";
  if (request.method === undefined || (response?.status ?? 0) >= 400) return "refused";
  return request.method === "DELETE" ? "session/end" : request.method === "GET" ? "stream" : "http";
}

function errorOf(exchange: Exchange, { request: message, reply }: Handled): string | undefined {
  // OAuth's errors are a string.
  if (typeof reply?.error === "string") {
    return [reply.error, asString(asObject(reply).error_description)].filter(Boolean).join(": ") ||
      "unknown error";
  }
  if (reply?.error) return asString(asObject(reply.error).message) || "unknown error";
  if (isObject(reply?.result)) {
    const { isError, content = [] } = reply.result;
    if (isError === true) return resultText(reply.result) || "unknown error";
    const isBroken = message.method === "tools/call" && content !== null && !Array.isArray(content);
    return isBroken ? "The content of the result is not a list." : undefined;
  }
  // Hanging up is how a client ends a stream that has no reply to wait for.
  const awaited = message.id !== undefined && message.method !== undefined &&
    message.method !== "subscriptions/listen";
  // An approved login ends in a redirect.
  if (!awaited && /[?&]code=/.test(exchange.response?.headers?.location ?? "")) return undefined;
  if (!awaited) return failureOf({ ...exchange, cut: undefined });
  return failureOf(exchange) ?? "The response holds no reply to this request.";
}

function idsOf({ request, response, sessionId }: Exchange, handled: Handled, meta: JsonObject): RowIds {
  const headers = request.headers ?? {};
  const chat = handled.chat ?? statedChatId(meta, headers);
  const { id } = handled.request;
  return {
    chat_id: chat?.id,
    chat_id_source: chat?.source,
    session_id: response?.headers?.["mcp-session-id"] ?? headers["mcp-session-id"] ?? sessionId,
    message_id: statedMessageId(headers),
    call_id: undefined,
    call_id_source: undefined,
    trace_id: asString(meta.trace_id),
    traceparent: asString(meta.traceparent) ?? headers.traceparent,
    source: asString(meta.source),
    request_id: typeof id === "string" || typeof id === "number" ? String(id) : undefined,
    result_n: undefined,
  };
}

/** The caller's own `_meta`. The protocol's keys and null members are left to the raw body. */
function callerMeta(meta: JsonObject): JsonObject | undefined {
  const keys = Object.keys(meta).filter((key) =>
    key !== "progressToken" && meta[key] !== null && !key.startsWith("io.modelcontextprotocol/")
  );
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, meta[key]])) : undefined;
}
