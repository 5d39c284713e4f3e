import assert from "node:assert/strict";
import { dataFile } from "../../../base/data-file.ts";
import { IN_PROCESS_URL } from "../../../mock/chat/send.ts";
import { tempDir } from "../../../tests/support/process.ts";
import { call, calls, says, scriptedModel } from "../../../tests/support/scripted-model.ts";
import { openModel } from "../../../wires/client/model.ts";
import { baselineGate } from "../../results/gates.ts";
import { titledSummaryHtml } from "../../results/html/summary.ts";
import { summarize } from "../../results/summarize.ts";
import { summarySchema } from "../../results/summary.ts";
import { summaryText } from "../../results/text.ts";
import { attempt } from "../attempt.ts";
import { crossSuite } from "../cross.ts";
import { fingerprintOf, jobsOf } from "../experiment.ts";
import { mockModel } from "../lab.ts";
import { asRepeats, replayRun } from "../replay.ts";
import { Pacer } from "../retry.ts";
import { checkSuite } from "../suite.ts";
import { keepCatalogsApart } from "./apart.ts";
import { loadCatalogs } from "./load.ts";

const filter = { $ref: "#/$defs/Filter" };
const inputSchema = {
  type: "object",
  properties: { id: { type: "integer" }, filter },
  $defs: { Filter: { type: "object", properties: { state: { type: "string" } } } },
};
const TOOLS = ["log", "show", "diff", "add"].map((name) => ({
  name,
  description: `Does ${name}`,
  inputSchema,
}));
const MODEL = { label: "m", name: "m", url: "http://localhost/v1", params: {} };
const CASES = [{ prompt: "history", expect: "log" }, { prompt: "newest", expect: "show" }];

const suiteOf = (value) => checkSuite(dataFile({ cases: CASES, ...value }, (path) => path.join(".")));

async function experimentOf(value, files = {}, listed = [{ name: "live", tools: TOOLS }]) {
  using dir = tempDir();
  for (const [name, content] of Object.entries({ "a.json": { tools: TOOLS }, ...files })) {
    dir.write(name, content);
  }
  const servers = { isConfig: () => Promise.resolve(false), list: () => Promise.resolve(listed) };
  const suite = suiteOf(value);
  return crossSuite(suite, await loadCatalogs(suite, { folder: dir.path, warn() {}, servers }), [MODEL], "s");
}

async function trialsOf(experiment, endpoint) {
  const line = { model: await openModel(endpoint), pacer: new Pacer({ retries: 0 }) };
  const trials = [];
  for (const job of jobsOf(experiment)) trials.push(await attempt(job, line, new AbortController().signal));
  return trials;
}

/** Makes the calls that the prompt spells out, one a round. */
const obedient = () =>
  scriptedModel(({ messages }) => {
    const step = JSON.parse(messages[0].content)[messages.filter(({ role }) => role === "tool").length];
    return step ? calls(call(`c${messages.length}`, step[0], JSON.stringify(step[1]))) : says("Done.");
  });

/** Calls the tool whose description has the prompt in it, or else diff. */
const reader = () =>
  scriptedModel(({ messages, tools }) => {
    const tool = tools.find((one) => one.function.description.includes(messages[0].content));
    return messages.length > 1 ? says("Done.") : calls(call("c", tool?.function.name ?? "diff", "{}"));
  });

const played = (steps, expect) => ({ prompt: JSON.stringify(steps), expect });
const text = (text, isError = false) => ({ content: [{ type: "text", text }], isError });

