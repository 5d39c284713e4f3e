import type { TapeOptions } from "../../mock/chat/tape.ts";
import type { Trial } from "../results/trial.ts";
import { attempt, type EvalTrial, type Line } from "./attempt.ts";
import { EVIDENCE } from "./evidence.ts";
import type { Contestant, Job } from "./experiment.ts";

/** So many trials in a row, and one in each of its cells, have to fail before a model is given up. */
const PATIENCE = 10;
/** These refuse one request, such as one with too many tools, and say nothing of the next. */
const ABOUT_THE_REQUEST = [200, 400, 413, 422];

export interface RunOptions {
  lines: ReadonlyMap<Contestant, Line>;
  concurrency: number;
  /** No further trial starts. Those under way are finished. */
  signal: AbortSignal;
  onTrial(trial: EvalTrial): void;
  log?: TapeOptions;
}

/** Runs the jobs in their order, a few at a time. Returns the last error of each model that was given up. */
export async function runJobs(jobs: readonly Job[], options: RunOptions): Promise<Map<Contestant, string>> {
  const { lines, concurrency, signal, onTrial, log } = options;
  const cells = Map.groupBy(new Set(jobs.map(({ cell }) => cell)), ({ model }) => model);
  const streaks = new Map<Contestant, number>();
  const givenUp = new Map<Contestant, string>();
  const thrown: unknown[] = [];

  async function run(job: Job): Promise<void> {
    const { model } = job.cell;
    const line = lines.get(model)!;
    const trial = await attempt(job, line, signal, log);
    onTrial(trial);
    const streak = metOutage(trial) ? (streaks.get(model) ?? 0) + 1 : 0;
    streaks.set(model, streak);
    if (streak >= Math.max(PATIENCE, cells.get(model)!.length)) givenUp.set(model, trial.detail ?? "");
    if (line.pacer.noQuota) givenUp.set(model, line.pacer.noQuota.message);
  }

  let next = 0;
  async function work(): Promise<void> {
    while (next < jobs.length && !signal.aborted && thrown.length === 0) {
      const job = jobs[next++]!;
      if (givenUp.has(job.cell.model)) continue;
      await run(job).catch((error) => error === signal.reason || thrown.push(error));
    }
  }
  await Promise.all(Array.from({ length: concurrency }, work));
  if (thrown.length > 0) throw thrown[0];
  return givenUp;
}

/** The endpoint was down or busy, or refused the key. */
export function metOutage(trial: Trial): boolean {
  if (trial.outcome !== "endpoint_error") return false;
  return !ABOUT_THE_REQUEST.includes(EVIDENCE.safeParse(trial.evidence).data?.failure?.status ?? 0);
}
