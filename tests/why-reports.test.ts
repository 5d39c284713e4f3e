import assert from "node:assert/strict";
import { diagnose } from "../mod.ts";
import { ROOT } from "./support/process.ts";

const FOLDER = `${ROOT}fixtures/reports`;
const EXPECTED = JSON.parse(Deno.readTextFileSync(`${FOLDER}/expected.json`));

for (const [name, { want, fix, fixNot }] of Object.entries(EXPECTED)) {
  Deno.test(`every turn of ${name} is ${want}`, async () => {
    const turns = await diagnose(`${FOLDER}/${name}`);
    assert.ok(turns.length > 0);
    for (const turn of turns) {
      const got = turn.verdict === "ANTIPATTERN" ? turn.stage : turn.verdict;
      assert.ok(want.split("|").includes(got), `${got}: ${turn.detail}`);
      if (fix) assert.match(turn.fix, new RegExp(fix, "i"));
      if (fixNot) assert.doesNotMatch(turn.fix, new RegExp(fixNot, "i"));
    }
  });
}
