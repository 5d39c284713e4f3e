import assert from "node:assert/strict";
import { casesNeeded } from "./sample-size.ts";

const differences = (gained, lost, all) =>
  Array.from({ length: all }, (_, i) => i < gained ? 1 : i < gained + lost ? -1 : 0);

Deno.test("the advised number of cases is near the least that gives McNemar's exact test a power of 80%", () => {
  // From summing the exact test's rejections over the trinomial distribution.
  for (
    const [gained, lost, all, exact] of [[1, 0, 12, 94], [4, 0, 12, 23], [4, 1, 12, 55], [6, 3, 30, 249]]
  ) {
    const advised = casesNeeded(differences(gained, lost, all), 0.05);
    assert.ok(advised >= exact && advised <= exact * 1.25, `${advised} for ${exact}`);
  }
  assert.equal(casesNeeded(differences(2, 2, 12), 0.05), null);
});