Deno.test("the same choices score the same from a listing, a recording and a live server", async () => {
  const rules = [
    { tool: "log", arguments: { id: 1 }, exact: true, result: text("abc") },
    { tool: "show", arguments: { id: 2 }, exact: true, result: text("No such commit", true) },
    { tool: "add", arguments: { id: "x" }, exact: true, result: text("Added") },
  ];
  const experiment = await experimentOf({
    catalog: { list: "a.json", bare: "bare.json", calls: "calls.json", url: "http://localhost/mcp" },
    cases: [
      played([["log", { id: 9 }]], "log"),
      played([["log", { id: 1 }], ["show", { id: 2 }]], ["log", "show"]),
      played([["diff", {}]], "log"),
      played([["add", { id: "x" }]], "add"),
    ],
  }, {
    "bare.json": { recorded: true, tools: TOOLS },
    "calls.json": { recorded: true, tools: TOOLS, rules },
  });
  const model = obedient();
  const { cells } = summarize(await trialsOf(experiment, model));
  assert.deepEqual(
    cells.map(({ by_case }) => by_case.map((one) => one.outcomes).join("")),
    Array(4).fill("PPFF"),
  );
  assert.ok(model.requests.some(({ messages }) => messages[2]?.content === "abc"));
});

Deno.test("an error that someone wrote stays, and a failure after a made-up answer is pointed out", async () => {
  const rules = [{ tool: "add", error: "Locked" }, { tool: "log", arguments: { id: 1 }, text: "7" }];
  const both = ["log", { tool: "show", arguments: { id: 7 } }];
  const experiment = await experimentOf({
    catalog: "b.json",
    cases: [
      played([["add", {}]], "add"),
      played([["log", { id: 2 }], ["show", { id: 3 }]], both),
      played([["log", { id: 1 }], ["show", { id: 3 }]], both),
      played([["diff", {}], ["show", { id: 7 }]], both),
    ],
  }, { "b.json": { tools: TOOLS, rules } });
  const trials = await trialsOf(experiment, obedient());
  assert.deepEqual(trials.map(({ stage, after_made_up }) => [stage, after_made_up]), [
    ["execute", undefined],
    ["arguments", true],
    ["arguments", undefined],
    ["choose", undefined],
  ]);
  assert.match(summaryText(summarize(trials)), /In 1 failed trial, the model was right until/);
});

const BEFORE = { extends: "a.json", tools: { show: "The newest <b>one</b>" } };
const AFTER = {
  extends: "a.json",
  tools: { log: { name: "past", description: "The history", arguments: { "filter.state": "Open or shut" } } },
};

Deno.test("a variant's flipped cases show both choices and descriptions, and a renamed tool passes", async () => {
  const model = reader();
  const trials = await trialsOf(await experimentOf({ catalog: { before: BEFORE, after: AFTER } }), model);
  const offered = model.requests.map(({ tools }) => tools.map((one) => one.function));
  assert.deepEqual(
    offered[2].map(({ name }) => name.replace("past", "log")),
    offered[0].map(({ name }) => name),
  );
  assert.deepEqual([0, 2].map((at) => JSON.stringify(offered[at]).split("Open or shut").length - 1), [0, 1]);

  const summary = summarize(trials);
  const { gained: [gained], lost: [lost] } = summary.comparisons[0].flips;
  assert.deepEqual([gained.case, gained.from.called, gained.to.called], ["history", ["diff"], ["past"]]);
  assert.deepEqual([lost.case, lost.from.called, lost.to.called], ["newest", ["show"], ["diff"]]);
  assert.match(
    summaryText(summary),
    /log → past +Does log +The history\n +· filter.state +\(no description\) +Open/,
  );
  assert.match(String(await titledSummaryHtml(summary)), /<mark>The newest &lt;b&gt;one/);

  const rows = new Blob(trials.map((trial) => `${JSON.stringify(trial)}\n`)).stream();
  assert.equal((await replayRun(rows, "run", suiteOf({}))).changed, 0);
});

Deno.test("runs of two catalogs are compared by --baseline and by a replay, and never added up", async () => {
  const run = async (catalog) => await trialsOf(await experimentOf({ catalog }), reader());
  const [before, after] = [await run(BEFORE), await run({ ...AFTER, extends: ["a.json", "qa"] })];
  const saved = summarySchema.parse(JSON.parse(JSON.stringify(summarize(before))));
  const { changes: [{ flips }], reasons } = baselineGate(summarize(after), saved);
  assert.match(reasons.at(-1), /1 case gained and 1 lost/);
  assert.deepEqual(flips.lost[0].tools.map(({ from, to }) => [from.description, to.description]), [
    ["The newest <b>one</b>", "Does show"],
    ["Does diff", "Does diff"],
  ]);

  const recorded = Object.entries({ a: before, b: after, c: before })
    .flatMap(([file, trials]) => trials.map((trial) => ({ trial, file })));
  const { cells, comparisons } = summarize(asRepeats(keepCatalogsApart(recorded, () => {})));
  assert.deepEqual(cells.map(({ n }) => n), [4, 2]);
  assert.deepEqual([comparisons[0].from, comparisons[0].to], [{ catalog: "a" }, { catalog: "b" }]);
});

