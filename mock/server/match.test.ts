import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ARGUMENTS_PATTERN, describeDifference, differences, literal, matches } from "./match.ts";

Deno.test("each operator takes what it should, and nothing else", () => {
  const cases = [
    [{ $regex: "^Crash" }, ["Crash now"], ["A crash", 7, undefined]],
    [{ $regex: "(?i)^crash" }, ["CRASH"], ["a crash"]],
    [{ $contains: "ug" }, ["bug", ["ug"]], ["bag", ["bug"], null]],
    [{ $contains: { id: 1 } }, [[{ id: 2 }, { id: 1, more: 0 }]], [[], { id: 1 }]],
    [{ $in: [1, { $gt: 5 }] }, [1, 6], [2, "1"]],
    [{ $not: "a" }, ["b", undefined], ["a"]],
    [{ $exists: true }, [null, 0], [undefined]],
    [{ $exists: false }, [undefined], [null]],
    [{ $gte: 1, $lt: 3 }, [1, 2.5], [0, 3, "2", null]],
    [{ $gt: "2024-01", $lte: "2024-06" }, ["2024-06"], ["2024-01", 2024]],
    [[1, { a: 1 }], [[1, { a: 1, b: 2 }]], [[1], [1, { a: 1 }, 3]]],
    [{ $$top: 1 }, [{ $top: 1 }], [{ $$top: 1 }]],
    [{ constructor: { $exists: false } }, [{}], [{ constructor: 1 }]],
  ];
  for (const [pattern, yes, no] of cases) {
    for (const value of yes) assert.ok(matches(pattern, value), JSON.stringify([pattern, value]));
    for (const value of no) assert.ok(!matches(pattern, value), JSON.stringify([pattern, value]));
  }
});

Deno.test("a difference names its path, and with exact also a further key", () => {
  const found = differences({ a: [{ b: 1 }], c: "x" }, { a: [{ b: 2, z: 0 }] }, true);
  assert.deepEqual(found.map((difference) => describeDifference(difference)), [
    "arguments.a[0].b: expected 1, got 2",
    "arguments.a[0].z: expected nothing, got 0",
    'arguments.c: expected "x", got nothing',
  ]);
});

Deno.test("any JSON is a valid pattern for itself once it is made literal", () => {
  const key = fc.constantFrom("$regex", "$$a", "$", "$top", "a", "toString");
  const args = fc.dictionary(key, fc.oneof(fc.jsonValue(), fc.dictionary(key, fc.jsonValue())));
  fc.assert(fc.property(args, (value) => matches(ARGUMENTS_PATTERN.parse(literal(value)), value, true)), {
    seed: 1,
  });
});

Deno.test("a regex that would backtrack for ever ends", () => {
  assert.ok(!matches({ $regex: "^(a+)+$" }, `${"a".repeat(100_000)}!`));
});
