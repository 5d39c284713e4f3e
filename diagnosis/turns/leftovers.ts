import { asString } from "../../base/json.ts";
import { succeeded } from "../checks/tracked-call.ts";
import type { Finding } from "../finding.ts";
import { LOGIN_MS } from "../oauth/logins.ts";
import type { Connection } from "./connection.ts";
import { deadlineOf } from "./join.ts";
import { replyLimitOf } from "./lab-limits.ts";
import { relianceOn } from "./reliance.ts";
import { mayMeet, paramsOf, type TimedRow } from "./timed-row.ts";
import { promptOf, type Sent, type Turn } from "./turn.ts";
import { NEAR_MS } from "./unread.ts";
import { quietSince } from "./tasks.ts";

/** What no turn has accounted for yet, oldest first. */
export interface Unclaimed {
  calls: Set<Sent>;
  troubled: Set<Connection>;
  observations: Set<TimedRow>;
}

export const MAX_UNCLAIMED = 3000;
export const RETRY_MS = 30_000;

/** Makes a turn of its own of whatever ended before a time, and is still unclaimed. Open turns will claim `due` calls, and there is `room` for so many more. */
export function takeLeftovers(
  { calls, troubled, observations }: Unclaimed,
  before: number,
  due: number,
  room: number,
): Turn[] {
  const turns: Turn[] = [];
  const fits = calls.size <= due + room && Math.max(troubled.size, observations.size) <= MAX_UNCLAIMED;
  if (before === -Infinity && fits) return turns;
  // What waits for a person to log in must not hold up the rest.
  const endOf = (end: number, refusal?: Finding): number =>
    end < before && end + timeToLogIn(refusal) >= before ? Infinity : end;
  const isOpen = (sent: Sent): boolean =>
    sent.pending || (sent.task !== undefined && quietSince(sent) >= before);
  for (
    const sent of takeOld(
      calls,
      (sent) => isOpen(sent) ? Infinity : endOf(sent.end, sent.refusal),
      before,
      due + room,
    )
  ) {
    troubled.delete(sent.connection);
    const earlier = turns.at(-1)?.strays;
    if (earlier && repeats(sent, earlier.at(-1)!)) earlier.push(sent);
    else turns.push({ ...turnOn(sent.connection), strays: [sent] });
  }
  for (const connection of takeOld(troubled, ({ last, problem }) => endOf(last, problem), before)) {
    // A program may log in and do no more.
    if (connection.trouble && connection.trouble.login !== "done" && !connection.used) {
      takeRestarts(connection, troubled);
      turns.push(turnOn(connection));
    }
  }
  for (const observation of takeOld(observations, ({ end }) => end, before)) {
    turns.push({ steps: [], servers: [], strays: [], doubts: [], observation });
  }
  return turns;
}

/** A client starts a process that crashed again at once, and each start is the same failure. */
export function takeRestarts({ trouble, server, start, chat }: Connection, troubled: Set<Connection>): void {
  if (!trouble || server !== "stdio") return;
  for (const other of troubled) {
    const isSame = other.server === server && other.chat === chat && other.trouble?.detail === trouble.detail;
    if (isSame && Math.abs(other.start - start) < RETRY_MS) troubled.delete(other);
  }
}

function timeToLogIn(refusal: Finding | undefined): number {
  return refusal?.login ? LOGIN_MS : 0;
}

function* takeOld<T>(
  items: Set<T>,
  endOf: (item: T) => number,
  before: number,
  most = MAX_UNCLAIMED,
): Generator<T> {
  for (const item of items) {
    const end = endOf(item);
    if (before === Infinity || end < before || items.size > most) {
      items.delete(item);
      yield item;
    } else if (end !== Infinity) return;
  }
}

export function turnOn(connection: Connection): Turn {
  return { steps: [], servers: [relianceOn(connection, [], Infinity)], strays: [], doubts: [] };
}

function repeats(sent: Sent, earlier: Sent): boolean {
  const wasOpen = earlier.row.outcome === "error" || paramsOf(sent).inputResponses !== undefined;
  return wasOpen && mayMeet(sent, earlier) && sent.row.tool === earlier.row.tool &&
    sent.start - earlier.end < RETRY_MS + timeToLogIn(earlier.refusal) &&
    JSON.stringify(sent.row.arguments) === JSON.stringify(earlier.row.arguments);
}

/** Whether a browser's observation is of this turn. */
export function observes(seen: TimedRow, { steps: [first] }: Turn): boolean {
  const { exchange } = first!;
  if (seen.chat !== undefined && seen.chat === exchange.chat) {
    return !(exchange.start < seen.start && seen.end > seen.start);
  }
  const typed = asString(seen.row.meta?.prompt);
  const during = !(exchange.start > seen.end) && (seen.end === seen.start || !(exchange.start < seen.start));
  return during && !!typed && !!promptOf(exchange.round.messages)?.text.includes(typed);
}

/** Takes the calls that an unread or queued reply may have asked for. One that failed is left to be a turn of its own. */
export function takeCallsBeside(turn: Turn, waiting: Set<Sent>): void {
  const last = turn.steps.at(-1)!.exchange;
  if (!last.unread && !last.queued) return;
  const { start } = turn.steps.find(({ exchange }) => exchange.unread)?.exchange ?? last;
  for (const sent of waiting) {
    const isBeside = mayMeet(last, sent) && !(sent.start < start || sent.start > last.end + NEAR_MS);
    if (!isBeside || !succeeded(sent)) continue;
    turn.strays.push(sent);
    waiting.delete(sent);
  }
}

/** Takes the calls that a reply may have asked for in the part that the lab did not keep. */
export function takeCallsOfCutReplies(turn: Turn, waiting: Set<Sent>): void {
  for (const [index, { exchange }] of turn.steps.entries()) {
    if (!replyLimitOf(exchange)) continue;
    const end = Math.min(deadlineOf(turn, index), exchange.end + NEAR_MS);
    for (const sent of waiting) {
      if (!mayMeet(exchange, sent) || sent.start < exchange.start || sent.start > end) continue;
      turn.strays.push(sent);
      waiting.delete(sent);
    }
  }
}
