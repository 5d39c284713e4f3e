import assert from "node:assert/strict";
import { binomialAtMost, fisherGreater, holm } from "./exact.ts";

const close = (actual, wanted) => assert.ok(Math.abs(actual - wanted) < 1e-9, `${actual} is not ${wanted}`);
const of = (passed, n) => ({ passed, n });

Deno.test("Fisher's test gives the chances of the lady tasting tea", () => {
  close(fisherGreater(of(4, 4), of(0, 4)), 1 / 70);
  close(fisherGreater(of(3, 4), of(1, 4)), 17 / 70);
  close(fisherGreater(of(0, 4), of(4, 4)), 1);
  close(fisherGreater(of(0, 0), of(0, 5)), 1);
});

Deno.test("the binomial test sums the lower tail, also where factorials would overflow", () => {
  close(binomialAtMost(of(1, 10), 0.5), 11 / 1024);
  close(binomialAtMost(of(0, 3), 0.2), 0.512);
  close(binomialAtMost(of(1000, 2001), 0.5), 0.5);
});

Deno.test("Holm's adjustment keeps the order, and never ranks a larger p below a smaller", () => {
  holm([0.04, 0.01, 0.03, 0.9]).forEach((p, at) => close(p, [0.09, 0.04, 0.09, 0.9][at]));
});
