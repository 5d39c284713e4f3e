import { chanceAboveZero, type Term } from "./exponential-sum.ts";

/** The chance of a wrong claim that intervals and tests allow. */
export const ALPHA = 0.05;

export interface Interval {
  low: number;
  high: number;
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/**
 * Gaffke's 95% interval for the mean of independent scores between `min` and `max`.
 *
 * Each end is a quantile of the scores' mean under uniformly random weights, after one more score is added at
 * that extreme. The added score stands for the kind of case that a small suite has not met, so the interval does
 * not collapse when all scores agree. For scores of 0 and 1 it is the Clopper–Pearson interval.
 */
export function meanInterval(scores: readonly number[], min = 0, max = 1): Interval {
  const counts = new Map<number, number>();
  for (const score of scores) counts.set(score, (counts.get(score) ?? 0) + 1);
  const terms: Term[] = [...counts];
  return {
    low: 0 - upperEnd(terms.map(([score, count]) => [-score, count]), -max, -min),
    high: upperEnd(terms, min, max),
  };
}

function upperEnd(scores: readonly Term[], min: number, max: number): number {
  const terms: Term[] = [...scores, [max, 1]];
  // Independent exponentials, divided by their sum, are uniformly random weights.
  const above = (end: number): number => chanceAboveZero(terms.map(([score, count]) => [score - end, count]));
  // On this scale a tail is nearly a straight line, so few steps find the end.
  const straight = (chance: number): number => Math.sqrt(-Math.log(chance));
  return rootOf((end) => straight(above(end)) - straight(ALPHA / 2), min, max);
}

/** Where a rising function crosses 0: false position, and halving while an end is unknown or stuck. */
function rootOf(f: (x: number) => number, low: number, high: number): number {
  let [below, above] = [-Infinity, Infinity];
  for (let step = 1; high - low > 1e-7; step++) {
    const share = Number.isFinite(above - below) && step % 4 !== 0 ? below / (below - above) : 0.5;
    const x = low + share * (high - low);
    const y = f(x);
    if (Math.abs(y) < 1e-6) return x;
    if (y < 0) [low, below] = [x, y];
    else [high, above] = [x, y];
  }
  return high;
}
