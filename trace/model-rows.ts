import { asObject, type JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { statedChatId, statedMessageId } from "../mcp/chat-id.ts";
import type { Exchange, WireRequest } from "../mcp/exchange.ts";
import { mcpRows } from "./mcp-rows.ts";
import { omitUserText } from "./omit-user-text.ts";
import { failureOf, roundMs, type Row, type RowIds, timestamp } from "./row.ts";
import { decodeRound } from "../wires/decode.ts";
import { detectSocketWire, isModelList } from "../wires/detect.ts";
import { pathOf } from "../wires/request-parts.ts";
import type { Reply, Round } from "../wires/round.ts";

const MAX_USER_LENGTH = 200;

/** The rows of an exchange on either wire, not yet redacted. With `omitAllBut`, users' text is left out. */
export function rowsOf(exchange: Exchange, omitAllBut?: RegExp[]): Row[] {
  if (exchange.wire !== "model") return mcpRows(exchange);
  return [
    omitAllBut
      ? { ...modelRow(omitUserText(exchange, omitAllBut)), user_text_omitted: true }
      : modelRow(exchange),
  ];
}

/** A request to TypeSafe's API for structured judgments, which is no round of a chat. */
export function isJudgeRequest({ url }: WireRequest): boolean {
  return pathOf(url).endsWith("/v1/systemone");
}

function modelRow(exchange: Exchange): Row {
  const round = exchange.frames ? undefined : decodeRound(exchange);
  const reply = round?.reply;
  // Clients stop reading at the last event, and hanging up is how they end a socket.
  const ended = exchange.cut === "client_closed" && (reply?.finish !== undefined || exchange.frames);
  const error = ended ? reply?.error?.message : errorOf(exchange, round);
  const debug = idsOf(exchange, reply);
  const row: Row = {
    v: 1,
    at: timestamp(exchange.startedAt),
    event: round?.wire ?? eventOf(exchange),
    outcome: error !== undefined ? "error" : reply && isEmpty(reply) ? "empty" : "success",
    duration_ms: roundMs(exchange.durationMs),
    error,
    ...(round && lookUpFields(round)),
    debug,
    chat_id: debug.chat_id,
    id: undefined,
    wire: "model",
    scope: exchange.scope,
    server: exchange.server,
    cut: ended && !exchange.frames ? undefined : exchange.cut,
    request: exchange.request,
    response: exchange.response,
    frames: exchange.frames,
  };
  const notes: JsonObject = exchange.handled?.[0]?.notes ?? {};
  return Object.assign(row, notes, { debug: { ...debug, ...asObject(notes.debug) } });
}

function eventOf({ request, response, frames }: Exchange): string {
  if (frames) return detectSocketWire(request, frames)?.name ?? "websocket";
  if (isJudgeRequest(request)) return "systemone";
  if ((response?.status ?? 0) >= 400) return "refused";
  return isModelList(request) ? "models" : "http";
}

function errorOf(exchange: Exchange, round: Round | undefined): string | undefined {
  const { failure, response, frames } = exchange;
  if (frames) return failureOf(exchange.cut === "server_closed" ? { ...exchange, cut: undefined } : exchange);
  const error = failure ?? round?.reply?.error?.message ?? failureOf(exchange);
  // Past the limit on what is kept, the end of a stream is not there to see.
  if (error !== undefined || !round || response?.omitted) return error;
  if (!round.reply) return "The response holds no reply.";
  return round.reply.finish ? undefined : "The stream ended before the reply was complete.";
}

function isEmpty({ text, media, calls, hosted, finish }: Reply): boolean {
  return finish !== undefined && finish !== "queued" && !hosted && !text.trim() && !media &&
    calls.length === 0;
}

function lookUpFields({ model, stream, tools, messages, reply }: Round): Partial<Row> {
  const user = messages.findLast(({ role }) => role === "user");
  const inbound = messages.flatMap(({ calls, callId }) => [...calls.map(({ id }) => id), callId]);
  return {
    model: model && clip(model, 200),
    stream,
    tool_names: tools.map(({ name }) => name),
    user: user && clipAtWord(user.text),
    called: reply?.calls.map(({ name }) => name) ?? [],
    call_ids: reply?.calls.flatMap(({ id }) => id ?? []) ?? [],
    inbound_call_ids: [...new Set(inbound)].filter((id) => id !== undefined),
  };
}

/** A credential cut in two would no longer be known by its shape. */
function clipAtWord(text: string): string {
  if (text.length <= MAX_USER_LENGTH) return text;
  return clip(text, MAX_USER_LENGTH).replace(/[\x21-\x7e]+…$/, "…");
}

function idsOf({ request, sessionId }: Exchange, reply: Reply | undefined): RowIds {
  const headers = request.headers ?? {};
  const chat = statedChatId({}, headers);
  return {
    chat_id: chat?.id,
    chat_id_source: chat?.source,
    session_id: sessionId,
    message_id: statedMessageId(headers),
    completion_id: reply?.id,
    traceparent: headers.traceparent,
  };
}
