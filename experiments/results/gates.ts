import { plural } from "../../base/text.ts";
import { holm } from "../statistics/exact.ts";
import { ALPHA, mean, meanInterval } from "../statistics/interval.ts";
import { signFlipAtMost } from "../statistics/sign-flip.ts";
import { changeSentence, changesOf, type Match } from "./baseline-changes.ts";
import { pairedDifferences } from "./compare.ts";
import { factorsText, only, varying } from "./factors.ts";
import type { Cell, CellOutcomes, Gate, Summary } from "./summary.ts";
import { cellKey } from "./trial.ts";
import { pText } from "./wording.ts";

/** Past this share of a cell's trials, the rest say too little about a regression. */
const MAX_UNSCORED = 0.1;
const WHOLE_RUN = "The run as a whole";

/** Every cell must pass at this rate, whichever way its unscored trials would have gone. */
export function thresholdGate(summary: Summary, least: number): Gate {
  const failed: string[] = [];
  const unsettled = incomplete(summary);
  const below = (cell: CellOutcomes): boolean => rateOf(cell) < least - 1e-9;
  for (const cell of summary.cells) {
    const name = nameOf(cell, summary);
    if (cell.n > 0 && summary.missing === 0 && below(assuming("P", cell))) {
      failed.push(`${name} passed ${precise(cell.rate!)}%, below ${precise(least)}%.`);
    } else if (cell.n === 0 || (unscored(cell) > 0 && below(assuming("F", cell)))) {
      unsettled.push(`${name} has ${plural(unscored(cell), "unscored trial")}, which could decide it.`);
    }
  }
  return settle("min-pass", failed, unsettled, `Every cell passed at least ${precise(least)}%.`);
}

/** No cell, nor all of them together, may be detectably worse than in the baseline, case by case. */
export function baselineGate(summary: Summary, baseline: Summary): Gate {
  const matches = matchCells(baseline.cells, summary.cells);
  const unsettled = incomplete(summary);
  if (matches.length === 0) {
    return settle(
      "baseline",
      [],
      [...unsettled, "No cell has the same factors as a cell of the baseline."],
      "",
    );
  }
  const pools = [...matches.map((match) => [match]), ...(matches.length > 1 ? [matches] : [])];
  const observed = pools.map((pool) => pairedDifferences(pool));
  const worst = pools.map((pool) =>
    pairedDifferences(pool.map(([before, after]) => [before, assuming("F", after)]))
  );
  const [ps, worstPs] = [holm(observed.map(signFlipAtMost)), holm(worst.map(signFlipAtMost))];
  const failed: string[] = [];
  for (const [i, pool] of pools.entries()) {
    const name = pool.length > 1 ? WHOLE_RUN : nameOf(pool[0]![1], summary);
    const drop = `${precise(-mean(observed[i]!))} points below the baseline`;
    const lost = pool.reduce((sum, [, after]) => sum + unscored(after), 0);
    const passedBefore = pairedDifferences(pool.map(([before, after]) => [before, allFailed(after)]));
    if (ps[i]! <= ALPHA) {
      failed.push(`${name} is ${drop} (p ${pText(ps[i]!)}).`);
    } else if (pool.some(([, after]) => tooUnscored(after)) || (lost > 0 && worstPs[i]! <= ALPHA)) {
      unsettled.push(`${name} has ${plural(lost, "unscored trial")}, which could hide a regression.`);
    } else if (pool.length === 1 && tooUnscored(pool[0]![0])) {
      unsettled.push(`${name} has too many unscored trials in the baseline. Record the baseline again.`);
    } else if (observed[i]!.length === 0) {
      unsettled.push(`${name} shares no scored case with the baseline.`);
    } else if (mean(observed[i]!) < -1e-9 && signFlipAtMost(passedBefore) * pools.length > ALPHA) {
      unsettled.push(
        `${name} is ${drop}, with too few cases to test even a drop to 0%. Add cases, or use --min-pass.`,
      );
    }
  }
  const tests = pools.map((pool, i) => ({ pool, differences: observed[i]!, dropP: ps[i]! }));
  const changes = changesOf(tests, summary, baseline);
  const told = changes.flatMap((change) =>
    changeSentence(change.cell === null ? WHOLE_RUN : nameOf(summary.cells[change.cell]!, summary), change) ??
      []
  );
  const withChanges = (gate: Gate): Gate => ({ ...gate, reasons: [...gate.reasons, ...told], changes });
  if (failed.length + unsettled.length > 0) return withChanges(settle("baseline", failed, unsettled, ""));
  const missed = observed.reduce((most, one) => Math.max(most, -meanInterval(one, -1, 1).low), 0);
  const [added, dropped] = [summary, baseline].map(({ cells }) => cells.length - matches.length);
  const passed = `No cell is detectably worse. A drop of up to ${
    Math.ceil(missed * 100)
  } points could have been missed.`;
  const apart = added || dropped
    ? ` Not compared: ${plural(added!, "cell")} of this run and ${dropped} of the baseline.`
    : "";
  return withChanges(settle("baseline", [], [], passed + apart));
}

/** A factor that is fixed within each run is ignored, so that a new model can be held against an old one. */
function matchCells(before: readonly Cell[], after: readonly Cell[]): Match[] {
  const names = [before, after].flatMap((cells) => varying(cells.map(({ factors }) => factors)));
  const keyOf = (cell: Cell): string => cellKey(only(cell.factors, names));
  const earlier = new Map(before.map((cell) => [keyOf(cell), cell]));
  return after.filter((cell) => earlier.has(keyOf(cell))).map((cell) => [earlier.get(keyOf(cell))!, cell]);
}

function settle(gate: Gate["gate"], failed: string[], unsettled: string[], passed: string): Gate {
  if (failed.length > 0) return { gate, status: "failed", reasons: [...failed, ...unsettled] };
  if (unsettled.length > 0) return { gate, status: "unsettled", reasons: unsettled };
  return { gate, status: "passed", reasons: [passed] };
}

function incomplete({ missing, cells }: Summary): string[] {
  if (missing > 0) return [`${plural(missing, "trial")} did not run.`];
  return cells.length === 0 ? ["The run has no trial."] : [];
}

function unscored(cell: Cell): number {
  return cell.endpoint_errors + cell.inconclusive;
}

function tooUnscored(cell: Cell): boolean {
  return unscored(cell) > MAX_UNSCORED * (cell.n + unscored(cell));
}

function assuming(letter: "P" | "F", { factors, by_case }: CellOutcomes, kinds = /[EI]/g): CellOutcomes {
  return {
    factors,
    by_case: by_case.map((one) => ({ ...one, outcomes: one.outcomes.replace(kinds, letter) })),
  };
}

function allFailed(cell: CellOutcomes): CellOutcomes {
  return assuming("F", cell, /./g);
}

function rateOf({ by_case }: CellOutcomes): number {
  return mean(by_case.map(({ outcomes }) => outcomes.replaceAll("F", "").length / outcomes.length));
}

function nameOf(cell: Cell, { cells }: Summary): string {
  if (cells.length === 1) return "The run";
  const own = only(cell.factors, varying(cells.map(({ factors }) => factors)));
  return `Cell ${cells.indexOf(cell) + 1} (${factorsText(own)})`;
}

function precise(rate: number): number {
  return Math.round(rate * 10_000) / 100;
}
