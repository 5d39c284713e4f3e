// What each release wrote and offered. A release adds a folder, and no file in it is ever changed.
import assert from "node:assert/strict";
import { diagnose, readTrace } from "../mod.ts";
import { jsonLines, ROOT, runCli } from "./support/process.ts";
import { replay, textOf } from "./support/record.ts";
import { SURFACE } from "./support/surface.ts";
import { MIGRATIONS, readResults } from "./support/surface/internals.ts";
import { missing } from "./support/surface/shape.ts";

const today = {};

for (const { name: version } of Deno.readDirSync(`${ROOT}fixtures/released`)) {
  const path = (name) => `${ROOT}fixtures/released/${version}/${name}`;
  const text = (name) => Deno.readTextFileSync(path(name));

  for (const [file, what, find] of SURFACE) {
    Deno.test(`every ${what} of ${version} is still there`, async () => {
      assert.deepEqual(missing(text(file).trim().split("\n"), await (today[file] ??= find())), []);
    });
  }

  Deno.test(`a trace of ${version} is read whole, and gets the same verdicts`, async () => {
    const rows = await Array.fromAsync(readTrace(path("trace.jsonl"), { warn: assert.fail }));
    assert.partialDeepStrictEqual(rows, jsonLines(text("trace.jsonl")));
    assert.deepEqual((await diagnose(rows)).map(({ verdict, stage }) => [verdict, stage]), [
      ["PASS", null],
      ["ANTIPATTERN", "emit"],
    ]);
  });

  Deno.test(`a recording of ${version} replays`, async () => {
    await using client = await replay({ files: [path("recording.yaml")] });
    assert.match(textOf(await client.callTool("find_municipalities", { query: "Yokohama" })), /14109/);
  });

  Deno.test(`the results and answers of ${version} open`, async () => {
    assert.partialDeepStrictEqual(await readResults(path("results.json")), JSON.parse(text("results.json")));
    const { n, passed } = await readResults(path("results.jsonl"));
    assert.deepEqual([n, passed], [8, 8]);
    const { stdout } = await runCli(["judge", "replay", path("answers.jsonl"), "--json"]);
    assert.partialDeepStrictEqual(JSON.parse(stdout).backends, [{ asked: 4, malformed: 0, failed: 0 }]);
  });

  Deno.test(`the migrations that a database of ${version} has run are unchanged`, () => {
    const words = (sql) => sql.replace(/\s+/g, " ").trim();
    const released = words(text("database.sql"));
    assert.equal(words(MIGRATIONS.join("")).slice(0, released.length), released);
  });
}
