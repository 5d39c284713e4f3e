import assert from "node:assert/strict";
import { seededRandom } from "./random.ts";

function draws(seed, count) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => random.int(0, 999_999));
}

Deno.test("a seed keeps its released values, as a number or as text", () => {
  assert.deepEqual(draws(42, 3), [646099, 788228, 281695]);
  assert.deepEqual(draws("42", 3), draws(42, 3));
});

Deno.test("seeds that are nearly the same give different values", () => {
  const seeds = [0, 1, -1, 1.5, 2 ** 32, 2 ** 32 + 1, "", "\0", "ab", "ba", "横浜", "😀", "😁"];
  assert.equal(new Set(seeds.map((seed) => draws(seed, 1)[0])).size, seeds.length);
});

Deno.test("int covers both ends evenly, within one seed and across consecutive seeds", () => {
  const one = seededRandom("dice");
  for (const roll of [() => one.int(-2, 3), (seed) => seededRandom(seed).int(-2, 3)]) {
    const faces = Map.groupBy(Array.from({ length: 12_000 }, (_, i) => roll(i)), (face) => face);
    assert.deepEqual([...faces.keys()].sort((a, b) => a - b), [-2, -1, 0, 1, 2, 3]);
    for (const rolls of faces.values()) assert.ok(Math.abs(rolls.length - 2000) < 160, `${rolls.length}`);
  }
});

Deno.test("pick reaches every item, and refuses an empty list", () => {
  const random = seededRandom(1);
  assert.deepEqual(new Set(Array.from({ length: 50 }, () => random.pick([..."abc"]))), new Set("abc"));
  assert.throws(() => random.pick([]), /empty list/);
});
