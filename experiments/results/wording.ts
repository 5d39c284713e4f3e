import { without } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { ALPHA } from "../statistics/interval.ts";
import { factorsText, valueText, varying } from "./factors.ts";
import type { Cell, Comparison, Estimate, Summary } from "./summary.ts";
import type { Measure } from "./trial.ts";

export const MEASURE_NAMES: Record<Measure, string> = {
  right_tool: "Right tool",
  invented_tool: "Invented tool",
  schema_valid: "Schema valid",
  server_accepted: "Server accepted",
  rightly_no_call: "Rightly no call",
};

export const NO_CALL = "(no call)";
export const NO_STAGE = "(none broke)";

/** Only all and none read as 100% and 0%. */
export function percent(rate: number | null): string {
  if (rate === null) return "–";
  if (rate > 0.99 && rate < 1) return `${Math.min(99.9, Math.round(rate * 1000) / 10)}%`;
  if (rate > 0 && rate < 0.01) return `${Math.max(0.1, Math.round(rate * 1000) / 10)}%`;
  return `${Math.round(rate * 100)}%`;
}

/** Rounded outwards. */
export function intervalText({ low, high }: Estimate): string {
  return low === null || high === null ? "–" : `${Math.floor(low * 100)}–${Math.ceil(high * 100)}%`;
}

/** A difference of rates in percentage points, with its sign. */
export function points(difference: number, round: (value: number) => number = Math.round): string {
  const whole = round(difference * 100);
  return `${whole > 0 ? "+" : ""}${whole}`;
}

export function pointsRange({ low, high }: Comparison): string {
  return `${points(low, Math.floor)} to ${points(high, Math.ceil)}`;
}

export function pText(p: number): string {
  return p < 0.001 ? "<0.001" : p.toFixed(p < 0.1 ? 3 : 2);
}

export function amountText(amount: number | null): string {
  return amount === null ? "–" : Math.round(amount).toLocaleString("en-US");
}

/** `tools: 5 → 250`. */
export function changeText({ from, to }: Comparison): string {
  return varying([from, to]).map((name) => `${name}: ${valueText(from, name)} → ${valueText(to, name)}`).join(
    ", ",
  );
}

/** The k of the tables' pass^k column: the largest that every scored cell has. */
export function shownK(cells: readonly Cell[]): number {
  const scored = cells.filter(({ n }) => n > 0);
  const shared = scored[0]?.pass_k.findLast(({ k }) =>
    scored.every((cell) => cell.pass_k.some((own) => own.k === k))
  );
  return shared?.k ?? 1;
}

/** The size of the run, and the factors that all its cells share. */
export function headline({ cells, n, passed }: Summary): string {
  const cases = new Set(cells.flatMap((cell) => cell.by_case.map((one) => one.case))).size;
  const shared = factorsText(without(cells[0]?.factors ?? {}, varying(cells.map(({ factors }) => factors))));
  const size = `${plural(cells.length, "cell")}, ${plural(cases, "case")}: ${passed} of ${
    plural(n, "scored trial")
  } passed.`;
  return shared ? `${size} Throughout: ${shared}.` : size;
}

/** What a reader must know before trusting the rates. */
export function caveats(
  { cells, endpoint_errors, inconclusive, missing, after_made_up = 0 }: Summary,
): string[] {
  const uneven = cells.some(({ rate, passed, n }) => rate !== null && Math.abs(rate - passed / n) > 0.001);
  return [
    missing > 0 && `The run is incomplete: ${plural(missing, "trial")} did not run.`,
    endpoint_errors > 0 &&
    `The endpoint failed in ${plural(endpoint_errors, "trial")}, which no rate counts.`,
    inconclusive > 0 && `The recording cannot settle ${plural(inconclusive, "trial")}, which no rate counts.`,
    after_made_up > 0 &&
    `In ${
        plural(after_made_up, "failed trial")
      }, the model was right until it got an answer that the lab made up. ` +
      "If it needs real data to go on, give that tool an outputExample or a rule.",
    uneven && "Cases have unequal numbers of scored trials. Each case weighs the same in a rate.",
  ].filter((text) => text !== false);
}

/** The comparisons in a few sentences. */
export function conclusions({ cells, comparisons }: Summary): string[] {
  const { length } = comparisons;
  if (length === 0) return cells.length > 1 ? ["No two cells share a scored case, so none is compared."] : [];
  const open = comparisons.filter(({ could_miss }) => could_miss !== null);
  const found = length - open.length;
  const missed = Math.ceil(100 * open.reduce((most, { could_miss }) => Math.max(most, could_miss!), 0));
  // With n cases, the least p is 2 / 2^n.
  const needed = Math.ceil(Math.log2(2 * length / ALPHA));
  const [nearest] = open.filter((one) => one.cases_needed).sort((a, b) => a.cases_needed! - b.cases_needed!);
  const excludesZero = ({ low, high }: Comparison): boolean => low > 0 || high < 0;
  return [
    found === 0
      ? `No detectable difference in ${plural(length, "comparison")}.`
      : `${found} of ${plural(length, "comparison")} ${found === 1 ? "shows" : "show"} a real difference.`,
    open.length > 0 && `Where none was detected, one of up to ${missed} points could have been missed.`,
    comparisons.every(({ cases }) => cases < needed) &&
    `There are too few cases to detect any difference: that takes at least ${needed}, and more repeats do not help.`,
    nearest !== undefined &&
    `About ${amountText(nearest.cases_needed!)} cases like these would detect a difference of ${
      points(nearest.difference)
    } points${length > 1 ? ` (${changeText(nearest)})` : ""}, 4 times in 5.`,
    length > 1 && open.some(excludesZero) &&
    `An interval can exclude 0 without a verdict, since only p allows for making ${length} comparisons.`,
  ].filter((text) => text !== false);
}

/** At most `limit` comparisons, in their order. Pooled ones and real differences are kept first. */
export function chiefComparisons(comparisons: readonly Comparison[], limit: number): Comparison[] {
  const rank = ({ cells, could_miss }: Comparison): number => (cells ? 2 : 0) + (could_miss === null ? 0 : 1);
  const kept = new Set(comparisons.toSorted((a, b) => rank(a) - rank(b) || a.p - b.p).slice(0, limit));
  return comparisons.filter((one) => kept.has(one));
}
