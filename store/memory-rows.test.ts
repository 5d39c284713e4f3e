import assert from "node:assert/strict";
import { fileAt, screenshotAt } from "../scripts/bench/long-session/content.ts";
import { linesOf } from "../tests/support/store-contract.ts";
import { MemoryRows } from "./memory-rows.ts";

/** Rows that each hold all that the one before held, and a file more. */
function growingRows(count, seed = "") {
  let history = fileAt(`${seed}tools`, 20_000);
  return Array.from(
    { length: count },
    (_, n) => JSON.stringify([n, history += `${fileAt(seed + n, 1500)}横浜😀`]),
  );
}

function test(behaviour, run, maxBytes) {
  Deno.test(behaviour, () => run({ rows: new MemoryRows(maxBytes) }));
}

test("what long rows repeat counts once towards the limit", async ({ rows }) => {
  const all = growingRows(60);
  assert.ok(all.join("").length > 4_000_000);
  for (const line of all) await rows.append("", line);
  assert.deepEqual(await linesOf(rows, ""), all);
  assert.deepEqual(await linesOf(rows, "", 58), all.slice(58));
  assert.equal(await rows.dropped(""), 0);
}, 2_000_000);

test(
  "long rows stay whole when the rows that first held their content are cleared or dropped",
  async ({ rows }) => {
    const all = growingRows(30).map((line, n) => line + screenshotAt(`${n}`, 30_000));
    for (const line of all.slice(0, 3)) await rows.append("a", line);
    await rows.append("", all[0]);
    await rows.clear("a");
    assert.deepEqual([await linesOf(rows, ""), await linesOf(rows, "a")], [[all[0]], []]);
    for (const line of all.slice(1)) await rows.append("", line);
    assert.ok(await rows.dropped("") > 10);
    const kept = await linesOf(rows, "");
    assert.ok(kept.length > 3);
    assert.deepEqual(kept, all.slice(-kept.length));
  },
  600_000,
);

test("one long row, sent again and again, does not pile up without end", async ({ rows }) => {
  const [line] = growingRows(1);
  await Promise.all(Array.from({ length: 400 }, () => rows.append("", line)));
  assert.ok(await rows.dropped("") > 0);
  assert.deepEqual(new Set(await linesOf(rows, "")), new Set([line]));
}, 100_000);
