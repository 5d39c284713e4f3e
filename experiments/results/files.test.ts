import assert from "node:assert/strict";
import { tempDir } from "../../tests/support/process.ts";
import { trialsOf } from "../../tests/support/trials.ts";
import { checkFiles } from "./files.ts";
import { readResults } from "./read.ts";
import { summarize } from "./summarize.ts";

const TRIALS = [...trialsOf({ m: 1 }, "PF PE"), ...trialsOf({ m: 2 }, "FF PP")];
const LINES = TRIALS.map((trial) => JSON.stringify(trial));

Deno.test("the JSON and the JSONL of a run read back alike, as an editor may save them", async () => {
  using dir = tempDir();
  const summary = summarize(TRIALS, { title: "run" });
  for (const text of [JSON.stringify(summary), JSON.stringify(summary, null, 2), LINES.join("\n\n")]) {
    const saved = `\uFEFF// kept\n${text}\n`.replaceAll("\n", "\r\n");
    assert.deepEqual(await readResults(dir.write("run", saved)), summary);
  }
});

Deno.test("a file that is not results is refused with its place", async () => {
  using dir = tempDir();
  for (
    const [text, message] of [
      ["", /f:1:1: the file is empty/],
      ['{"v":1,"event":"tools/call"}', /holds no trial/],
      [`${LINES[0]}\n${LINES[1].slice(0, 30)}`, /f:2:1: this line is not JSON/],
      [`${LINES[0]}\n${LINES[1].replace("trial", "Trial")}`, /f:2:1: event: /],
      [LINES[0].replace('"pass"', '"ok"'), /f:1:1: outcome: /],
      ['{\n"v": 2, "cells": []}', /f:2:6: "v" is not 1/],
    ]
  ) await assert.rejects(readResults(dir.write("f", text)), { name: "UserError", message });
});

Deno.test("an output replaces earlier results, and nothing else", () => {
  using dir = tempDir();
  const [old, trace] = [dir.write("old.jsonl", LINES[0]), dir.write("trace.jsonl", '{"v":1,"event":"http"}')];
  checkFiles({ jsonl: old, csv: dir.write("old.csv", "x"), html: `${dir.path}/new/a.html`, log: trace }, []);
  checkFiles({ junit: dir.write("junit", '<?xml version="1.0"?>\n<testsuites tests="1">') }, []);
  Deno.symlinkSync(old, `${dir.path}/link`);
  for (const kind of ["jsonl", "log"]) {
    assert.throws(() => checkFiles({ [kind]: `${dir.path}/link` }, [old]), /also an input/);
  }
  for (const kind of ["jsonl", "junit"]) {
    assert.throws(() => checkFiles({ [kind]: trace }, []), /something other than results/);
  }
  assert.throws(() => checkFiles({ csv: `${dir.path}/a`, html: `${dir.path}/./a` }, []), /the --csv file/);
  assert.throws(() => checkFiles({ csv: dir.path }, []), /a folder/);
  assert.throws(() => checkFiles({ csv: `${trace}/a.csv` }, []), { name: "UserError" });
});
