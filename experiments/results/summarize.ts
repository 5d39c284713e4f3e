import type { JsonObject } from "../../base/json.ts";
import { isScored, summarizeCell, totalsOf } from "./cell.ts";
import { compareCells } from "./compare.ts";
import { varying } from "./factors.ts";
import { catalogsOf, flipsOf } from "./flips.ts";
import { confusionOf, failuresOf } from "./mistakes.ts";
import type { Comparison, Summary } from "./summary.ts";
import { CATALOG_FACTOR, cellKey, type Trial, trialKey } from "./trial.ts";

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
  const catalogs = catalogsOf(trials);
  const after_made_up = scored.filter((trial) => trial.after_made_up).length;
  function withFlips(one: Comparison, _: number, all: Comparison[]): Comparison {
    if (!one.cells || (all.length > 1 && !varying([one.from, one.to]).includes(CATALOG_FACTOR))) return one;
    const [from, to] = one.cells;
    return { ...one, flips: flipsOf({ cell: cells[from]!, catalogs }, { cell: cells[to]!, catalogs }) };
  }
  return {
    v: 1,
    title,
    run,
    ...totalsOf(trials),
    missing,
    ...after_made_up > 0 && { after_made_up },
    cells,
    comparisons: compareCells(cells).map(withFlips),
    failures: failuresOf(scored),
    confusion: confusionOf(scored),
    gates: [],
    ...catalogs && { catalogs },
  };
}

/** A resumed run tries again where the endpoint failed, so its journal can hold a try twice. */
export function lastOfEach(rows: readonly Trial[]): Trial[] {
  return [...new Map(rows.map((trial) => [trialKey(trial), trial])).values()];
}
