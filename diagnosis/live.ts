import type { Row } from "../trace/row.ts";
import { type Diagnosed, Diagnoser } from "./diagnoser.ts";
import type { Turn } from "./turns/turn.ts";

/** An exchange that takes over a second leaves a pending row, so longer silence means that the client has stopped. */
const PATIENCE = { settledMs: 300, waitingMs: 5000 };
/** The tap and the client take seconds over a request of many megabytes, and that leaves no row. */
const MS_PER_CHARACTER = 0.001;

/** Diagnoses traffic as it passes. Await each call before the next. */
export class LiveDiagnosis {
  readonly #patience = { ...PATIENCE };
  readonly #diagnoser = new Diagnoser(this.#patience);
  /** Until then the patience that a long row asked for holds. */
  #patientUntil = 0;
  /** Positions count the rows from the start, as the lines of a new log do. */
  #position = 0;

  constructor(private readonly report: (diagnosed: Diagnosed) => void) {}

  add(row: Row): Promise<void> {
    return this.#judge(this.#diagnoser.add({ row, source: "live", position: ++this.#position }));
  }

  /** Call it before the rows up to a time, with the length of their longest line. */
  allowFor(length: number, time: number): void {
    const waitingMs = PATIENCE.waitingMs + length * MS_PER_CHARACTER;
    if (waitingMs < this.#patience.waitingMs && time < this.#patientUntil) return;
    this.#patience.waitingMs = waitingMs;
    this.#patientUntil = time + 2 * waitingMs;
  }

  /** So many rows will not be added. The turns that are open then say so. */
  skip(rows: number): Promise<void> {
    this.#position += rows;
    return this.#judge(this.#diagnoser.cutter.interrupt());
  }

  /** Every row up to a time has been added. */
  advance(time: number): Promise<void> {
    return this.#judge(this.#diagnoser.cutter.advance(time));
  }

  /** Reports the turns that are still open. */
  close(): Promise<void> {
    return this.#judge(this.#diagnoser.cutter.end());
  }

  async #judge(turns: Turn[]): Promise<void> {
    for (const turn of turns) this.report(await this.#diagnoser.judge(turn));
  }
}
