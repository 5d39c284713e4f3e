import assert from "node:assert/strict";
import * as fc from "fast-check";
import { QUIRKS } from "../mock/model/quirks.ts";
import { FAULT_KINDS } from "../mock/server/faults/kinds.ts";
import { diagnose, sendViaChat, startLab } from "../mod.ts";
import { ask } from "./support/pages.ts";
import { pagesOver, stored, verdictsIn } from "./support/trace-pages.ts";
import { traceOf } from "./support/wire.ts";

const PROMPT = "Find municipalities named Yokohama";
const FAULTS = [
  ...Object.keys(FAULT_KINDS).filter((fault) => !["hang", "delay"].includes(fault)).map((
    fault,
  ) => [{ fault, tool: "find_municipalities" }]),
  [{ fault: "rpcError", method: "tools/list" }],
  ...["unauthorized", "rpcError"].map((fault) =>
    ["initialize", "server/discover"].map((method) => ({ fault, method }))
  ),
];

const message = fc.record({
  prompt: fc.constantFrom(PROMPT, `${PROMPT} and Matsudo`, "Good morning!"),
  quirk: fc.option(fc.constantFrom(...QUIRKS.map(({ name }) => name)), { freq: 3 }),
  faults: fc.oneof(fc.constant([]), fc.constantFrom(...FAULTS)),
});

/** Sends the messages in one chat, and gives the lab's rows of each. */
async function chat(lab, messages, keepsHistory = true) {
  await lab.reset();
  const turns = [];
  let history;
  for (const { prompt = PROMPT, quirk, faults = [] } of messages) {
    if (faults.length > 0) await lab.addFaults(...faults);
    const modelName = quirk ? `lab-model:${quirk}` : "lab-model";
    const turn = await sendViaChat({ lab, prompt, modelName, history, chatId: "one" }).catch((error) => {
      if (faults.length === 0) throw error;
    });
    if (keepsHistory) history = turn?.messages ?? history;
    await (await fetch(`${lab.url}/_lab/faults`, { method: "DELETE" })).body?.cancel();
    turns.push((await traceOf(lab.url)).slice(turns.flat().length));
  }
  return turns;
}

function withoutIds(row) {
  const { session_id, request_id } = row.debug ?? {};
  return { ...row, chat_id: undefined, meta: undefined, debug: { session_id, request_id } };
}

async function outcomesOf(rows) {
  return (await diagnose(rows)).map(({ verdict, antipattern_id, prompt, listed, offered, calls, warnings }) =>
    [
      verdict,
      antipattern_id,
      prompt,
      listed,
      offered,
      calls.length,
      ...warnings.map((one) => one.antipattern_id),
    ].join(" | ")
  );
}

async function assertEachAsAlone(turns) {
  for (const each of [turns, turns.map((rows) => rows.map(withoutIds))]) {
    const alone = await Promise.all(each.map(outcomesOf));
    assert.deepEqual(alone.map(({ length }) => length), turns.map(() => 1), alone.join("\n"));
    assert.deepEqual(await outcomesOf(each.flat()), alone.flat());
    const page = await pagesOver(stored(each.flat()))("/traces");
    assert.deepEqual(verdictsIn(page).reverse(), alone.flat().map((text) => text.split(" ")[0]));
  }
}

for (const revision of ["2025-11-25", "2026-07-28"]) {
  Deno.test(`each turn of any chat has the verdict and counts that it has alone, under ${revision}`, async () => {
    await using lab = await startLab({ revisions: [revision] });
    await fc.assert(
      fc.asyncProperty(
        fc.array(message, { minLength: 2, maxLength: 5 }),
        fc.boolean(),
        async (messages, keepsHistory) => await assertEachAsAlone(await chat(lab, messages, keepsHistory)),
      ),
      { seed: 18, numRuns: 15, endOnFailure: true },
    );
  });
}

Deno.test("a failed turn is not carried on by the turns after it", async () => {
  await using lab = await startLab();
  await assertEachAsAlone(await chat(lab, [{ quirk: "finishes-with-stop" }, { quirk: "empty-answer" }, {}]));
  await assertEachAsAlone(await chat(lab, [{ quirk: "call-as-text-hermes" }, {}, { prompt: "Thanks" }]));
});

Deno.test("each message of the chat page whose handshake was refused is a turn", async () => {
  await using lab = await startLab();
  await lab.addFaults(...FAULTS.at(-2));
  for (let sent = 0; sent < 3; sent++) await ask(lab.url, { prompt: PROMPT, chat_id: "one" });
  assert.deepEqual((await diagnose(lab.url)).map(({ stage }) => stage), ["connect", "connect", "connect"]);
  assert.equal(verdictsIn(await (await fetch(`${lab.url}/traces`)).text()).length, 3);
});
