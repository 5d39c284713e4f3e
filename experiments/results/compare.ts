import { without } from "../../base/json.ts";
import { holm } from "../statistics/exact.ts";
import { ALPHA, mean, meanInterval } from "../statistics/interval.ts";
import { casesNeeded } from "../statistics/sample-size.ts";
import { signFlip } from "../statistics/sign-flip.ts";
import { rounded } from "./cell.ts";
import { only, varying } from "./factors.ts";
import type { CellOutcomes, Comparison } from "./summary.ts";
import { cellKey } from "./trial.ts";

type Pair = [from: number, to: number];

export type Tested = Pick<Comparison, "from" | "to" | "cells" | "p" | "adjusted_p" | "verdict"> & {
  differences: number[];
};

/** Each comparison of a run, with its verdict and an interval for the difference. */
export function compareCells(cells: readonly CellOutcomes[]): Comparison[] {
  const tests = testCells(cells);
  // Holm's level for the next difference to be found.
  const level = ALPHA / tests.filter(({ verdict }) => verdict === "no detectable difference").length;
  return tests.map(({ differences, p, adjusted_p, verdict, ...which }) => {
    const interval = meanInterval(differences, -1, 1);
    // The interval is more cautious than the test. Cut at 0, it claims nothing that the verdict does not.
    const low = verdict === "better" ? Math.max(0, interval.low) : interval.low;
    const high = verdict === "worse" ? Math.min(0, interval.high) : interval.high;
    return {
      ...which,
      cases: differences.length,
      difference: rounded(mean(differences)),
      low: rounded(low),
      high: rounded(high),
      p,
      adjusted_p,
      verdict,
      could_miss: verdict === "no detectable difference" ? rounded(Math.max(-low, high)) : null,
      cases_needed: verdict === "no detectable difference" ? casesNeeded(differences, level) : null,
    };
  });
}

/** The tests alone. They are one family, so that the chance of any false winner in the run is at most 5%. */
export function testCells(cells: readonly CellOutcomes[]): Tested[] {
  const changes = [
    ...Map.groupBy(pairsOf(cells), (pair) => {
      const { from, to } = changeOf(cells, pair);
      return cellKey(from) + cellKey(to);
    }).values(),
  ];
  const pools = [...changes.filter((pairs) => pairs.length > 1), ...changes.flat().map((pair) => [pair])];
  const tests = pools.map((pairs) => ({
    ...changeOf(cells, pairs[0]!),
    cells: pairs.length > 1 ? null : pairs[0]!,
    differences: pairedDifferences(pairs.map(([from, to]) => [cells[from]!, cells[to]!])),
  })).filter(({ differences }) => differences.length > 0);
  const ps = tests.map(({ differences }) => signFlip(differences));
  return holm(ps).map((adjusted_p, i) => {
    const direction = mean(tests[i]!.differences) > 0 ? "better" : "worse";
    return {
      ...tests[i]!,
      p: ps[i]!,
      adjusted_p,
      verdict: adjusted_p <= ALPHA ? direction : "no detectable difference",
    };
  });
}

/**
 * For each case that both sides scored, its pass rate after minus before, over all the pairs. Where one side
 * has more scored repeats, its last ones are left out: unequal counts would skew the difference between
 * identical models, and the test rests on its being symmetric.
 */
export function pairedDifferences(pairs: readonly (readonly [CellOutcomes, CellOutcomes])[]): number[] {
  const totals = new Map<string, { gained: number; n: number }>();
  for (const [from, to] of pairs) {
    const earlier = new Map(from.by_case.map((one) => [one.case, one.outcomes]));
    for (const { case: id, outcomes } of to.by_case) {
      const [before, after] = [(earlier.get(id) ?? "").replace(/[EI]/g, ""), outcomes.replace(/[EI]/g, "")];
      const total = totals.get(id) ?? { gained: 0, n: 0 };
      for (let i = 0; i < Math.min(before.length, after.length); i++) {
        total.gained += Number(after[i] === "P") - Number(before[i] === "P");
        total.n++;
      }
      if (total.n > 0) totals.set(id, total);
    }
  }
  return Array.from(totals.values(), ({ gained, n }) => gained / n);
}

/** Cells that differ in one factor. A cell with no such neighbour is paired with every other. */
function pairsOf(cells: readonly CellOutcomes[]): Pair[] {
  const pairs: Pair[] = [];
  for (const name of varying(cells.map(({ factors }) => factors))) {
    // Levels keep one order throughout, so that every pair of a pool points the same way.
    const keys = cells.map(({ factors }) => cellKey(only(factors, [name])));
    const ranks = keys.map((key) => keys.indexOf(key));
    for (
      const row of Map.groupBy(cells.keys(), (at) => cellKey(without(cells[at]!.factors, [name]))).values()
    ) {
      row.sort((a, b) => ranks[a]! - ranks[b]!);
      for (const [i, from] of row.entries()) for (const to of row.slice(i + 1)) pairs.push([from, to]);
    }
  }
  const paired = new Set(pairs.flat());
  for (let from = 0; from < cells.length; from++) {
    for (let to = from + 1; to < cells.length; to++) {
      if (!paired.has(from) || !paired.has(to)) pairs.push([from, to]);
    }
  }
  return pairs;
}

function changeOf(cells: readonly CellOutcomes[], pair: Pair): Pick<Comparison, "from" | "to"> {
  const [from, to] = [cells[pair[0]]!.factors, cells[pair[1]]!.factors];
  const names = varying([from, to]);
  return { from: only(from, names), to: only(to, names) };
}
