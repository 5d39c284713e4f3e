import assert from "node:assert/strict";
import { tempDir } from "../tests/support/process.ts";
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
