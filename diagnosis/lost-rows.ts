import type { Diagnosis } from "./diagnosis.ts";
import { mayMeet, SLACK_MS, type TimedRow } from "./turns/timed-row.ts";
import type { Patience } from "./turns/patience.ts";
import { openingOf, type Turn } from "./turns/turn.ts";

const MAX_KEPT = 1000;

/** The rows of a compact log that could not be read. What seems to be missing from a turn near one may have been in it. */
export class LostRows {
  readonly #lost: TimedRow[] = [];

  constructor(private readonly patience: Patience) {}

  add(timed: TimedRow): void {
    // Past the limit the newest stands for all that came since, whoever they belonged to.
    if (this.#lost.length < MAX_KEPT) this.#lost.push(timed);
    else Object.assign(this.#lost.at(-1)!, { end: timed.end, chat: undefined, anyScope: true });
  }

  /** A lost row that the verdict may hang on. A PASS rests on what was seen, so only a loss up to its end can undo it. */
  near(turn: Turn, { verdict }: Diagnosis): TimedRow | undefined {
    if (this.#lost.length === 0) return undefined;
    const opening = openingOf(turn);
    const rows = [
      ...turn.steps.flatMap(({ exchange, calls }) => [exchange, ...calls.flatMap(({ sent }) => sent)]),
      ...turn.strays,
    ];
    const end = rows.reduce((last, row) => Math.max(last, row.end), opening.start);
    const { settledMs, waitingMs } = this.patience;
    const [before, after] = verdict === "PASS" ? [settledMs, 0] : [waitingMs, waitingMs + SLACK_MS];
    return this.#lost.find((lost) => {
      // Turns rest on a handshake or a listing for as long as its session lives.
      const lasts = verdict !== "PASS" &&
        /^(?:initialize|server\/discover|tools\/list)$/.test(lost.row.awaiting ?? "");
      return !(lost.start > end + after) && (lasts || !(lost.end < opening.start - before)) &&
        mayMeet({ ...lost, anyScope: lost.anyScope || lost.row.scope === undefined }, opening);
    });
  }
}

/** The verdict with all blame taken out. */
export function unjudged(diagnosis: Diagnosis, { place, row }: TimedRow): Diagnosis {
  const stages = diagnosis.stages.map((result) =>
    result.status === "broken" || result.status === "not_reached"
      ? { stage: result.stage, status: "not_observed" as const, rows: [] }
      : result
  );
  return {
    ...diagnosis,
    verdict: "INCONCLUSIVE",
    stage: diagnosis.stage ?? "answer",
    antipattern_id: null,
    basis: null,
    detail: `Row ${place.position} may belong to this turn, and cannot be read: ${row.error}.`,
    fix:
      "Read the whole log, as the lab wrote it. To cut or edit a compact log, first run trace export on it.",
    stages,
    warnings: [],
  };
}
