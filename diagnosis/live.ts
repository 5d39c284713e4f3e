import type { Row } from "../trace/row.ts";
import { type Diagnosed, Diagnoser } from "./diagnoser.ts";

const TICK_MS = 200;
/** An exchange that takes over a second leaves a pending row, so longer silence means that the client has stopped. */
const PATIENCE = { settledMs: 300, waitingMs: 5000 };

/** Diagnoses traffic as it passes. The work is done on a timer, so that no exchange waits for it. */
export class LiveDiagnosis {
  readonly #diagnoser = new Diagnoser(PATIENCE);
  readonly #timer = setInterval(() => this.#work(false), TICK_MS);
  readonly #unread: Row[] = [];
  #position = 0;
  #working = Promise.resolve();

  constructor(
    private readonly report: (diagnosed: Diagnosed) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Positions count the rows from the start, as the lines of a new log do. */
  add(row: Row): void {
    this.#unread.push(row);
  }

  /** Reports the turns that are still open. */
  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#work(true);
  }

  #work(last: boolean): Promise<void> {
    return this.#working = this.#working.then(async () => {
      const turns = this.#unread.splice(0)
        .flatMap((row) => this.#diagnoser.add({ row, source: "live", position: ++this.#position }));
      const { cutter } = this.#diagnoser;
      turns.push(...last ? cutter.end() : cutter.advance(Date.now()));
      for (const turn of turns) this.report(await this.#diagnoser.judge(turn));
    }).catch(this.onError);
  }
}
