// Each id has a row in the table of its stage: a capture that shows it, a near twin that must not, and the twin's
// verdict where that is not PASS. A capture is what `capture` takes.
import assert from "node:assert/strict";
import { ANTIPATTERNS } from "../diagnosis/catalog/antipatterns.ts";
import { diagnose } from "../mod.ts";
import * as afterCall from "./antipatterns/after-call.ts";
import * as beforeModel from "./antipatterns/before-model.ts";
import { capture, RESULT } from "./antipatterns/capture.ts";
import * as inReply from "./antipatterns/in-reply.ts";

const TABLES = { ...beforeModel, ...inReply, ...afterCall };
/** The reason, for each id that no capture can show. */
const UNDETECTABLE = {};
const ONLY_WARNINGS = ["MODEL_DENIES_TOOLS", "CALL_SENT_TWICE", "AMBIGUOUS_JOIN"];
const BY_WORDING = [
  "PROMISE_WITHOUT_CALL",
  "MODEL_DENIES_TOOLS",
  "CALL_BOTCHED",
  "ANSWER_IN_RESULT_MARKUP",
  "OWN_TOOL_FAILED",
];

const turnsOf = (changes) => diagnose(capture(changes), { expectTool: changes.expectTool });
const verdictsOf = (turns) => [...new Set(turns.map((turn) => turn.antipattern_id ?? turn.verdict))].join();
const findingsOf = (turns) => turns.flatMap((turn) => [turn, ...turn.warnings]);
const detailsOf = (turns) =>
  findingsOf(turns).map((found) => `${found.antipattern_id}: ${found.detail}`).join("\n");

Deno.test("each anti-pattern has a pair at its stage, or a reason why no capture can show it", () => {
  const paired = Object.entries(TABLES).flatMap(([stage, table]) =>
    Object.keys(table).map((id) => `${stage} ${id}`)
  );
  const due = Object.entries(ANTIPATTERNS).filter(([id]) => !UNDETECTABLE[id]).map(([id, { stage }]) =>
    `${stage} ${id}`
  );
  assert.deepEqual(paired.sort(), due.sort());
});

for (const [id, [shows, twin, twinVerdict = "PASS"]] of Object.values(TABLES).flatMap(Object.entries)) {
  Deno.test(`${id} is found where it is, and not in a near twin`, async () => {
    const [turns, twins] = [await turnsOf(shows), await turnsOf(twin)];
    const isWarning = ONLY_WARNINGS.includes(id) || /Only ever a warning/.test(ANTIPATTERNS[id].meaning);
    assert.equal(verdictsOf(turns), isWarning ? "PASS" : id, detailsOf(turns));
    const found = findingsOf(turns).find(({ antipattern_id }) => antipattern_id === id);
    assert.equal(found?.basis, BY_WORDING.includes(id) ? "wording" : "wire", detailsOf(turns));
    assert.equal(verdictsOf(twins), twinVerdict, `The twin: ${detailsOf(twins)}`);
    assert.ok(findingsOf(twins).every(({ antipattern_id }) => antipattern_id !== id), detailsOf(twins));
  });
}

Deno.test("wording that is no promise of an offered tool gives a warning, and breaks nothing", async () => {
  for (
    const [changes, id] of [
      [{ first: { content: "I called find_parcel, and it is in Oslo." } }, "PROMISE_WITHOUT_CALL"],
      [{ first: { content: "One moment, please." } }, "PROMISE_WITHOUT_CALL"],
      [{ told: { content: `Error log follows. ${RESULT}` } }, "RESULT_MISSING"],
    ]
  ) {
    const [{ verdict, basis, warnings }] = await turnsOf(changes);
    assert.deepEqual([verdict, basis, ...warnings.map((one) => `${one.antipattern_id} ${one.basis}`)], [
      "PASS",
      null,
      `${id} wording`,
    ]);
  }
});
