import assert from "node:assert/strict";
import { diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import { failureIn } from "./failure.ts";
import { judge } from "./judge.ts";
import { planFor } from "./retest.ts";

async function failureOf(name) {
  const file = new URL(`../../fixtures/clients/real-model-smollm2-135m-${name}.jsonl`, import.meta.url);
  const entries = Deno.readTextFileSync(file).trim().split("\n")
    .map((line, at) => ({ row: JSON.parse(line), source: name, position: at + 1 }));
  return await failureIn((await Array.fromAsync(diagnoseEntries(entries)))[0]);
}

async function forcedIn(name) {
  return planFor(await failureOf(name), 5).trials.find(({ change }) => change.id === "tool_choice_required");
}

Deno.test("an ignored named choice is retested as required, with that tool alone", async () => {
  const { body } = await forcedIn("tools-named");
  assert.equal(body.tool_choice, "required");
  assert.deepEqual(body.tools.map((tool) => tool.function.name), ["find_stations"]);
  assert.equal((await forcedIn("tools-required-hello")).body, undefined);
});

Deno.test("a reply that ran out of tokens gets a note, since no change tests that", async () => {
  assert.match((await failureOf("few-tokens-find")).notes.join(), /limit on output tokens/);
  assert.deepEqual((await failureOf("tools-named")).notes, []);
});

Deno.test("a template that drops the tools is named as the reason for not retesting", async () => {
  assert.match(await failureOf("own-template-find-plain"), /chat template/);
});

Deno.test("a whole call is no cure while its reply still ends at the limit on output tokens", async () => {
  const failure = await failureOf("few-tokens-find");
  const call = { id: "c", function: { name: "find_municipalities", arguments: '{"query": "Yokohama"}' } };
  const ending = (finish_reason, tolerated = []) =>
    judge({ ...failure, tolerated }, {
      request: {
        ...failure.step.exchange.row.request,
        body: JSON.stringify({ ...failure.body, stream: false }),
      },
      response: {
        status: 200,
        body: JSON.stringify({ choices: [{ message: { tool_calls: [call] }, finish_reason }] }),
      },
    });
  assert.deepEqual(await ending("length"), { failed: "LENGTH_FINISH_ENDS_LOOP" });
  assert.deepEqual(await ending("length", ["LENGTH_FINISH_ENDS_LOOP"]), { passed: true });
  assert.deepEqual(await ending("tool_calls"), { passed: true });
});
