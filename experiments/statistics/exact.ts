/** So many successes in so many tries. */
export interface Count {
  passed: number;
  n: number;
}

/** Fisher's exact test, one-sided: the chance that `treated` does at least this well if both have one rate. */
export function fisherGreater(treated: Count, control: Count): number {
  const passed = treated.passed + control.passed;
  const all = logChoose(treated.n + control.n, passed);
  let p = 0;
  for (let own = treated.passed; own <= Math.min(treated.n, passed); own++) {
    p += Math.exp(logChoose(treated.n, own) + logChoose(control.n, passed - own) - all);
  }
  return Math.min(1, p);
}

/** The exact binomial test, one-sided: the chance of so few successes or fewer at a rate between 0 and 1. */
export function binomialAtMost({ passed, n }: Count, rate: number): number {
  let p = 0;
  for (let k = 0; k <= passed; k++) {
    p += Math.exp(logChoose(n, k) + k * Math.log(rate) + (n - k) * Math.log1p(-rate));
  }
  return Math.min(1, p);
}

/** Holm's adjustment, in the same order. At any level, it bounds the chance of one false finding among them all. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let highest = 0;
  for (const [rank, [index, p]] of [...pValues.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    highest = Math.max(highest, Math.min(1, p * (pValues.length - rank)));
    adjusted[index] = highest;
  }
  return adjusted;
}

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let i = 1; i <= Math.min(k, n - k); i++) sum += Math.log((n + 1 - i) / i);
  return sum;
}
