import assert from "node:assert/strict";
import { createApp } from "../app/lab.ts";
import { checkSettings, LAB_SETTINGS } from "../app/settings.ts";
import { casesFor } from "../experiments/drill/cases.ts";
import { compare, readBaseline } from "../experiments/drill/gate.ts";
import { whyUnhealthy } from "../experiments/drill/healthy.ts";
import { judge } from "../experiments/drill/outcome.ts";
import { QuirkProbe } from "../experiments/drill/quirk-probe.ts";
import { drillRun } from "../experiments/drill/run.ts";
import { quirksOn } from "../mock/model/models.ts";
import { readTrace } from "../trace/read/read-trace.ts";
import { labScope } from "../node/scope.js";
import { WIRES } from "../wires/wires.ts";
import { PAGE, withTables } from "./clients/drill/tables.ts";
import { tempDir } from "./support/process.ts";
import { PROMPT, toyAgent } from "./support/toy-agent.ts";

const URL = "http://127.0.0.1";

function appWith(probe, options = {}) {
  return createApp(checkSettings(LAB_SETTINGS, { quiet: true, ...options }))
    .then((app) => Object.assign(app.model, { intercept: probe.intercept }) && app);
}

async function runToy(traits, planted, options = { tools: ["real-estate"] }) {
  using dir = tempDir();
  const log = `${dir.path}/trace.jsonl`;
  const probe = new QuirkProbe(planted?.name);
  const app = await appWith(probe, { ...options, log });
  app.model.improvises = planted !== undefined;
  if (planted?.faults.length) await labScope(app.admin, URL).addFaults(...planted.faults);
  const ending = { stdout: "", stderr: "", startedAt: Date.now() };
  const [out, err] = ["stdout", "stderr"].map((stream) => (text) => ending[stream] += `${text}\n`);
  const code = await toyAgent(
    { mcp: `${URL}/mcp`, model: `${URL}/v1`, fetch: app.handler, out, err },
    traits,
  );
  await app.close();
  const entries = await Array.fromAsync(readTrace(log));
  return await drillRun({ ...ending, code, endedAt: Date.now() }, entries, [...probe.biting.values()]);
}

const healthy = await runToy([]);
const caseNamed = (name) => casesFor(healthy).find((planted) => planted.name === name);

