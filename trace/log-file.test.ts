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

Deno.test("a mock file that is given as the log is refused, and a trace of any name is not", () => {
  using dir = tempDir();
  for (const [name, text] of [["m.yaml", "tools: []\n"], ["m.json", '{"tools":[]}']]) {
    assert.throws(() => new LogFile(dir.write(name, text), { keep: 0 }, assert.fail), /other than a trace/);
  }
  const log = new LogFile(dir.write("t.json", '{"v":1}\n'), { keep: 0 }, assert.fail);
  log.append("row");
  log.close();
  assert.equal(Deno.readTextFileSync(log.path), '{"v":1}\nrow\n');
});
