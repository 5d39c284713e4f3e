import { LRUCache } from "lru-cache";
import { asArray, asObject, asString } from "../../base/json.ts";
import { decodeFetched, decodeRound } from "../../wires/decode.ts";
import { detectSocketWire } from "../../wires/detect.ts";
import { emptyReply } from "../../wires/reply-parts.ts";
import { messageOf } from "../../wires/request-parts.ts";
import type { Round, SocketRound, ToolCall } from "../../wires/round.ts";
import type { SocketDecoder, SocketWire } from "../../wires/wire.ts";
import { DEFAULT_WIRE, socketWireNamed } from "../../wires/wires.ts";
import { replyLimitOf } from "./lab-limits.ts";
import { withDistinctNames } from "./offered.ts";
import { lacksBody, type TimedRow } from "./timed-row.ts";
import { unreadRequestOf } from "./unread.ts";
import { withPlainHistory } from "./history.ts";

/** One request to the model, with its reply. */
export interface ModelExchange extends TimedRow {
  round: Round & Partial<Omit<SocketRound, keyof Round>>;
  /** Names the WebSocket that it was on. */
  socket?: string;
  /** The capture does not hold the text of the reply. */
  blind: boolean;
  /** Names the request, where no decoder reads its API. Its round is then empty. */
  unread?: string;
  /** Its reply was made in the background, and no fetch of the end was captured. */
  queued?: true;
  /** It is unread because the trace has only its start. */
  arriving?: true;
}

interface Socket {
  decoder: SocketDecoder;
  last: TimedRow;
}

/** Reads the model's rounds out of rows. A socket spans many rows, and a row of it many rounds. */
export class ExchangeReader {
  readonly #sockets = new LRUCache<string, Socket>({ max: 1000 });
  /** Requests whose reply is still to be fetched, by its id. */
  readonly #queued = new LRUCache<string, ModelExchange>({ max: 1000 });

  read(timed: TimedRow): ModelExchange[] {
    // This is how a server tells a client to use HTTP in place of a WebSocket, and the turn follows there.
    if (timed.row.response?.status === 426 && timed.row.request?.headers?.upgrade) return [];
    const exchanges = this.#read(timed);
    for (const exchange of exchanges) exchange.round = withPlainHistory(withDistinctNames(exchange.round));
    return exchanges;
  }

  #read(timed: TimedRow): ModelExchange[] {
    const { row } = timed;
    if (row.frames) {
      const wire = socketWireNamed(row.event);
      return wire ? this.#readFrames(timed, wire) : unread(timed);
    }
    const round = row.request ? decodeRound(row) ?? refusedSocket(timed) : fromSummary(timed);
    if (!round) return [...this.#readFetched(timed), ...unread(timed)];
    if (timed.pending) round.reply = undefined;
    // Half a document reads as an error.
    else if (round.reply?.error && replyLimitOf(timed)) round.reply.error = undefined;
    const exchange = { ...timed, round, blind: lacksBody(timed) };
    if (round.reply?.finish !== "queued") return [exchange];
    if (!round.reply.id || this.#queued.has(round.reply.id)) return [unfinished(exchange)];
    this.#queued.set(round.reply.id, exchange);
    return [];
  }

  /** What the sockets and queued replies that have been silent since a time left unanswered. */
  drain(since: number): ModelExchange[] {
    const unfetched = [...this.#queued.entries()].reverse().filter(([, { end }]) => !(end > since));
    for (const [id] of unfetched) this.#queued.delete(id);
    return [...this.#sockets.entries()].filter(([, { last }]) => !(last.end > since))
      .flatMap(([name, { decoder, last }]) => decoder.end().map((round) => exchangeOf(round, last, name)))
      .concat(unfetched.map(([, exchange]) => unfinished(exchange)));
  }

  #readFetched({ row, end }: TimedRow): ModelExchange[] {
    const reply = decodeFetched(row);
    const queued = reply?.id && this.#queued.get(reply.id);
    if (!queued) return [];
    queued.end = end;
    if (reply.finish === "queued" || (!reply.finish && !reply.error)) return [];
    this.#queued.delete(reply.id!);
    return [{ ...queued, round: { ...queued.round, reply } }];
  }

  #readFrames(timed: TimedRow, wire: SocketWire): ModelExchange[] {
    const { row, place } = timed;
    const name = row.debug?.session_id ?? `${place.source}:${place.position}`;
    const decoder = this.#sockets.get(name)?.decoder ?? wire.decoder(row.request?.url);
    const frames = row.frames!;
    this.#sockets.set(name, { decoder, last: { ...timed, end: timed.start + (frames.at(-1)?.ms ?? 0) } });
    return frames.flatMap((frame) => decoder.feed(frame, timed.start + frame.ms))
      .map((round) => exchangeOf(round, timed, name));
  }
}

function unread(timed: TimedRow): ModelExchange[] {
  const request = unreadRequestOf(timed);
  return request ? [{ ...timed, round: bareRound(), blind: true, unread: request }] : [];
}

function unfinished(exchange: ModelExchange): ModelExchange {
  return {
    ...exchange,
    round: { ...withDistinctNames(exchange.round), reply: undefined },
    blind: true,
    queued: true,
  };
}

function exchangeOf(round: SocketRound, timed: TimedRow, socket: string): ModelExchange {
  return {
    ...timed,
    start: round.startedAt,
    end: round.endedAt,
    pending: false,
    round,
    socket,
    blind: false,
  };
}

function refusedSocket({ row }: TimedRow): Round | undefined {
  const wire = row.outcome === "error" && detectSocketWire(row.request);
  if (!wire) return;
  const error = { status: row.response?.status, message: row.error ?? "" };
  return { ...bareRound(), wire: wire.name, reply: { ...emptyReply(), error } };
}

/** The Python lab's model log has names and ids, and no text. */
function fromSummary({ row }: TimedRow): Round | undefined {
  if (row.event !== DEFAULT_WIRE.name || !row.tool_names) return;
  const { wire_messages: history, wire_assistant: said } = asObject(row);
  const messages = asArray(history).map(asObject).map((message) => ({
    ...messageOf(message.role === "tool" ? "tool" : message.role === "user" ? "user" : "assistant", ""),
    calls: callsOf(message),
    callId: asString(message.tool_call_id),
  }));
  if (messages.length === 0) messages.push({ ...messageOf("user", ""), callId: undefined });
  Object.assign(messages.findLast(({ role }) => role === "user") ?? {}, { text: row.user ?? "" });
  const tools = row.tool_names.map((name) => ({ name }));
  return {
    ...bareRound(),
    tools,
    messages,
    reply: { ...emptyReply(), calls: callsOf(said), finish: "stop" },
  };
}

function callsOf(message: unknown): ToolCall[] {
  return asArray(asObject(message).tool_calls).map(asObject)
    .map(({ id, name }) => ({ id: asString(id), name: asString(name) ?? "", arguments: "" }));
}

function bareRound(): Round {
  return {
    wire: DEFAULT_WIRE.name,
    stream: false,
    tools: [],
    toolChoice: "auto",
    messages: [],
    structured: false,
  };
}