for (
  const [name, traits, outcome, evidence = /./] of [
    ["httpStatus", ["retries"], "recovered"],
    ["httpStatus", [], "told_model", /went wrong/],
    ["httpStatus", ["throws"], "error", /exited with 1: "Error: HTTP 503/],
    ["httpStatus", ["throws", "exits-0"], "error", /exited with 0, and printed/],
    ["httpStatus", ["swallows"], "silent", /"No matches."/],
    ["httpStatus", ["swallows", "logs"], "silent", /Only stderr has "WARNING/],
    ["httpStatus", ["retries", "mute"], "silent", /did not print/],
    ["toolError", [], "told_model"],
    ["structuredOnly", [], "silent", /No response/],
    ["structuredOnly", ["reads-structured"], "recovered"],
    ["invalidResult", [], "silent", /invalid/],
    ["list-fails", [], "error"],
    ["list-fails", ["goes-on"], "silent"],
    ["handshake-fails", ["goes-on"], "silent"],
    ["call-as-text-hermes", [], "silent", /<tool_call>/],
    ["empty-answer", [], "silent", /no answer/],
    ["finishes-with-stop", [], "recovered"],
    ["arguments-cut-off", [], "told_model"],
    ["arguments-cut-off", ["repairs"], "silent", /"Yokoh"/],
    ["tool-parser-off", ["exits-0"], "error", /tool-call-parser/],
  ]
) {
  Deno.test(`under ${name}, the outcome for an agent with the traits [${traits}] is ${outcome}`, async () => {
    const judged = judge(caseNamed(name), await runToy(traits, caseNamed(name)), healthy);
    assert.equal(judged.outcome, outcome, judged.evidence);
    assert.match(judged.evidence, evidence);
  });
}

Deno.test("a run that met no quirk or fault is inconclusive, however well it went", async () => {
  const unstreamed = { name: "drops-index", kind: "quirk", faults: [] };
  assert.equal(judge(unstreamed, await runToy([], unstreamed), healthy).outcome, "inconclusive");
  assert.equal(judge(caseNamed("hang"), healthy, healthy).outcome, "inconclusive");
});

Deno.test("an agent that fails on a reply which its recording lacks is not blamed for that", async () => {
  const tool = "find_municipalities";
  const steps = [
    { user: PROMPT },
    { reply: "", calls: [{ tool, arguments: { query: "Yokohama" } }] },
    { tool, result: '[{"code":"14109","name":"Yokohama","prefecture":"Kanagawa"}]' },
    { reply: "Recorded." },
  ];
  const options = { tools: ["real-estate"], mock: { conversations: [{ steps }] } };
  const replayed = await runToy(["asserts"], undefined, options);
  assert.equal(whyUnhealthy(replayed), undefined);
  const planted = caseNamed("httpStatus");
  const outcomes = await Array.fromAsync(
    [["asserts"], ["asserts", "retries"], ["asserts", "swallows"], ["swallows"], ["throws"]],
    async (traits) => judge(planted, await runToy(traits, planted, options), replayed).outcome,
  );
  assert.deepEqual(outcomes, ["told_model", "recovered", "inconclusive", "silent", "error"]);
});

Deno.test("an agent that goes on to its next question without a result is silent, though that is not recorded", async () => {
  const tool = "find_municipalities";
  const steps = [
    { user: PROMPT },
    { reply: "", calls: [{ tool, arguments: { query: "Yokohama" } }] },
    { tool },
    { reply: "Recorded." },
    { user: "Thanks" },
    { reply: "Welcome." },
  ];
  const options = { tools: ["real-estate"], mock: { conversations: [{ steps }] } };
  const planted = caseNamed("call-as-text-hermes");
  const [run, replayed] = [
    await runToy(["thanks"], planted, options),
    await runToy(["thanks"], undefined, options),
  ];
  assert.equal(judge(planted, run, replayed).outcome, "silent");
});

Deno.test("the probe does not use up a recording's replies", async () => {
  const conversations = ["First.", "Second."].map((reply) => ({ steps: [{ user: PROMPT }, { reply }] }));
  const run = await runToy([], undefined, { tools: ["real-estate"], mock: { conversations } });
  assert.equal(run.stdout, "First.\n");
});

Deno.test("at the time limit, a quiet program has hung and a busy one was only slow", async () => {
  const planted = caseNamed("toolError");
  const run = await runToy([], planted);
  const at = (before, after) =>
    judge(
      planted,
      { ...run, code: null, startedAt: run.startedAt - before, endedAt: run.endedAt + after },
      healthy,
    );
  assert.deepEqual([at(0, 600_000).outcome, at(600_000, 0).outcome], ["hung", "inconclusive"]);
});

Deno.test("the healthy run must pass, and call a tool", async () => {
  assert.equal(whyUnhealthy(healthy), undefined);
  assert.match(whyUnhealthy({ ...healthy, code: 3 }), /exited with 3/);
  assert.match(whyUnhealthy(await runToy([], caseNamed("promises-call"))), /PROMISE_WITHOUT_CALL/);
  const chatty = { mock: { model: [{ text: "Hello." }] }, tools: ["real-estate"] };
  assert.match(whyUnhealthy(await runToy([], undefined, chatty)), /called no tool/);
});

const SCHEMA = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const [NAME, ASK] = [{ name: "get_weather", description: "Get the weather" }, "Get the weather in Chiba"];
const CHAT = {
  messages: [{ role: "user", content: ASK }],
  tools: [{ type: "function", function: { ...NAME, parameters: SCHEMA } }],
};
const REQUESTS = {
  "chat.completions": ["/v1/chat/completions", { model: "m", stream: true, ...CHAT }],
  "ollama.chat": ["/api/chat", { model: "m", ...CHAT }],
  responses: ["/v1/responses", {
    model: "gpt-5",
    stream: true,
    input: ASK,
    tools: [{ type: "function", ...NAME, parameters: SCHEMA }],
  }],
  messages: ["/v1/messages", {
    model: "m",
    max_tokens: 2000,
    stream: true,
    thinking: { type: "enabled", budget_tokens: 1024 },
    messages: CHAT.messages,
    tools: [{ ...NAME, input_schema: SCHEMA }],
  }],
  gemini: ["/v1beta/models/m:streamGenerateContent?alt=sse", {
    contents: [{ role: "user", parts: [{ text: ASK }] }],
    tools: [{ functionDeclarations: [{ ...NAME, parameters: SCHEMA }] }],
  }],
  bedrock: ["/model/m/converse-stream", {
    messages: [{ role: "user", content: [{ text: ASK }] }],
    toolConfig: { tools: [{ toolSpec: { ...NAME, inputSchema: { json: SCHEMA } } }] },
  }],
};

Deno.test("on every API, the quirks that bite on one streamed call are those that need nothing more", async () => {
  for (const wire of WIRES.filter(({ mock }) => mock)) {
    const [path, body] = REQUESTS[Object.keys(REQUESTS).find((name) => wire.name.startsWith(name))];
    const probe = new QuirkProbe();
    const app = await appWith(probe, { tools: [] });
    const headers = { "anthropic-version": "2023-06-01", "content-type": "application/json" };
    const reply = await app.handler(
      new Request(URL + path, { method: "POST", headers, body: JSON.stringify(body) }),
    );
    assert.match(await reply.text(), /get_weather/);
    await app.close();
    const due = quirksOn(wire).filter(({ name, needs = [] }) =>
      name !== "empty-answer" && needs.every((need) => need === "stream" || need.includes("Gemini 1"))
    );
    assert.deepEqual([...probe.biting.keys()], due.map(({ name }) => name), wire.name);
  }
});

Deno.test("a baseline fails a row that got worse, or a new one that hangs, and cannot settle one that never fired", () => {
  const rows = (...outcomes) => outcomes.map((outcome, at) => ({ name: `case${at}`, outcome }));
  const status = (now, before) => compare(rows(...now), rows(...before)).status;
  assert.equal(status(["silent", "recovered", "error"], ["silent", "hung"]), "passed");
  assert.equal(status(["told_model", "inconclusive"], ["recovered", "error"]), "failed");
  assert.equal(status(["error", "hung"], ["error"]), "failed");
  assert.equal(status(["inconclusive"], ["silent"]), "unsettled");
  assert.match(compare(rows("error"), rows("error", "hung")).notes[0], /^case1: it can no longer bite/);
});

Deno.test("a baseline that is not a drill's result is refused, with the place", async () => {
  using dir = tempDir();
  const read = (content) => readBaseline(dir.write("saved.json", content));
  await assert.rejects(read({ cells: [] }), /not the result of a drill/);
  await assert.rejects(read({ v: 2, event: "drill" }), /its version is 2/);
  await assert.rejects(
    read({ v: 1, event: "drill", rows: [{ name: "hang", outcome: "fine" }] }),
    /saved.json:\d+:\d+/,
  );
});

Deno.test("the tables of the docs are those of the saved drills", () => {
  const bare = (text) => text.replace(/ +|(?<=\| )-+/g, "");
  const page = Deno.readTextFileSync(PAGE);
  assert.equal(page.match(/<!-- drill: /g).length, 3);
  assert.equal(bare(withTables(page)), bare(page));
});
