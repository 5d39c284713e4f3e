import { asObject } from "../../base/json.ts";
import type { Message, ToolCall } from "../../wires/round.ts";
import { coverage, textOf } from "../signs/coverage.ts";
import { isMarkedRetry } from "../../clients/conventions/retries.ts";
import { promptedTools, queryIn } from "../../clients/templates.ts";
import type { ModelExchange } from "./exchanges.ts";
import { isBackgroundJob } from "./background.ts";
import { gistOf, isSpoken } from "./gist.ts";
import { awaitsClient, resumes } from "./hosted.ts";
import { requestLimitOf } from "./lab-limits.ts";
import type { Pool } from "./pool.ts";
import { mayMeet, SLACK_MS } from "./timed-row.ts";
import { promptOf, type Step, tailOf, type Turn } from "./turn.ts";
import { followsUnread } from "./unread.ts";
import { answersInCode, demandsForm, takesUpText } from "./answers.ts";

const RETRY_MS = 120_000;
/** The score of a follow-up that leaves no doubt. */
const SURE = 7;

/** The open turn that a request carries on, and whether as another try of its last request. */
export function linkOf(
  exchange: ModelExchange,
  newestFirst: Iterable<Turn>,
  pool: Pool,
): { turn: Turn; retry: boolean } | undefined {
  const request = {
    exchange,
    prompt: promptOf(exchange.round.messages)?.text,
    ...tailOf(exchange.round.messages),
  };
  const isCut = requestLimitOf(exchange) !== undefined;
  let best: { turn: Turn; score: number } | undefined;
  for (const turn of newestFirst) {
    const last = turn.steps.at(-1)!;
    if (
      !mayMeet(last.exchange, exchange) || last.exchange.socket !== exchange.socket ||
      last.exchange.start > exchange.start
    ) continue;
    if (last.exchange.unread || exchange.unread) {
      if (followsUnread(last, exchange)) return { turn, retry: false };
      continue;
    }
    if (isCut && followsCut(last, exchange)) return { turn, retry: false };
    if (resumes(last.exchange, exchange) || takesUpText(last, exchange)) return { turn, retry: false };
    if (isRetry(last.exchange, exchange)) return { turn, retry: true };
    const score = exchange.socket ? scoreOnSocket(last, exchange) : scoreOf(turn, request, pool);
    if (score > (best?.score ?? 0)) best = { turn, score };
    if (score >= SURE || exchange.socket) break;
  }
  return best && { turn: best.turn, retry: false };
}

/** A request that the lab cut has no history to go by, so it follows the calls that the same endpoint made. */
function followsCut({ exchange: last, calls }: Step, { row }: ModelExchange): boolean {
  return calls.length > 0 && last.row.request?.url === row.request?.url;
}

/** Whether a turn's last request may still be followed by another. */
export function awaitsMore({ steps }: Turn): boolean {
  const { exchange, calls, prompted } = steps.at(-1)!;
  return exchange.pending || exchange.blind || calls.length > 0 || prompted || mayBeRetried(exchange) ||
    exchange.socket !== undefined || awaitsClient(exchange.round) ||
    demandsForm(exchange.round);
}

interface Request {
  exchange: ModelExchange;
  prompt?: string;
  echoed: ToolCall[];
  after: Message[];
}

function scoreOf(turn: Turn, { exchange, prompt, echoed, after }: Request, pool: Pool): number {
  const [first, last] = [turn.steps[0]!, turn.steps.at(-1)!];
  const { reply } = last.exchange.round;
  const results = after.filter(({ role }) => role === "tool");
  if (last.calls.length === 0 && !last.prompted && !last.exchange.blind && !last.exchange.pending) return 0;
  if (!last.exchange.round.stream && last.exchange.end > exchange.start + SLACK_MS) return 0;
  if (exchange.round.continues !== undefined) {
    // Each request of a stored conversation names the conversation, and not the reply before it.
    const follows = exchange.round.continues === reply?.id ||
      (exchange.round.continues === last.exchange.round.continues &&
        results.some(({ callId }) => last.calls.some(({ id }) => id === callId)));
    // The provider refuses to go on from a call that was never answered.
    const skipsResult = last.calls.length > 0 && exchange.round.reply?.error?.status === 400;
    return follows && (results.length > 0 || skipsResult) ? SURE : 0;
  }

  const asked = promptOf(first.exchange.round.messages)?.text ?? "";
  const opening = first.prompted ? queryIn(asked).trim() : asked;
  const samePrompt = prompt === asked ||
    (opening !== "" && exchange.round.messages.some(({ text }) => text.includes(opening)));
  const sameChat = exchange.chat !== undefined && exchange.chat === last.exchange.chat;
  // A later turn replays this one's prompt too, and has a prompt of its own before the model's latest message.
  const isLater = spokenBeforeReply(exchange) > last.exchange.round.messages.filter(isSpoken).length;
  if (results.length === 0) {
    if (isLater || turn.overtaken !== undefined) return 0;
    if (prompt === undefined && lostHistory(last, exchange)) return 1 + Number(sameChat);
    const carriesOn = (samePrompt || sameChat) &&
      (isAnswerRequest(last, exchange) || holdsResult(turn, exchange, pool) ||
        (after.length === 0 && echoed.length > 0));
    return carriesOn ? 1 + Number(samePrompt) + Number(sameChat) : 0;
  }
  const ids = [...echoed.map(({ id }) => id), ...results.map(({ callId }) => callId)];
  const sameId = last.calls.some(({ id }) => id !== undefined && ids.includes(id));
  const sameCall = last.calls.some((call) => echoed.some((other) => isSameCall(call, other)));
  if (isLater && !(sameId && sameCall && prompt === asked)) return 0;
  if (turn.overtaken !== undefined && !sameId) return 0;
  // A later prompt after a turn that ended on its results is a turn of its own.
  if (
    after.at(-1)?.role === "user" && after.at(-1)!.media === 0 &&
    !(exchange.start - last.exchange.end < 10_000)
  ) {
    return 0;
  }
  if (exchange.round.messages.length <= last.exchange.round.messages.length && !sameId) return 0;
  const score = Number(prompt === asked) * 2 + Number(samePrompt) + Number(sameId) * 2 + Number(sameCall) * 2;
  const isEnough = samePrompt || (sameId && (sameCall || sameChat || prompt === undefined)) ||
    // A client that lists its tools in the latest message rewrites the prompt each round.
    (sameCall && (sameChat || last.prompted));
  return isEnough ? score : 0;
}

