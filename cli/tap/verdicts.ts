import { UserError } from "../../base/errors.ts";
import type { Row } from "../../trace/row.ts";
import { withoutRequestMedia } from "../../trace/request-media.ts";
import { KNOWN_SECRETS } from "../command.ts";
import { warn } from "../target.ts";

export interface VerdictOptions {
  /** On one wire alone most verdicts are inconclusive, and only the `decided` ones are worth printing. */
  shown: "all" | "decided" | "none";
  otlp?: string;
}

/** The rows since the last batch. */
export interface Batch {
  /** How many rows before these were left out. */
  skipped: number;
  lines: string[];
  /** The length of the longest, with its media. */
  longest: number;
  /** When it was sent, and Infinity for the last. */
  time: number;
}

/** The worker sends one when it listens, and one in answer to each message. */
export interface WorkerMessage {
  error?: string;
}

const TICK_MS = 200;
/** Copying more than this to the worker at once would hold the traffic up. */
const BATCH_LENGTH = 256 * 2 ** 10;
const MAX_BACKLOG_LENGTH = 64 * 2 ** 20;

/** Prints each turn's verdict on stderr as it ends. A worker does the diagnosis, so that no exchange waits for it. */
export class LiveVerdicts {
  readonly #timer = setInterval(() => this.#flush(), TICK_MS);
  /** For each message that the worker has not answered, what to do when it has. */
  readonly #unanswered: ((message: WorkerMessage) => void)[] = [];
  #batch = { skipped: 0, lines: [] as string[], longest: 0, length: 0 };
  #backlog = 0;
  #soon?: ReturnType<typeof setTimeout>;
  #worker?: Promise<Worker>;
  #hasWarned = false;
  #hasFailed = false;

  private constructor(private readonly options: VerdictOptions) {}

  static async open(options: VerdictOptions): Promise<LiveVerdicts> {
    const verdicts = new LiveVerdicts(options);
    // A bad URL is refused before the tap starts. Otherwise the worker can wait for the first row.
    if (options.otlp !== undefined) await (verdicts.#worker = verdicts.#start());
    return verdicts;
  }

  add(whole: string, row: Row): void {
    const batch = this.#batch;
    // Once behind, it skips until the worker has caught up, and not every other row.
    const isSkipping = batch.skipped > 0 && batch.lines.length === 0;
    if (this.#backlog > (isSkipping ? 0 : MAX_BACKLOG_LENGTH)) return this.#skip();
    const line = withoutRequestMedia(whole, row);
    batch.longest = Math.max(batch.longest, whole.length);
    batch.lines.push(line);
    batch.length += line.length;
    if (batch.length > BATCH_LENGTH) this.#soon ??= setTimeout(() => this.#flush());
  }

  /** Reports the turns that are still open. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#flush(Infinity);
    if (!this.#hasFailed) (await this.#worker)?.terminate();
  }

  #skip(): void {
    if (this.#batch.lines.length > 0) this.#flush();
    this.#batch.skipped++;
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    warn(
      "The traffic is faster than its live diagnosis, which skips rows. They are still recorded: run why.",
    );
  }

  async #flush(time = Date.now()): Promise<void> {
    const { length, ...batch } = this.#batch;
    if (length === 0 && (!this.#worker || (batch.skipped > 0 && this.#backlog > 0 && time < Infinity))) {
      return;
    }
    clearTimeout(this.#soon);
    this.#soon = undefined;
    this.#batch = { skipped: 0, lines: [], longest: 0, length: 0 };
    if (this.#hasFailed) return;
    this.#backlog += length;
    try {
      const answer = this.#ask(await (this.#worker ??= this.#start()), { ...batch, time });
      batch.lines.length = 0;
      const { error } = await answer;
      if (error && !this.#hasFailed) warn(`Cannot diagnose a turn: ${error}`);
    } catch (error) {
      this.#fail((error as Error).message);
    }
    this.#backlog -= length;
  }

  async #start(): Promise<Worker> {
    // The program's own entry is the one module that the source, the bundle and the binary all have.
    const worker = new Worker(import.meta.resolve("../../main.ts"), { type: "module" });
    worker.onmessage = ({ data }): void => this.#unanswered.shift()?.(data);
    worker.onerror = (event): void => {
      event.preventDefault();
      this.#fail(event.message);
    };
    const error = (await this.#ask(worker)).error ??
      (await this.#ask(worker, { ...this.options, secrets: KNOWN_SECRETS })).error;
    if (error) throw new UserError(error);
    return worker;
  }

  #ask(worker: Worker, message?: object): Promise<WorkerMessage> {
    if (message) worker.postMessage(message);
    return new Promise((resolve) => this.#unanswered.push(resolve));
  }

  #fail(error: string): void {
    if (!this.#hasFailed) warn(`Live diagnosis has stopped: ${error}. The rows are still recorded: run why.`);
    this.#hasFailed = true;
    for (const answer of this.#unanswered.splice(0)) answer({ error });
  }
}