Deno.test("each catalog scripts the mock model for its own cells", async () => {
  const scripted = (tool) => ({ tools: TOOLS, model: [{ user: "history", calls: [{ tool }] }] });
  const experiment = await experimentOf(
    { catalog: { x: "x.json", y: "y.json" }, cases: [CASES[0]] },
    { "x.json": scripted("add"), "y.json": scripted("log") },
  );
  const trials = await trialsOf(experiment, {
    url: `${IN_PROCESS_URL}/v1`,
    name: "lab-model",
    fetch: mockModel(),
  });
  assert.deepEqual(trials.map(({ calls }) => calls[0].name), ["add", "log"]);
});

Deno.test("files with other tools, orders and names get one draw, and differ in one factor", async () => {
  const other = [...TOOLS.toReversed(), { name: "extra" }].map((one) =>
    one.name === "log" ? { ...one, name: "past" } : one
  );
  const catalog = { a: "a.json", b: { extends: "b.json", tools: { log: { name: "past" } } } };
  const { cells, cases } = await experimentOf({ catalog }, { "b.json": other });
  assert.deepEqual(cells.map(({ factors }) => factors.tools), ["all", "all"]);
  const [a, b] = await Array.fromAsync(
    cells,
    async (cell) => (await cases[0].tools(cell, 0)).map(({ definition }) => definition.name),
  );
  assert.deepEqual(b.filter((name) => name !== "extra"), a.map((name) => name.replace("log", "past")));
  assert.equal(b.length, 5);
});

Deno.test("a changed description, name or listing makes another run, which is not resumed", async () => {
  const changes = [{}, { log: "x" }, { log: { name: "x" } }, { log: { arguments: { id: "x" } } }];
  const experiments = [
    ...await Promise.all(
      changes.map((tools) => experimentOf({ catalog: { extends: { command: "s" }, tools } })),
    ),
    await experimentOf({ catalog: { command: "s" } }, {}, [{ name: "live", tools: TOOLS.slice(0, 3) }]),
  ];
  assert.equal(new Set(experiments.map(fingerprintOf)).size, 5);
});

Deno.test("a faulty catalog is refused with the place and the remedy", async () => {
  const variant = (tools) => ({ a: "a.json", b: { extends: "a", tools } });
  for (
    const [catalog, message] of [
      [{}, /catalog is \{\}. Expected at least one catalog/],
      [{ a: null }, /catalog.a is empty. Expected a file/],
      [{ a: { extend: "a.json" } }, /unknown key "extend". Did you mean "extends"/],
      [{ command: "s", env: {} }, /catalog has the unknown key "env"/],
      ["python server.py", /write \{command: "python server.py"\}/],
      [{ a: { extends: "b" }, b: { extends: "a" } }, /extend each other/],
      [{ before: "a.json", b: { extends: "befor" } }, /catalog.b.extends: .*Did you mean "before"/],
      [variant({ logs: "x" }), /catalog.b.tools.logs: .*Did you mean "log"/],
      [variant({ log: { name: "show" } }), /already called "show"/],
      [variant({ log: { arguments: { idd: "x" } } }), /no argument "idd". Did you mean "id"/],
      [variant({ log: { arguments: { id: { name: "n" } } } }), /Expected the argument's new description/],
      [{ a: "a.json", b: "qa" }, /cases.0.expect: the catalog "b" has no tool "log". If it has another name/],
    ]
  ) await assert.rejects(experimentOf({ catalog }), { name: "UserError", message });
});
