// What every store must do. `open(maxBytes)` gives an empty one that is closed by `await using`.
import assert from "node:assert/strict";
import { eventually } from "./process.ts";

export const linesOf = async (rows, ...args) =>
  (await Array.fromAsync(rows.read(...args))).map((row) => row.line);

const AWKWARD = ["'; drop table rows; --", "nul\0", "lone\ud800", "横浜😀", "100%_\\", "x".repeat(20_000)];

export function storeContract(name, open) {
  const test = (behaviour, run, maxBytes = 2 ** 24) =>
    Deno.test(`${name}: ${behaviour}`, async () => {
      await using store = await open(maxBytes);
      await run(store);
    });

  test("rows are read and cleared by scope, from a position on", async ({ rows }) => {
    for (const [scope, line] of [["", "横浜"], ["a", "two"], ["", "three"]]) await rows.append(scope, line);
    assert.deepEqual(await linesOf(rows, ""), ["横浜", "three"]);
    assert.deepEqual(await linesOf(rows, "", 1), ["three"]);
    await rows.clear("");
    assert.deepEqual([await linesOf(rows, ""), await linesOf(rows, "a")], [[], ["two"]]);
    await rows.append("", "four");
    assert.deepEqual(await Array.fromAsync(rows.read("")), [{ position: 4, line: "four" }]);
  });

  test("rows that are appended at once keep their order and their text", async ({ rows }) => {
    const all = Array.from({ length: 2500 }, (_, n) => JSON.stringify([n, AWKWARD[n % AWKWARD.length]]));
    await Promise.all(all.map((line) => rows.append("", line)));
    assert.deepEqual(await linesOf(rows, ""), all);
  });

  test("a read ends at the rows that were there when it began", async ({ rows }) => {
    await rows.append("", "one");
    const seen = [];
    for await (const { line } of rows.read("")) {
      if (seen.push(line) < 5) await rows.append("", "later");
    }
    assert.deepEqual(seen, ["one"]);
  });

  test("past the limit the oldest rows are dropped and counted", async ({ rows }) => {
    const all = Array.from({ length: 500 }, (_, n) => `${n}${"é".repeat(n % 70)}`);
    await Promise.all(all.map((line) => rows.append("", line)));
    await rows.append("", "x".repeat(1001));
    await eventually(async () => new Blob(await linesOf(rows, "")).size <= 1000);
    const kept = await linesOf(rows, "");
    assert.ok(kept.length > 10);
    assert.deepEqual(kept, all.slice(-kept.length));
    assert.deepEqual([await rows.dropped(""), await rows.dropped("a")], [501 - kept.length, 0]);
    await rows.clear("");
    assert.equal(await rows.dropped(""), 0);
  }, 1000);

  test("state expires, and is cleared by prefix", async ({ state }) => {
    for (const key of ["a%/1", "a%/1", "ab/1"]) await state.update(key, (count = 0) => count + 1);
    await state.update("brief", () => 5, 20);
    assert.equal(await state.get("a%/1"), 2);
    await eventually(async () => await state.get("brief") === undefined);
    assert.equal(await state.update("brief", (count = 0) => count + 1), 1);
    await state.clear("a%");
    assert.deepEqual([await state.get("a%/1"), await state.get("ab/1")], [undefined, 1]);
  });

  test("any text can be a key or a value", async ({ state }) => {
    for (const text of AWKWARD) await state.update(text, () => ({ [text]: text }));
    for (const text of AWKWARD) assert.deepEqual(await state.get(text), { [text]: text });
    await state.clear("nul\0");
    assert.equal(await state.get("nul\0"), undefined);
  });

  test("updates at once each see the one before, and one that throws changes nothing", async ({ state }) => {
    const outcomes = await Promise.allSettled(
      Array.from({ length: 100 }, async (_, n) =>
        await state.update("count", (count = 0) => {
          if (n % 10 === 0) throw new Error("Refused.");
          return count + 1;
        })),
    );
    const counts = outcomes.flatMap(({ value }) => value ?? []);
    assert.deepEqual(counts, Array.from({ length: 90 }, (_, n) => n + 1));
    assert.equal(outcomes[0].reason.message, "Refused.");
    assert.equal(await state.get("count"), 90);
  });
}
