import { printable } from "../base/text.ts";
import type { Rows } from "../store/store.ts";
import { secretHider } from "./known-secrets.ts";
import { LogFile, type LogOptions } from "./log-file.ts";
import { mcpRows } from "./mcp-rows.ts";
import { Recorder, type Sink } from "./recorder.ts";
import { summarize } from "./summary.ts";

const PRINT_EVERY_MS = 20;

export interface TracingOptions {
  rows: Rows;
  log?: { path: string } & LogOptions;
  /** Leaves out the line for each exchange. Warnings are still printed. */
  quiet: boolean;
  /** Leaves users' text out, but for these markers of clients' templates. */
  omitAllBut?: Promise<RegExp[]>;
  /** Credentials that no request shows, but that a reply may quote. It is called at the first row. */
  secrets?: () => readonly string[];
  /** Each also gets every row, and may keep it. */
  watchers?: Sink[];
}

/** Where rows go: the store, the log file and a line on stderr. */
export class Tracing {
  /** For the MCP wire alone. */
  readonly recorder: Recorder;
  /** Loads the decoders of the model wire, which a lab that only serves tools starts faster without. */
  readonly recorderOfBothWires: () => Promise<Recorder>;
  readonly #file?: LogFile;
  #unprinted: string[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  constructor({ rows, log, quiet, omitAllBut, secrets, watchers = [] }: TracingOptions) {
    const warn = (text: string): void => this.print(`Warning: ${printable(text)}`);
    const file = this.#file = log && new LogFile(log.path, log, warn);
    const sinks: Sink[] = [(line, row) => rows.append(row.scope ?? "", line)];
    if (file) sinks.push((line, row, bytes) => file.append(line, row, bytes));
    if (!quiet) sinks.push((_, row) => this.print(summarize(row)));
    for (const watcher of watchers) {
      // A pending row shares its bodies with an exchange that goes on.
      sinks.push((line, row) => watcher(line, row.awaiting === undefined ? row : JSON.parse(line)));
    }
    const guarded = secrets ? [hiding(secrets, sinks)] : sinks;
    this.recorder = new Recorder(guarded, warn, mcpRows);
    let both: Promise<Recorder> | undefined;
    this.recorderOfBothWires = (): Promise<Recorder> =>
      both ??= Promise.all([import("./model-rows.ts"), omitAllBut]).then(([{ rowsOf }, markers]) =>
        new Recorder(guarded, warn, (exchange) => rowsOf(exchange, markers))
      );
  }

  /** Lines are written in batches, since a write costs more than a call. */
  print(line: string): void {
    this.#unprinted.push(line);
    this.#timer ??= setTimeout(() => this.#flush(), PRINT_EVERY_MS);
  }

  close(): void {
    this.#file?.close();
    this.#flush();
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const lines = this.#unprinted.splice(0);
    try {
      if (lines.length > 0) console.error("%s", lines.join("\n"));
    } catch {
      // With stderr closed there is nowhere to report to, and no reason to stop serving.
    }
  }
}

function hiding(secrets: () => readonly string[], sinks: Sink[]): Sink {
  let hide: ((json: string) => string) | undefined;
  return async (line, row, bytes) => {
    const clean = (hide ??= secretHider(secrets()))(line);
    if (clean !== line) [row, bytes] = [JSON.parse(clean), undefined];
    await Promise.all(sinks.map((sink) => sink(clean, row, bytes)));
  };
}
