import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readLines } from "./lines.ts";

Deno.test("lines read the same wherever the chunks are cut, and a long one is skipped", async () => {
  const bytes = new TextEncoder().encode(`\uFEFF横浜\r\n\n${"x".repeat(40)}\nlast`);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(bytes.length)), async (cuts) => {
      const ends = [...cuts.sort((a, b) => a - b), bytes.length];
      const chunks = ends.map((end, i) => bytes.slice(ends[i - 1] ?? 0, end));
      assert.deepEqual(await Array.fromAsync(readLines(ReadableStream.from(chunks), 20)), [
        "横浜",
        "",
        null,
        "last",
      ]);
    }),
    { seed: 1 },
  );
});
