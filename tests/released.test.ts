// What each release wrote and offered. A release adds a folder with what is new in it, and no file there is ever changed.
import assert from "node:assert/strict";
import { diagnose, readTrace } from "../mod.ts";
import { jsonLines, ROOT, runCli } from "./support/process.ts";
import { replay, textOf } from "./support/record.ts";
import { SURFACE } from "./support/surface.ts";
import { MIGRATIONS, readResults } from "./support/surface/internals.ts";
import { folderOf, testSurface } from "./support/surface/releases.ts";

SURFACE.forEach(testSurface);

const path = (name, version = "0.1.0") => `${folderOf(version)}/${name}`;
const text = (name, version) => Deno.readTextFileSync(path(name, version));

Deno.test("a trace of 0.1.0 is read whole, and gets the same verdicts", async () => {
  const rows = await Array.fromAsync(readTrace(path("trace.jsonl"), { warn: assert.fail }));
  assert.partialDeepStrictEqual(rows, jsonLines(text("trace.jsonl")));
  assert.deepEqual((await diagnose(rows)).map(({ verdict, stage }) => [verdict, stage]), [
    ["PASS", null],
    ["ANTIPATTERN", "emit"],
  ]);
});

Deno.test("a recording of 0.1.0 replays", async () => {
  await using client = await replay({ files: [path("recording.yaml")] });
  assert.match(textOf(await client.callTool("find_municipalities", { query: "Yokohama" })), /14109/);
});

Deno.test("the results and answers of 0.1.0 open", async () => {
  assert.partialDeepStrictEqual(await readResults(path("results.json")), JSON.parse(text("results.json")));
  const { n, passed } = await readResults(path("results.jsonl"));
  assert.deepEqual([n, passed], [8, 8]);
  const { stdout } = await runCli(["judge", "replay", path("answers.jsonl"), "--json"]);
  assert.partialDeepStrictEqual(JSON.parse(stdout).backends, [{ asked: 4, malformed: 0, failed: 0 }]);
});

Deno.test("the migrations that a database of 0.1.0 has run are unchanged", () => {
  const words = (sql) => sql.replace(/\s+/g, " ").trim();
  const released = words(text("database.sql"));
  assert.equal(words(MIGRATIONS.join("")).slice(0, released.length), released);
});

Deno.test("a compact log of 0.2.0 gives the rows that 0.2.0 exported from it, and the same verdict", async () => {
  assert.equal(jsonLines(text("compact.jsonl", "0.2.0")).filter(({ v }) => v === 2).length, 3);
  const rows = await Array.fromAsync(readTrace(path("compact.jsonl", "0.2.0"), { warn: assert.fail }));
  const whole = jsonLines(text("whole.jsonl", "0.2.0"));
  assert.equal(rows.length, whole.length);
  assert.partialDeepStrictEqual(rows, whole);
  assert.deepEqual((await diagnose(rows)).map(({ verdict, calls }) => [verdict, calls.length]), [[
    "PASS",
    2,
  ]]);
});

Deno.test("a recording of 0.2.0 follows its write, the checkout and each digit of a long integer", async () => {
  await using client = await replay({ files: [path("recording.yaml", "0.2.0")] });
  const repo = ROOT.slice(0, -1);
  const call = (tool, id = "9007199254740993") => client.callTool(tool, { repo, id: JSON.rawJSON(id) });
  const read = async () => textOf(await call("get_issue")).replace(repo, "HERE");
  for (const _ of [1, 2]) assert.equal(await read(), "Issue 9007199254740993 in HERE is open.");
  assert.equal((await call("get_issue", "9007199254740992")).isError, true);
  await call("close_issue");
  assert.equal(await read(), "Issue 9007199254740993 in HERE is closed.");
});

Deno.test("the results of 0.2.0 open whole, with their catalogs as a factor", async () => {
  const saved = JSON.parse(text("results.json", "0.2.0"));
  assert.partialDeepStrictEqual(await readResults(path("results.json", "0.2.0")), saved);
  const { cells, comparisons, catalogs } = await readResults(path("results.jsonl", "0.2.0"));
  assert.deepEqual(cells.map(({ factors, passed }) => [factors.catalog, passed]), [["before", 1], [
    "after",
    2,
  ]]);
  assert.deepEqual(catalogs, saved.catalogs);
  assert.partialDeepStrictEqual(comparisons[0].flips, saved.comparisons[0].flips);
});
