import type { JsonObject } from "../../base/json.ts";
import { isScored, summarizeCell, totalsOf } from "./cell.ts";
import { compareCells } from "./compare.ts";
import { confusionOf, failuresOf } from "./mistakes.ts";
import type { Summary } from "./summary.ts";
import { cellKey, type Trial, trialKey } from "./trial.ts";

export interface About {
  /** Heads the table and the page: the suite's name, say. */
  title?: string;
  /** Kept under `run` in the JSON: the seed, say. */
  run?: JsonObject;
  /** Trials that were planned and not run. A gate does not pass while any is missing. */
  missing?: number;
}

/** All the figures of a run. Cells appear in the order of their first trial. */
export function summarize(
  rows: readonly Trial[],
  { title = "Experiment", run = {}, missing = 0 }: About = {},
): Summary {
  const trials = lastOfEach(rows);
  const cells = Array.from(Map.groupBy(trials, (trial) => cellKey(trial.cell)).values(), summarizeCell);
  const scored = trials.filter(isScored);
  return {
    v: 1,
    title,
    run,
    ...totalsOf(trials),
    missing,
    cells,
    comparisons: compareCells(cells),
    failures: failuresOf(scored),
    confusion: confusionOf(scored),
    gates: [],
  };
}

/** A resumed run tries again where the endpoint failed, so its journal can hold a try twice. */
export function lastOfEach(rows: readonly Trial[]): Trial[] {
  return [...new Map(rows.map((trial) => [trialKey(trial), trial])).values()];
}
