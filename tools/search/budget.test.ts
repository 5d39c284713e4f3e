import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fitBudget } from "./budget.ts";

Deno.test("chars is the length of the array, and no skipped tool would have fitted", () => {
  const tools = fc.array(
    fc.record({ name: fc.string({ unit: "binary" }), extra: fc.jsonValue({ maxDepth: 1 }) }),
  );
  const property = fc.property(tools, fc.integer({ min: 2, max: 400 }), (ranked, budget) => {
    const { tools, chars } = fitBudget(ranked, budget);
    assert.equal(chars, JSON.stringify(tools).length);
    assert.ok(chars <= budget);
    assert.deepEqual(tools, ranked.filter((tool) => tools.includes(tool)));
    for (const skipped of ranked.filter((tool) => !tools.includes(tool))) {
      assert.ok(JSON.stringify([...tools, skipped]).length > budget);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
