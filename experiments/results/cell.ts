import type { Count } from "../statistics/exact.ts";
import { mean, meanInterval } from "../statistics/interval.ts";
import { passK } from "../statistics/pass-k.ts";
import { commonFailure, confusionOf, failuresOf } from "./mistakes.ts";
import type { Cell, Estimate } from "./summary.ts";
import type { Measure, Trial } from "./trial.ts";

const LETTERS = { pass: "P", fail: "F", endpoint_error: "E", inconclusive: "I" };
const MAX_SMALL_K = 10;

export function isScored({ outcome }: Trial): boolean {
  return outcome === "pass" || outcome === "fail";
}

/** The figures of one cell, from its trials. */
export function summarizeCell(trials: readonly Trial[]): Cell {
  const scored = trials.filter(isScored);
  const passes = countByCase(scored, (trial) => trial.outcome === "pass");
  const latencies = known(scored.map((trial) => trial.latency_ms)).sort((a, b) => a - b);
  const { catalog } = trials.find((trial) => trial.catalog) ?? {};
  return {
    factors: trials[0]!.cell,
    ...totalsOf(trials),
    ...estimate(passes.map(({ passed, n }) => passed / n)),
    pass_k: passKs(passes),
    right_tool: measureOf(scored, "right_tool"),
    invented_tool: measureOf(scored, "invented_tool"),
    schema_valid: measureOf(scored, "schema_valid"),
    server_accepted: measureOf(scored, "server_accepted"),
    rightly_no_call: measureOf(scored, "rightly_no_call"),
    mean_input_tokens: meanOrNull(known(scored.map((trial) => trial.input_tokens))),
    mean_output_tokens: meanOrNull(known(scored.map((trial) => trial.output_tokens))),
    median_latency_ms: quantile(latencies, 0.5),
    p95_latency_ms: quantile(latencies, 0.95),
    failures: failuresOf(scored),
    confusion: confusionOf(scored),
    by_case: Array.from(Map.groupBy(trials, (trial) => trial.case), ([id, own]) => ({
      case: id,
      outcomes: own.sort((a, b) => a.repeat - b.repeat).map(({ outcome }) => LETTERS[outcome]).join(""),
      expected: own[0]!.expected.map(({ name }) => name),
      ...own.some(({ outcome }) => outcome === "fail") && { failure: commonFailure(own) },
    })),
    ...catalog && { catalog_id: catalog.id },
  };
}

export function totalsOf(
  trials: readonly Trial[],
): Pick<Cell, "n" | "passed" | "endpoint_errors" | "inconclusive"> {
  const counts = { pass: 0, fail: 0, endpoint_error: 0, inconclusive: 0 };
  for (const { outcome } of trials) counts[outcome]++;
  const { pass, fail, endpoint_error, inconclusive } = counts;
  return { n: pass + fail, passed: pass, endpoint_errors: endpoint_error, inconclusive };
}

/** More decimals would be noise: the intervals are good to five. */
export function rounded(value: number): number {
  return Math.round(value * 1e6) / 1e6 || 0;
}

/** Each case counts once, however often it was repeated: its repeats are not independent evidence. */
function estimate(scores: number[]): Estimate {
  if (scores.length === 0) return { cases: 0, rate: null, low: null, high: null };
  const { low, high } = meanInterval(scores);
  return { cases: scores.length, rate: rounded(mean(scores)), low: rounded(low), high: rounded(high) };
}

function countByCase(trials: readonly Trial[], holds: (trial: Trial) => boolean): Count[] {
  return Array.from(
    Map.groupBy(trials, (trial) => trial.case).values(),
    (own) => ({ n: own.length, passed: own.filter(holds).length }),
  );
}

function measureOf(scored: readonly Trial[], name: Measure): Cell[Measure] {
  const applying = scored.filter((trial) => trial[name] !== null);
  const counts = countByCase(applying, (trial) => trial[name] === true);
  return {
    n: applying.length,
    count: counts.reduce((sum, { passed }) => sum + passed, 0),
    ...estimate(counts.map(({ passed, n }) => passed / n)),
  };
}

function passKs(passes: Count[]): Cell["pass_k"] {
  const most = passes.reduce((highest, { n }) => Math.max(highest, n), 0);
  const ks = Array.from({ length: Math.min(most, MAX_SMALL_K) }, (_, i) => i + 1);
  if (most > MAX_SMALL_K) ks.push(most);
  return ks.map((k) => ({
    k,
    ...estimate(passes.filter(({ n }) => n >= k).map((count) => passK(count, k))),
  }));
}

function known(values: (number | null)[]): number[] {
  return values.filter((value) => value !== null);
}

function meanOrNull(values: number[]): number | null {
  return values.length === 0 ? null : rounded(mean(values));
}

function quantile(sorted: number[], share: number): number | null {
  if (sorted.length === 0) return null;
  const at = (sorted.length - 1) * share;
  const below = sorted[Math.floor(at)]!;
  return rounded(below + (sorted[Math.ceil(at)]! - below) * (at % 1));
}