/** A window on the history that is too small for a round leaves the instructions alone, which no user sends. */
function lostHistory({ calls, exchange: { round: before } }: Step, { round }: ModelExchange): boolean {
  return calls.length > 0 && round.messages.length > 0 && round.model === before.model &&
    round.tools.length === before.tools.length &&
    round.messages.every(({ role, text }, at) => role === "system" && text === before.messages[at]?.text);
}

function spokenBeforeReply({ round: { messages } }: ModelExchange): number {
  const replied = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.filter((message, at) => at < replied && isSpoken(message)).length;
}

/** Whether a step is the user's next message in the chat of a turn: it has that turn's history, and then more. */
export function overtakes(step: Step, { steps }: Turn): boolean {
  const last = steps.at(-1)!;
  const [before, now] = [last.exchange.round.messages, step.exchange.round.messages];
  return now.length > before.length && !last.exchange.socket &&
    last.exchange.end <= step.exchange.start + SLACK_MS &&
    now.at(-1)!.role === "user" && gistOf(last).instructions === gistOf(step).instructions &&
    step.tools.length > 0 &&
    before.every(({ role, text }, at) =>
      role === now[at]!.role && (role === "system" || text === now[at]!.text)
    );
}

/** On a socket, a response belongs to the turn before it unless the user has spoken since. */
function scoreOnSocket(last: Step, { round }: ModelExchange): number {
  const results = tailOf(round.messages).after.some(({ role }) => role === "tool");
  const latest = round.messages.at(-1)?.role;
  if (last.exchange.round.kind === "session_refused") return SURE;
  if (round.kind === "session_refused" || latest === "user") {
    return results && last.calls.length > 0 ? SURE : 0;
  }
  return latest === "tool" || last.calls.length > 0 || (round.reply?.calls.length ?? 0) > 0 ? SURE : 0;
}

/** In prompt-based mode one request picks the tools, and the next, which has none, writes the answer. */
function isAnswerRequest(last: Step, exchange: ModelExchange): boolean {
  const picks = last.prompted && promptedTools(last.exchange.round) !== undefined;
  return picks && exchange.round.tools.length === 0 && promptedTools(exchange.round) === undefined &&
    !isBackgroundJob(exchange);
}

/** Some clients paste a result into a user or system message. */
function holdsResult(turn: Turn, exchange: ModelExchange, pool: Pool): boolean {
  const last = turn.steps.at(-1)!;
  if (last.calls.length === 0 || answersInCode(last) || isBackgroundJob(exchange)) return false;
  const text = newText(last.exchange, exchange);
  return text !== "" && pool.fitting(turn, last).some((sent) => {
    const result = asObject(sent.reply?.result);
    const failed = sent.row.outcome === "error" && last.prompted;
    return sent.start <= exchange.start && (failed || coverage(textOf(result), text) !== "none");
  });
}

/** The messages of a request that the one before it did not have, the model's own aside. */
export function newText(before: ModelExchange, exchange: ModelExchange): string {
  const old = new Set(before.round.messages.map(({ text }) => text));
  return exchange.round.messages.filter(({ role, text }) => role !== "assistant" && !old.has(text)).map((
    { text },
  ) => text).join("\n");
}

export function isSameCall(a: ToolCall, b: ToolCall): boolean {
  return a.name === b.name && a.arguments.replace(/\s/g, "") === b.arguments.replace(/\s/g, "");
}

export function isResent({ row }: ModelExchange): boolean {
  return isMarkedRetry(row.request?.headers);
}

function isRetry(failed: ModelExchange, exchange: ModelExchange): boolean {
  if (
    !(mayBeRetried(failed) || isResent(exchange)) || exchange.start - failed.end > RETRY_MS ||
    exchange.start < failed.end - SLACK_MS
  ) {
    return false;
  }
  const [before, now] = [failed.round, exchange.round];
  return before.messages.length === now.messages.length && before.tools.length === now.tools.length &&
    before.messages.at(-1)?.text === now.messages.at(-1)?.text && before.model === now.model;
}

function mayBeRetried({ round: { reply }, row, pending, socket }: ModelExchange): boolean {
  if (pending || socket || row.outcome !== "error") return false;
  const status = reply?.error?.status ?? row.response?.status ?? 200;
  return status < 400 || status === 408 || status === 429 || status >= 500;
}
