import assert from "node:assert/strict";
import { MemoryRows } from "./memory-rows.ts";
import { MemoryState } from "./memory-state.ts";

const linesOf = async (rows, ...args) => (await Array.fromAsync(rows.read(...args))).map((row) => row.line);

Deno.test("rows are read and cleared by scope, from a position on", async () => {
  const rows = new MemoryRows(1000);
  for (const [scope, line] of [["", "横浜"], ["a", "two"], ["", "three"]]) rows.append(scope, line);
  assert.deepEqual(await linesOf(rows, ""), ["横浜", "three"]);
  assert.deepEqual(await linesOf(rows, "", 1), ["three"]);
  await rows.clear("");
  assert.deepEqual([await linesOf(rows, ""), await linesOf(rows, "a")], [[], ["two"]]);
});

Deno.test("past the limit the oldest rows are dropped and counted", async () => {
  const rows = new MemoryRows(1000);
  const all = Array.from({ length: 500 }, (_, n) => `${n}${"é".repeat(n % 70)}`);
  for (const line of all) rows.append("", line);
  rows.append("", "x".repeat(1001));
  const kept = await linesOf(rows, "");
  assert.ok(kept.length > 10 && new Blob(kept).size <= 1000);
  assert.deepEqual(kept, all.slice(-kept.length));
  assert.equal(await rows.dropped(""), 501 - kept.length);
});

Deno.test("state expires, and is cleared by prefix", async () => {
  let now = 0;
  const state = new MemoryState(() => now);
  for (const key of ["a/1", "a/1", "b/1"]) await state.update(key, (count = 0) => count + 1);
  await state.update("brief", () => 1, 10);
  assert.deepEqual([await state.get("a/1"), await state.get("brief")], [2, 1]);
  now = 10;
  await state.clear("a/");
  assert.deepEqual([await state.get("a/1"), await state.get("b/1"), await state.get("brief")], [
    undefined,
    1,
    undefined,
  ]);
});
