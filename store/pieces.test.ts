import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fileAt } from "../scripts/bench/long-session/content.ts";
import { PiecePool, textOf } from "./pieces.ts";

Deno.test("any texts come back as they were, in any order of release, and leave nothing behind", () => {
  const parts = [
    fileAt("a", 3000),
    fileAt("b", 700),
    "x".repeat(17_000),
    "😀".repeat(9000),
    "\ud800",
    "横\0",
  ];
  const text = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 5 }).map((list) =>
    list.join("")
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(text, fc.option(fc.nat())), { maxLength: 8 }), (steps) => {
      const pool = new PiecePool(256);
      const held = [];
      for (const [text, released] of steps) {
        held.push([text, pool.add(text)]);
        if (released !== null) pool.release(held.splice(released % held.length, 1)[0][1]);
        for (const [text, piece] of held) assert.ok(textOf(piece) === text);
      }
      for (const [, piece] of held) pool.release(piece);
      assert.equal(pool.bytes, 0);
    }),
    { seed: 1, numRuns: 40 },
  );
});

Deno.test("a history that grows, between a changing head and a fixed tail, takes room in step with its length", () => {
  function bytesAfter(rounds) {
    const pool = new PiecePool(768);
    const tail = fileAt("tools", 5000);
    for (let n = 0, history = ""; n < rounds; n++) pool.add(n + (history += fileAt(`${n}`, 600)) + tail);
    return pool.bytes;
  }
  assert.ok(bytesAfter(400) < 5 * bytesAfter(100));
});
