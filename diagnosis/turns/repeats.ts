// Each request repeats the history, so a session would take memory by the square of its rounds. This keeps each part once.
import type { WireRequest, WireResponse } from "../../mcp/exchange.ts";
import { type Piece, PiecePool, textOf } from "../../store/pieces.ts";
import type { Message, OfferedTool, Round } from "../../wires/round.ts";
import type { ModelExchange } from "./exchanges.ts";
import { OverlappingText } from "./overlap.ts";
import type { Step, Turn } from "./turn.ts";

/** A shorter request is not worth comparing. */
const MIN_LENGTH = 16 * 2 ** 10;
const TOOL_LENGTH = 500;
const PIECE_LENGTH = 2048;
/**
 * What a session may hold of the ways in which its older requests differ, as they do where a client puts the time in
 * its prompt. Past that a body is given up: the checks read the decoded round, and `--retest` says what it lacks.
 */
const MAX_DIFFERENCES = 16 * 2 ** 20;

/** The bodies that no later request has been compared with, and the differences that their sessions hold. */
const latest = new WeakMap<ModelExchange, { text: OverlappingText; differences: number }>();
const superseded = new WeakSet<ModelExchange>();
const replies = new WeakMap<Turn, PiecePool>();

/** About how many characters a step holds, before it shares any. */
export function lengthOf({ exchange: { row, round, socket } }: Step): number {
  if (socket) return 0;
  return (row.request?.body?.length ?? 0) + (row.response?.body?.length ?? 0) +
    decodedLength(round.messages, round.tools);
}

function decodedLength(messages: Message[], tools: OfferedTool[]): number {
  let length = tools.length * TOOL_LENGTH;
  for (const { text, calls } of messages) {
    length += text.length;
    for (const call of calls) length += call.arguments.length;
  }
  return length;
}

export function isWorthSharing({ exchange: { row, socket } }: Step): boolean {
  return !socket && (row.request?.body?.length ?? 0) >= MIN_LENGTH;
}

/** Whether a request has the last message of an earlier one in the same place, as the next of its session does. */
export function extendsHistory(step: Step, before: Step): boolean {
  const { messages } = before.exchange.round;
  const twin = step.exchange.round.messages[messages.length - 1];
  return twin !== undefined && twin.text === messages.at(-1)!.text;
}

/** Has a new step use the messages and tools that it repeats. Returns how many characters it holds less. */
export function shareRound(step: Step, before: Step): number {
  const { round } = step.exchange;
  const own = round.tools;
  const saved = shareRepeats(round, before.exchange.round);
  const twins = new Map(own.map((tool, at) => [tool, round.tools[at]!]));
  step.tools = step.tools.map((tool) => twins.get(tool) ?? tool);
  return saved;
}

/** The same for rounds that are in no turn. */
export function shareRepeats(round: Round, earlier: Round): number {
  const messages = withTwins(round.messages, earlier.messages, isSameMessage);
  const tools = withTwins(round.tools, earlier.tools, isSameTool);
  round.messages = messages.all;
  round.tools = tools.all;
  const pointers = 8 * (messages.all.length + 2 * tools.all.length);
  return decodedLength(messages.all, tools.all) - decodedLength(messages.fresh, tools.fresh) - pointers;
}

/** Has an older request keep only how its body differs from a new one. Returns how many characters it holds less. */
export function shareBody(before: ModelExchange, exchange: ModelExchange): number {
  const { row } = before;
  if (superseded.has(before) || !row.request?.body) return 0;
  const { text, differences } = latest.get(before) ??
    { text: new OverlappingText(row.request.body), differences: 0 };
  const later = new OverlappingText(exchange.row.request!.body!);
  text.follow(later);
  const isKept = differences + text.held <= MAX_DIFFERENCES;
  latest.delete(before);
  superseded.add(before);
  latest.set(exchange, { text: later, differences: differences + (isKept ? text.held : 0) });
  const request = withBody(row.request, isKept ? text : undefined);
  // These grow with the history too, and the round has both.
  before.row = { ...row, request, inbound_call_ids: undefined, tool_names: undefined };
  return text.length - (isKept ? text.held : 0);
}

/** Some APIs echo the instructions and every tool in each reply. Returns how many characters the turn holds less. */
export function shareReply(turn: Turn, exchange: ModelExchange): number {
  const { row } = exchange;
  const body: unknown = row.response && Object.getOwnPropertyDescriptor(row.response, "body")?.value;
  if (typeof body !== "string" || body.length < MIN_LENGTH) return 0;
  const pool = replies.get(turn) ?? new PiecePool(PIECE_LENGTH);
  replies.set(turn, pool);
  const held = pool.bytes;
  exchange.row = { ...row, response: withBody(row.response!, spelling(pool.add(body))) };
  return body.length - (pool.bytes - held);
}

function spelling(piece: Piece): { toString(): string } {
  return { toString: () => textOf(piece) };
}

function withBody<T extends WireRequest | WireResponse>(
  { body: _, ...rest }: T,
  text: { toString(): string } | undefined,
): Omit<T, "body"> {
  return Object.defineProperty(rest, "body", { enumerable: true, get: () => text?.toString() });
}

/** Each item's equal among the earlier ones, if it has one. A client may drop or rewrite old items, which shifts the rest. */
function withTwins<T>(items: T[], earlier: T[], isSame: (a: T, b: T) => boolean): { all: T[]; fresh: T[] } {
  // The checks tell two equal messages of one request apart by identity.
  const unused: (T | undefined)[] = [...earlier];
  const fresh: T[] = [];
  let next = 0;
  const all = items.map((item) => {
    const fits = (other: T | undefined): boolean => other !== undefined && isSame(other, item);
    const at = fits(unused[next]) ? next : unused.findIndex(fits);
    next = (at === -1 ? next : at) + 1;
    if (at === -1) return fresh[fresh.push(item) - 1]!;
    unused[at] = undefined;
    return earlier[at]!;
  });
  return { all, fresh };
}

function isSameMessage(a: Message, b: Message): boolean {
  return a.callId === b.callId && a.role === b.role && a.text === b.text && a.media === b.media &&
    a.toolName === b.toolName && a.isError === b.isError &&
    isSameList(a.parts ?? [], b.parts ?? [], (one, other) => one.length === other.length) &&
    isSameList(
      a.calls,
      b.calls,
      (one, other) =>
        one.id === other.id && one.name === other.name && one.arguments === other.arguments &&
        one.namespace === other.namespace,
    );
}

function isSameList<T>(a: T[], b: T[], isSame: (a: T, b: T) => boolean): boolean {
  return a.length === b.length && a.every((item, at) => isSame(item, b[at]!));
}

function isSameTool(a: OfferedTool, b: OfferedTool): boolean {
  if (a.name !== b.name) return false;
  // Decoders mostly give a repeated schema as the same object.
  const keys = Object.keys({ ...a, ...b }) as (keyof OfferedTool)[];
  return keys.every((key) => a[key] === b[key] || JSON.stringify(a[key]) === JSON.stringify(b[key]));
}
