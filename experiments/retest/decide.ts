import { binomialAtMost, fisherGreater, holm } from "../statistics/exact.ts";
import type { Outcome } from "./judge.ts";

/** What came of sending one request several times. */
export interface Tally {
  passed: number;
  failed: number;
  /** No reply that could be judged. They count neither way. */
  errors: number;
  /** How often each anti-pattern came. */
  failures: Record<string, number>;
  /** The last of the errors. */
  error?: string;
}

export interface Decision {
  result: "confirmed" | "rejected" | "undecided";
  /** Against the baseline, adjusted for the number of changes. */
  p: number;
}

const LEVEL = 0.05;

export function tally(outcomes: readonly Outcome[]): Tally {
  const sum: Tally = { passed: 0, failed: 0, errors: 0, failures: {} };
  for (const outcome of outcomes) {
    if ("passed" in outcome) sum.passed++;
    else if ("error" in outcome) [sum.errors, sum.error] = [sum.errors + 1, outcome.error];
    else {
      sum.failed++;
      sum.failures[outcome.failed] = (sum.failures[outcome.failed] ?? 0) + 1;
    }
  }
  return sum;
}

/** A decision for each change. A reply of the baseline counts against it only if it shows the same cause. */
export function decide(cause: string, baseline: Tally, changes: readonly Tally[]): Decision[] {
  const reproduced = baseline.failures[cause] ?? 0;
  const judged = baseline.passed + baseline.failed;
  const counts = changes.map(({ passed, failed }) => ({ passed, n: passed + failed }));
  const adjusted = holm(
    counts.map((count) => fisherGreater(count, { passed: judged - reproduced, n: judged })),
  );
  return adjusted.map((p, index) => {
    if (reproduced === 0) return { result: "undecided", p };
    // A chance of exactly 1 in 20 must not fall on either side by rounding.
    if (p <= LEVEL + 1e-12) return { result: "confirmed", p };
    return { result: binomialAtMost(counts[index]!, 0.5) <= LEVEL ? "rejected" : "undecided", p };
  });
}
