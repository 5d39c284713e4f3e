/** A value, and how many times it occurs. */
export type Term = readonly [value: number, count: number];

const STEP = 0.15;

/**
 * The chance that Σ value × E is above 0, where each occurrence of a value has its own standard exponential E.
 *
 * It inverts the sum's moment generating function M: the chance is 1/π ∫ Re[M(s + iu) / (s + iu)] du over u ≥ 0,
 * for any s between 0 and M's first pole. Through the saddle point the integrand hardly oscillates, so a few
 * dozen points give five digits however many occurrences there are.
 */
export function chanceAboveZero(terms: readonly Term[]): number {
  if (terms.every(([value]) => value <= 0)) return 0;
  if (terms.every(([value]) => value >= 0)) return 1;
  // The integrand is tame only for the smaller tail.
  if (terms.reduce((sum, [value, count]) => sum + value * count, 0) > 0) {
    return 1 - chanceAboveZero(terms.map(([value, count]) => [-value, count]));
  }
  const s = saddlePoint(terms);
  const curvature = terms.reduce(
    (sum, [value, count]) => sum + count * (value / (1 - s * value)) ** 2,
    s ** -2,
  );
  const width = 1 / Math.sqrt(curvature);
  let total = 0;
  for (let t = 0; t < 40; t += STEP) {
    const u = width * Math.sinh(t);
    let logSize = -Math.log(s * s + u * u) / 2;
    let angle = -Math.atan2(u, s);
    for (const [value, count] of terms) {
      const real = 1 - s * value;
      logSize -= count * Math.log(real * real + (u * value) ** 2) / 2;
      angle += count * Math.atan2(u * value, real);
    }
    const size = Math.exp(logSize) * Math.cosh(t);
    total += size * Math.cos(angle) * (t === 0 ? 0.5 : 1);
    if (size <= 1e-9 * total) break;
  }
  return total * width * STEP / Math.PI;
}

/** Where M(s) / s is least. It need not be exact. */
function saddlePoint(terms: readonly Term[]): number {
  let low = 0;
  let high = 1 / terms.reduce((most, [value]) => Math.max(most, value), 0);
  for (let i = 0; i < 24; i++) {
    const s = (low + high) / 2;
    const slope = terms.reduce((sum, [value, count]) => sum + count * value / (1 - s * value), -1 / s);
    if (slope > 0) high = s;
    else low = s;
  }
  return (low + high) / 2;
}
