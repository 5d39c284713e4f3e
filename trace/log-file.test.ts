import assert from "node:assert/strict";
import { eventually, tempDir } from "../tests/support/process.ts";
import { LogFile } from "./log-file.ts";

Deno.test("a capped log rotates between rows and keeps the newest files", () => {
  using dir = tempDir();
  const path = `${dir.path}/new/folder/t.jsonl`;
  const log = new LogFile(path, { maxBytes: 10, keep: 2 }, assert.fail);
  for (let n = 1; n <= 7; n++) log.append(`row${n}`);
  log.close();
  assert.deepEqual(["", ".1", ".2"].map((end) => Deno.readTextFileSync(path + end)), [
    "row7\n",
    "row5\nrow6\n",
    "row3\nrow4\n",
  ]);
  assert.equal([...Deno.readDirSync(`${dir.path}/new/folder`)].length, 3);
});

Deno.test("a row never joins the torn last line of an earlier run", () => {
  using dir = tempDir();
  const log = new LogFile(dir.write("t.jsonl", '{"a":1}\n{"b'), { keep: 0 }, assert.fail);
  log.append('{"c":"横浜"}');
  log.close();
  assert.equal(Deno.readTextFileSync(log.path), '{"a":1}\n{"b\n{"c":"横浜"}\n');
});

Deno.test("a log that can be written again says how many rows it lost", () => {
  using dir = tempDir();
  const warnings = [];
  const log = new LogFile(`${dir.path}/t`, { maxBytes: 4, keep: 1 }, (text) => warnings.push(text));
  Deno.mkdirSync(`${dir.path}/t.1/blocks-rotation`, { recursive: true });
  for (const line of ["one", "two", "three"]) log.append(line);
  Deno.removeSync(`${dir.path}/t.1`, { recursive: true });
  log.append("four");
  log.close();
  assert.equal(warnings.length, 2);
  assert.match(warnings[1], /Rows lost: 2/);
  assert.equal(Deno.readTextFileSync(log.path), "four\n");
});

Deno.test("a log that is deleted or renamed is reported, and starts anew", async () => {
  for (const remove of [Deno.removeSync, (path) => Deno.renameSync(path, `${path}.old`)]) {
    using dir = tempDir();
    const warnings = [];
    const log = new LogFile(`${dir.path}/t.jsonl`, { keep: 0 }, (text) => warnings.push(text));
    log.append("before");
    remove(log.path);
    log.append("meanwhile");
    await eventually(() => warnings.length > 0);
    log.append("after");
    log.close();
    assert.match(warnings.join("\n"), /^The log .* was deleted or renamed.*$/);
    assert.match(Deno.readTextFileSync(log.path), /^(meanwhile\n)?after\n$/);
  }
});

Deno.test("a document that is given as the log is refused, and a trace of any name is not", () => {
  using dir = tempDir();
  const documents = {
    "m.yaml": "tools: []\n",
    "m.json": '{"tools":[]}',
    "notes.md": "# Notes\n",
    mock: "{}",
  };
  for (const [name, text] of Object.entries(documents)) {
    assert.throws(() => new LogFile(dir.write(name, text), { keep: 0 }, assert.fail), /other than a trace/);
  }
  for (
    const first of ['{"v":1}\n', '\uFEFF{"v":1}\r\n', '{"event": "ping", "at": "2026-01-01T00:00:00Z"}\n']
  ) {
    const log = new LogFile(dir.write("t.json", first), { keep: 0 }, assert.fail);
    log.append("row");
    log.close();
    assert.deepEqual(Deno.readFileSync(log.path), new TextEncoder().encode(`${first}row\n`));
  }
});
