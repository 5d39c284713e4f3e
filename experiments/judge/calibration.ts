import { type Interval, mean, meanInterval } from "../statistics/interval.ts";

/** A mean over `n` answers, with its 95% interval. */
export interface Estimate extends Interval {
  value: number;
  n: number;
}

/** A probability that was declared, and whether the thing came true. */
export interface Claim {
  declared: number;
  held: boolean;
}

/** The claims above `from` and up to `to`. The first bin also takes 0. */
export interface Bin {
  from: number;
  to: number;
  declared: number;
  observed: Estimate;
}

const BINS = 10;
const STEPS = 1000;

export function estimate(values: readonly number[], max = 1): Estimate | null {
  if (values.length === 0) return null;
  // Probabilities that sum to a little over 1 can take a Brier score past its range.
  const around = (change: (value: number) => number): Interval =>
    meanInterval(values.map((value) => Math.min(change(value), max)), 0, max);
  // The interval's cost grows with the number of distinct values, so many are rounded, outwards.
  const { low, high } = new Set(values).size <= STEPS ? around((value) => value) : {
    low: around((value) => Math.floor(value * STEPS) / STEPS).low,
    high: around((value) => Math.ceil(value * STEPS) / STEPS).high,
  };
  return { value: mean(values), low, high, n: values.length };
}

/** The points of a reliability diagram. Empty bins are left out. */
export function binsOf(claims: readonly Claim[]): Bin[] {
  const groups = Map.groupBy(claims, ({ declared }) => Math.max(0, Math.ceil(declared * BINS - 1e-9) - 1));
  return [...groups].sort(([a], [b]) => a - b).map(([index, own]) => ({
    from: index / BINS,
    to: (index + 1) / BINS,
    declared: mean(own.map(({ declared }) => declared)),
    observed: estimate(own.map(({ held }) => Number(held)))!,
  }));
}

/**
 * The expected calibration error. Its interval takes, in each bin, the smallest and largest gap that the bin's own
 * interval allows. A bootstrap would not do: noise only adds to an absolute gap, so it would call every judge
 * miscalibrated.
 */
export function calibrationError(bins: readonly Bin[]): Estimate | null {
  const n = bins.reduce((sum, { observed }) => sum + observed.n, 0);
  if (n === 0) return null;
  const weighted = (gap: (declared: number, observed: Estimate) => number): number =>
    bins.reduce((sum, { declared, observed }) => sum + gap(declared, observed) * observed.n / n, 0);
  return {
    value: weighted((declared, { value }) => Math.abs(value - declared)),
    low: weighted((declared, { low, high }) => Math.max(0, low - declared, declared - high)),
    high: weighted((declared, { low, high }) => Math.max(declared - low, high - declared)),
    n,
  };
}
