// When an open turn will get no more rows.
import { awaitsMore } from "./link.ts";
import type { OpenTurns } from "./open-turns.ts";
import type { Pool } from "./pool.ts";
import { quietSince } from "./tasks.ts";
import type { Turn } from "./turn.ts";

/** How long a turn stays open after its last row: once it has its answer, and while it waits for more. */
export interface Patience {
  settledMs: number;
  waitingMs: number;
}

interface Moment {
  clock: number;
  patience: Patience;
  open: OpenTurns;
  pool: Pool;
}

const NEXT_REQUEST_MS = 3000;
/** In a busy trace, a turn that has its answer is not kept for long. */
const BUSY = { turns: 32, settledMs: 2000 };

export function isSettled(turn: Turn, open: OpenTurns): boolean {
  return !awaitsMore(turn) && open.startedBy(turn).every(([loop]) => isSettled(loop, open));
}

export function isOver(turn: Turn, now: Moment): boolean {
  const { clock, patience, open, pool } = now;
  const last = turn.steps.at(-1)!;
  const { waitingMs } = patience;
  const settledMs = Math.min(
    patience.settledMs,
    open.all.length > BUSY.turns ? BUSY.settledMs : Infinity,
  );
  const idle = clock - last.exchange.end;
  // A client's own request may come before the turn that shows it to be one.
  const mayPrecede = !awaitsMore(turn) && turn.steps.length === 1 && last.tools.length === 0 &&
    last.exchange.round.messages[0]?.role === "system";
  const patienceMs = awaitsMore(turn) ? waitingMs : Math.max(settledMs, mayPrecede ? NEXT_REQUEST_MS : 0);
  if (!(idle > patienceMs) || last.exchange.pending) return false;
  if (open.startedBy(turn).some(([loop]) => !isOver(loop, now))) return false;
  return last.calls.length === 0 ||
    pool.fitting(turn, last).every((sent) => !sent.pending && clock - quietSince(sent) > waitingMs);
}
