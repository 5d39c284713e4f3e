import assert from "node:assert/strict";
import { seededRandom } from "../../base/random.ts";
import { decide } from "./decide.ts";

const of = (passed, failed, id = "CAUSE", errors = 0) => ({
  passed,
  failed,
  errors,
  failures: { [id]: failed },
});
const results = (baseline, ...changes) => decide("CAUSE", baseline, changes).map(({ result }) => result);

Deno.test("five of five confirms, none of five rejects, and the middle decides nothing", () => {
  assert.deepEqual(
    results(of(0, 5), of(5, 0), of(0, 5), of(3, 2), of(1, 4), of(0, 0, "", 5)),
    ["confirmed", "rejected", "undecided", "undecided", "undecided"],
  );
});

Deno.test("a baseline that passes, fails in another way or only errs decides nothing", () => {
  for (const baseline of [of(20, 0), of(0, 20, "OTHER"), of(0, 0, "", 20)]) {
    assert.deepEqual(results(baseline, of(20, 0), of(0, 20)), ["undecided", "undecided"]);
  }
});

Deno.test("where no change has any effect, under 5% of retests confirm one", () => {
  const random = seededRandom("null");
  for (const [repeats, rate] of [[5, 0.5], [10, 0.3], [30, 0.5], [30, 0.8]]) {
    const draw = () => {
      const passed = Array.from({ length: repeats }).filter(() => random.next() < rate).length;
      return of(passed, repeats - passed);
    };
    const wrong = Array.from({ length: 1000 })
      .filter(() => results(...Array.from({ length: 6 }, draw)).includes("confirmed"));
    assert.ok(wrong.length < 50, `${wrong.length} of 1000 with ${repeats} repeats`);
  }
});
