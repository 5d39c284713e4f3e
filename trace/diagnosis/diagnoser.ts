import type { TraceEntry } from "../read/read-trace.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { examine } from "./examine.ts";
import { Cutter, type Patience } from "./turns/cutter.ts";
import type { Turn } from "./turns/turn.ts";
import { verdictOn } from "./verdict.ts";

export interface DiagnoseOptions {
  /** A tool that each turn should have called, by the server's name for it. */
  expectTool?: string;
}

/** A verdict with the turn that it is about. */
export interface Diagnosed {
  diagnosis: Diagnosis;
  turn: Turn;
}

/** A person may take minutes to approve a call, and a browser's observation comes after the answer. */
const FOR_FILES: Patience = { settledMs: 60_000, waitingMs: 15 * 60_000 };

/** The turns of a trace, each as soon as the trace shows it to be over. Memory does not grow with the trace. */
export async function* diagnoseEntries(
  entries: AsyncIterable<TraceEntry> | Iterable<TraceEntry>,
  options: DiagnoseOptions = {},
): AsyncGenerator<Diagnosed> {
  const diagnoser = new Diagnoser(FOR_FILES, options);
  for await (const entry of entries) {
    for (const turn of diagnoser.add(entry)) yield await diagnoser.judge(turn);
  }
  for (const turn of diagnoser.cutter.end()) yield await diagnoser.judge(turn);
}

export class Diagnoser {
  readonly cutter: Cutter;
  #source?: string;
  #severalSources = false;

  constructor(patience: Patience, private readonly options: DiagnoseOptions = {}) {
    this.cutter = new Cutter(patience);
  }

  add(entry: TraceEntry): Turn[] {
    this.#severalSources ||= entry.source !== (this.#source ??= entry.source);
    return this.cutter.add(entry);
  }

  async judge(turn: Turn): Promise<Diagnosed> {
    const exam = await examine(turn, this.options.expectTool);
    return { diagnosis: verdictOn(turn, exam, this.#severalSources), turn };
  }
}
