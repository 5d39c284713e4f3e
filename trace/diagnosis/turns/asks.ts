import { LRUCache } from "lru-cache";
import { asArray, asObject, asString } from "../../../base/json.ts";
import { decodeRound, RealtimeDecoder } from "../../wires/decode.ts";
import { emptyReply } from "../../wires/reply-parts.ts";
import { messageOf } from "../../wires/request-parts.ts";
import type { RealtimeRound, Round, ToolCall } from "../../wires/round.ts";
import { lacksBody, type Step } from "./step.ts";

/** One request to the model, with its reply. */
export interface Ask extends Step {
  round: Round & Partial<Omit<RealtimeRound, keyof Round>>;
  /** Names the WebSocket that it was on. */
  socket?: string;
  /** The capture does not hold the text of the reply. */
  blind: boolean;
}

interface Socket {
  decoder: RealtimeDecoder;
  last: Step;
}

/** Reads the model's rounds out of rows. A Realtime socket spans many rows, and a row of it many rounds. */
export class Asks {
  readonly #sockets = new LRUCache<string, Socket>({ max: 1000 });

  read(step: Step): Ask[] {
    const { row } = step;
    if (row.frames) return row.event === "realtime" ? this.#readFrames(step) : [];
    const round = row.request ? decodeRound(row) ?? refusedSocket(step) : fromSummary(step);
    if (!round) return [];
    if (step.pending) round.reply = undefined;
    return [{ ...step, round, blind: lacksBody(step) }];
  }

  /** What the sockets that have been silent since a time left unanswered. */
  drain(since: number): Ask[] {
    return [...this.#sockets.entries()].filter(([, { last }]) => !(last.end > since))
      .flatMap(([name, { decoder, last }]) => decoder.end().map((round) => askOf(round, last, name)));
  }

  #readFrames(step: Step): Ask[] {
    const { row, place } = step;
    const name = row.debug?.session_id ?? `${place.source}:${place.position}`;
    const decoder = this.#sockets.get(name)?.decoder ?? new RealtimeDecoder(row.request?.url);
    const frames = row.frames!;
    this.#sockets.set(name, { decoder, last: { ...step, end: step.start + (frames.at(-1)?.ms ?? 0) } });
    return frames.flatMap((frame) => decoder.feed(frame, step.start + frame.ms))
      .map((round) => askOf(round, step, name));
  }
}

function askOf(round: RealtimeRound, step: Step, socket: string): Ask {
  return { ...step, start: round.startedAt, end: round.endedAt, pending: false, round, socket, blind: false };
}

function refusedSocket({ row }: Step): Round | undefined {
  if (row.outcome !== "error" || !/\/realtime\b/.test(row.request?.url ?? "")) return;
  const error = { status: row.response?.status, message: row.error ?? "" };
  return { ...bareRound(), wire: "realtime", reply: { ...emptyReply(), error } };
}

/** The Python lab's model log has names and ids, and no text. */
function fromSummary({ row }: Step): Round | undefined {
  if (row.event !== "chat.completions" || !row.tool_names) return;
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
    wire: "chat.completions",
    stream: false,
    tools: [],
    toolChoice: "auto",
    messages: [],
    structured: false,
  };
}
