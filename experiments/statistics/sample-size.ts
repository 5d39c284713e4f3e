import { mean } from "./interval.ts";

/** The chance of a verdict that a sample size aims at. */
export const POWER = 0.8;

/**
 * About how many cases like these the two-sided sign-flip test needs at the level `alpha`, if their mean difference
 * is the true one. Null where that is 0. With one try a case, it is Connor's formula for McNemar's test.
 */
export function casesNeeded(differences: readonly number[], alpha: number): number | null {
  const size = Math.abs(mean(differences));
  if (!(size > 1e-9)) return null;
  const square = mean(differences.map((difference) => difference ** 2));
  const spread = zAbove(alpha / 2) * Math.sqrt(square) +
    zAbove(1 - POWER) * Math.sqrt(Math.max(0, square - size ** 2));
  const changed = differences.filter((difference) => difference !== 0);
  // The exact test is more cautious than its normal approximation, by half a step of the sum where signs are mixed.
  const mixed = changed.some((one) => one > 0) && changed.some((one) => one < 0);
  const step = mixed ? changed.reduce((least, one) => Math.min(least, Math.abs(one)), 1) : 0;
  const approximate = ((spread + Math.sqrt(spread ** 2 + 4 * size * step)) / (2 * size)) ** 2;
  const least = casesFor(Math.ceil(Math.log2(2 / alpha)), changed.length / differences.length);
  return roundedUp(Math.max(approximate, least, differences.length + 1));
}

/** The fewest cases among which `count` change with the chance `POWER`. Fewer changes give no verdict at all. */
function casesFor(count: number, share: number): number {
  // chances[k]: that exactly k of the cases so far changed.
  let chances = Array.from({ length: count }, (_, k) => Number(k === 0));
  for (let cases = 1;; cases++) {
    chances = chances.map((chance, k) => chance * (1 - share) + (chances[k - 1] ?? 0) * share);
    if (chances.reduce((sum, chance) => sum + chance) <= 1 - POWER) return cases;
  }
}

/** The normal quantile with this chance above it, up to 0.5. Abramowitz and Stegun's 26.2.23, good to 0.0005. */
function zAbove(chance: number): number {
  const t = Math.sqrt(-2 * Math.log(chance));
  return t -
    (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/** To two figures, since more would claim a precision that it lacks. */
function roundedUp(count: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(count)) - 1);
  return Math.ceil(count / unit) * unit;
}
