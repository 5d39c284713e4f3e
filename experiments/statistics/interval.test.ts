import assert from "node:assert/strict";
import * as fc from "fast-check";
import { chanceAboveZero } from "./exponential-sum.ts";
import { meanInterval } from "./interval.ts";

Deno.test("with one try a case, the interval is statsmodels' Clopper–Pearson", () => {
  const known = [[7, 10, 0.347547, 0.93326], [0, 10, 0, 0.308497], [1500, 2000, 0.730415, 0.76885], [
    1,
    1,
    0.025,
    1,
  ]];
  for (const [passed, n, ...ends] of known) {
    const { low, high } = meanInterval(Array.from({ length: n }, (_, i) => Number(i < passed)));
    assert.ok(Math.abs(low - ends[0]) + Math.abs(high - ends[1]) < 2e-5, `${passed}/${n}: ${low} to ${high}`);
  }
});

Deno.test("scores that all agree still leave room for an unseen case", () => {
  const { low, high } = meanInterval(Array(10).fill(0), -1, 1);
  assert.deepEqual([low.toFixed(4), high.toFixed(4)], ["-0.3085", "0.3085"]);
});

/** Exponentials have no memory, so the two sides can be used up one term at a time. */
function race([gain, ...gains], [loss, ...losses]) {
  if (gain === undefined || loss === undefined) return Number(gain !== undefined);
  return (gain * race([gain, ...gains], losses) + loss * race(gains, [loss, ...losses])) / (gain + loss);
}

Deno.test("the integral agrees with the exact recursion", () => {
  const side = fc.array(fc.integer({ min: 1, max: 1000 }).map((n) => (n / 1000) ** 2), {
    minLength: 1,
    maxLength: 7,
  });
  fc.assert(
    fc.property(side, side, (gains, losses) => {
      const terms = [...gains, ...losses.map((loss) => -loss)].map((value) => [value, 1]);
      assert.ok(Math.abs(chanceAboveZero(terms) - race(gains, losses)) < 1e-5);
    }),
    { seed: 1, numRuns: 300 },
  );
});
