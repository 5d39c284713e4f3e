// A client that asks again after an empty reply, and one that then runs the whole task again.
import { isDeepStrictEqual } from "node:util";
import type { ModelExchange } from "./exchanges.ts";
import { speechOf } from "./steps.ts";
import { mayMeet, SLACK_MS } from "./timed-row.ts";
import type { Step, Turn } from "./turn.ts";

/** A person needs longer to see a failure and ask again. */
const RERUN_MS = 2000;
const RESEND_MS = 30_000;

/** The failed turn of which a request repeats the last request (`retry`), or else the first. */
export function rerunOf(
  exchange: ModelExchange,
  oldestFirst: Turn[],
): { turn: Turn; retry: boolean; rerun: boolean } | undefined {
  if (exchange.socket || exchange.unread) return;
  for (const turn of oldestFirst.toReversed()) {
    const last = turn.steps.at(-1)!;
    const waited = exchange.start - last.exchange.end;
    if (!(waited > -SLACK_MS && waited < RESEND_MS) || turn.steps.length === 1) continue;
    if (!mayMeet(last.exchange, exchange) || !cameToNothing(last)) continue;
    // No person sends a tool's result.
    if (exchange.round.messages.at(-1)?.role === "tool" && isSame(last.exchange, exchange)) {
      return last.exchange.round.reply?.error ? undefined : { turn, retry: true, rerun: false };
    }
    // A script that repeats a prompt is as quick, so the client must have been seen to try again by itself.
    if (last.tries.length > 0 && waited < RERUN_MS && isSame(turn.steps[0]!.exchange, exchange)) {
      return { turn, retry: false, rerun: true };
    }
  }
}

/** Where the last run of a turn's task begins among its steps. */
export function lastRunOf({ steps }: Turn): number {
  return Math.max(0, steps.findLastIndex(({ rerun, loop }) => rerun && !loop));
}

function cameToNothing({ exchange, calls }: Step): boolean {
  const { reply } = exchange.round;
  if (!reply || exchange.blind || calls.length > 0) return false;
  return reply.error !== undefined || (!reply.media && speechOf(exchange).text === "");
}

function isSame({ round: a }: ModelExchange, { round: b }: ModelExchange): boolean {
  return a.model === b.model && a.continues === b.continues && a.tools.length === b.tools.length &&
    isDeepStrictEqual(a.messages, b.messages);
}
