import assert from "node:assert/strict";
import { QUIRKS } from "../mock/model/quirks.ts";
import { FAULT_KINDS } from "../mock/server/faults/kinds.ts";
import { createHandler, diagnose, sendViaChat, startLab } from "../mod.ts";

const PROMPT = "Find municipalities named Yokohama";

async function only(trace, options?) {
  const turns = await diagnose(trace, options);
  assert.equal(turns.length, 1, JSON.stringify(turns));
  return turns[0];
}

for (const { name, stage, needs = [] } of QUIRKS) {
  Deno.test(`the quirk ${name} breaks ${stage} in a real loop`, async () => {
    const tools = Array.from(
      { length: 129 },
      (_, i) => ({ name: `tool_${i}`, inputSchema: { type: "object", properties: {} } }),
    );
    await using lab = await createHandler(needs.includes("over 128 tools") ? { mock: { tools } } : {});
    for (const stream of needs.includes("stream") ? [true] : [true, false]) {
      const { rows } = await sendViaChat({
        lab,
        stream,
        modelName: `lab-model:${name}`,
        prompt: needs.includes("parallel calls") ? `${PROMPT} and Matsudo` : PROMPT,
        toolChoice: needs.includes("forced tool_choice") ? "required" : undefined,
      });
      const turn = await only(rows);
      assert.deepEqual([turn.verdict, turn.stage], ["ANTIPATTERN", stage], turn.detail);
    }
  });
}

for (const [fault, { stage }] of Object.entries(FAULT_KINDS)) {
  for (const revision of ["2025-11-25", "2026-07-28"]) {
    Deno.test(`the fault ${fault} breaks ${stage ?? "nothing"} in a real loop under ${revision}`, async () => {
      const faults = [{ fault, tool: "find_municipalities", ...fault === "delay" && { ms: 20 } }];
      await using lab = await startLab({ mock: { faults }, revisions: [revision] });
      const { rows } = await sendViaChat({
        lab,
        prompt: PROMPT,
        timeoutMs: fault === "hang" ? 2500 : 30_000,
      });
      // The client's rows and the server's tell the same story.
      for (const turn of [await only(rows), await only(lab.url)]) {
        assert.equal(turn.stage, stage, turn.detail);
      }
    });
  }
}

Deno.test("each turn of a healthy chat passes, with its own rows", async () => {
  await using lab = await startLab();
  let history;
  for (
    const prompt of [PROMPT, "Good morning!", `${PROMPT} and Matsudo`, "Find municipalities named Atlantis"]
  ) {
    history = (await sendViaChat({ lab, prompt, history, chatId: "one" })).messages;
  }
  const turns = await diagnose(lab.url);
  assert.deepEqual(
    turns.map((
      { verdict, calls, warnings },
    ) => [verdict, calls.filter(({ delivered }) => delivered).length, warnings]),
    [["PASS", 1, []], ["PASS", 0, []], ["PASS", 2, []], ["PASS", 1, []]],
  );
});

Deno.test("an expected tool is missed at the stage where it went missing", async () => {
  const { rows } = await sendViaChat({ prompt: PROMPT });
  const stageFor = async (expectTool) => (await only(rows, { expectTool })).stage;
  assert.deepEqual(
    [await stageFor("find_municipalities"), await stageFor("find_stations"), await stageFor("book_flight")],
    [null, "choose", "list"],
  );
});

Deno.test("one wire alone is inconclusive, and the other's stages are not observed", async () => {
  const { rows } = await sendViaChat({ prompt: PROMPT });
  const unseen = async (wire) => {
    const { verdict, stages } = await only(rows.filter((row) => row.wire === wire));
    assert.equal(verdict, "INCONCLUSIVE");
    return stages.filter(({ status }) => status === "not_observed").map(({ stage }) => stage).join(" ");
  };
  assert.equal(await unseen("mcp"), "offer choose emit arguments deliver answer");
  assert.equal(await unseen("model"), "connect list dispatch execute");
});
