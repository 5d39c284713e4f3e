import assert from "node:assert/strict";
import * as fc from "fast-check";
import { signFlip, signFlipAtMost } from "./sign-flip.ts";

Deno.test("with one try a case, the test is statsmodels' exact McNemar", () => {
  assert.equal(signFlip([...Array(15).fill(1), ...Array(5).fill(-1), 0, 0]).toFixed(10), "0.0413894653");
  assert.equal(signFlip([0, 0]), 1);
});

Deno.test("the chance is the share of all sign patterns with a sum as low", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -6, max: 6 }), { maxLength: 9 }), (steps) => {
      const sums = steps.reduce((all, step) => all.flatMap((sum) => [sum + step, sum - step]), [0]);
      const share = sums.filter((sum) => sum <= sums[0]).length / sums.length;
      assert.equal(signFlipAtMost(steps.map((step) => step / 6)), share);
    }),
    { seed: 1 },
  );
});
