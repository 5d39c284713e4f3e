import type { TraceEntry } from "../trace/read/read-trace.ts";
import { LOST, type Row } from "../trace/row.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { type Examination, examine } from "./examine.ts";
import type { Finding } from "./finding.ts";
import { LostRows, unjudged } from "./lost-rows.ts";
import { Cutter } from "./turns/cutter.ts";
import type { Patience } from "./turns/patience.ts";
import { type TimedRow, timedRowOf } from "./turns/timed-row.ts";
import { openingOf, type Turn } from "./turns/turn.ts";
import { verdictOn } from "./verdict.ts";

export interface DiagnoseOptions {
  /** A tool that each turn should have called, by the server's name for it. */
  expectTool?: string;
}

/** A verdict with the turn that it is about. */
export interface Diagnosed {
  diagnosis: Diagnosis;
  turn: Turn;
  /** What the verdict and its warnings were made from. */
  findings: Finding[];
  exam: Examination;
  /** The unreadable row because of which nothing is judged. */
  lostRow?: TimedRow;
}

/** A person may take minutes to approve a call, and a browser's observation comes after the answer. */
const FOR_FILES: Patience = { settledMs: 60_000, waitingMs: 15 * 60_000 };
const MAX_HELD = 100;

/** The turns of a trace, oldest first. Memory does not grow with the trace. */
export async function* diagnoseEntries(
  entries: AsyncIterable<TraceEntry> | Iterable<TraceEntry>,
  options: DiagnoseOptions = {},
): AsyncGenerator<Diagnosed> {
  const diagnoser = new Diagnoser(FOR_FILES, options);
  // Turns close out of order, since one that waits for more stays open longer.
  const held: Started[] = [];
  for await (const entry of entries) {
    const closed = diagnoser.add(entry);
    if (closed.length === 0) continue;
    for (const turn of closed.map(started)) {
      held.splice(held.findLastIndex((other) => byStart(other, turn) <= 0) + 1, 0, turn);
    }
    while (held.length > MAX_HELD || (held[0] && !(held[0].start > diagnoser.cutter.openSince))) {
      yield await diagnoser.judge(held.shift()!.turn);
    }
  }
  for (const { turn } of [...held, ...diagnoser.cutter.end().map(started)].sort(byStart)) {
    yield await diagnoser.judge(turn);
  }
}

/** Rows that come from no file, with their positions. */
export async function* numbered(rows: Iterable<Row> | AsyncIterable<Row>): AsyncGenerator<TraceEntry> {
  let position = 0;
  for await (const row of rows) yield { row, source: "rows", position: ++position };
}

type Started = { turn: Turn; start: number };

function started(turn: Turn): Started {
  return { turn, start: openingOf(turn).start };
}

function byStart(a: Started, b: Started): number {
  return a.start - b.start || 0;
}

export class Diagnoser {
  readonly cutter: Cutter;
  readonly #lost: LostRows;
  #source?: string;
  #severalSources = false;

  constructor(patience: Patience = FOR_FILES, private readonly options: DiagnoseOptions = {}) {
    this.cutter = new Cutter(patience);
    this.#lost = new LostRows(patience);
  }

  add(entry: TraceEntry): Turn[] {
    this.#severalSources ||= entry.source !== (this.#source ??= entry.source);
    if (entry.row.event === LOST) this.#lost.add(timedRowOf(entry));
    return this.cutter.add(entry);
  }

  async judge(turn: Turn): Promise<Diagnosed> {
    const exam = await examine(turn, this.options.expectTool);
    const diagnosis = verdictOn(turn, exam, this.#severalSources);
    const lostRow = this.#lost.near(turn, diagnosis);
    if (lostRow) {
      return {
        diagnosis: unjudged(diagnosis, lostRow),
        turn,
        findings: [],
        exam: { ...exam, findings: [] },
        lostRow,
      };
    }
    return { diagnosis, turn, findings: exam.findings, exam };
  }
}
