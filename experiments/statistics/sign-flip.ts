/** Differences are rounded to this many steps at most, which bounds the work. The test stays exact. */
const MAX_STEPS = 120;

/**
 * The exact sign-flip test, one-sided: the chance of a sum this low or lower if each difference, from -1 to 1,
 * was as likely to have the other sign. For differences of -1, 0 and 1 it is McNemar's exact test.
 */
export function signFlipAtMost(differences: readonly number[]): number {
  const steps = wholeSteps(differences.filter((difference) => difference !== 0));
  const gained = steps.reduce((sum, step) => sum + Math.max(0, step), 0);
  // chances[sum]: that the differences so far which came out positive add up to `sum`.
  const chances = new Float64Array(gained + 1);
  chances[0] = 1;
  let reach = 0;
  for (const size of steps.map(Math.abs)) {
    reach = Math.min(gained, reach + size);
    for (let sum = reach; sum >= 0; sum--) {
      chances[sum] = (chances[sum]! + (sum >= size ? chances[sum - size]! : 0)) / 2;
    }
  }
  return Math.min(1, chances.reduce((total, chance) => total + chance, 0));
}

/** Two-sided. */
export function signFlip(differences: readonly number[]): number {
  const sum = wholeSteps(differences).reduce((total, step) => total + step, 0);
  return Math.min(
    1,
    2 * signFlipAtMost(sum > 0 ? differences.map((difference) => -difference) : differences),
  );
}

/** The differences on the coarsest grid that holds them. Only their sizes choose it, never their signs. */
function wholeSteps(differences: readonly number[]): number[] {
  const sizes = [...new Set(differences.map(Math.abs))];
  let steps = 1;
  const misfit = (size: number): boolean => Math.abs(size * steps - Math.round(size * steps)) > 1e-9;
  while (steps < MAX_STEPS && sizes.some(misfit)) steps++;
  return differences.map((difference) => Math.sign(difference) * Math.round(Math.abs(difference) * steps));
}
