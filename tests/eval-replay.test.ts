import assert from "node:assert/strict";
import { jsonLines, runCli, tempDir } from "./support/process.ts";
import { call, calls, serveScripted } from "./support/scripted-model.ts";

const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const rowsIn = (dir, name) => jsonLines(Deno.readTextFileSync(`${dir.path}/${name}`));
const evalIn = (dir, ...args) => runCli(["eval", ...args], { cwd: dir.path });
const counts = ({ stdout }) => JSON.parse(stdout).cells.map(({ n, passed }) => [n, passed]);

Deno.test("a recorded run and its trace are judged anew, by their own expectations or a suite's", async () => {
  using dir = tempDir();
  const suiteFor = (id) => ({
    models: ["lab-model", "lab-model:call-as-text-hermes"],
    tools: 3,
    cases: [{ prompt: "Get order ORD-101.", expect: { tool: "get_order", arguments: { id } } }],
  });
  const [right, wrong] = [dir.write("a.json", suiteFor("ORD-101")), dir.write("b.json", suiteFor("ORD-999"))];
  await evalIn(dir, "run", right, "--jsonl", "run.jsonl", "--log", "trace.jsonl", "--concurrency", "1");
  const rows = rowsIn(dir, "run.jsonl");
  assert.deepEqual(rows.map(({ antipattern_id }) => antipattern_id), [null, "CALL_AS_TEXT"]);

  dir.write("forged.jsonl", lines(rows.map((row) => ({ ...row, outcome: "pass" }))));
  const forged = await evalIn(dir, "replay", "forged.jsonl", "run.jsonl", "--json");
  assert.deepEqual(counts(forged), [[1, 1], [1, 0]]);
  assert.match(forged.stderr, /The outcome of 1 trial is not the recorded one/);
  assert.deepEqual(counts(await evalIn(dir, "replay", "run.jsonl", "--suite", wrong, "--json")), [[1, 0], [
    1,
    0,
  ]]);

  const traced = await evalIn(dir, "replay", "trace.jsonl", "--suite", right, "--json");
  assert.deepEqual([traced.code, counts(traced)], [1, [[1, 1], [1, 0]]]);
  const [cell] = JSON.parse(traced.stdout).cells;
  assert.deepEqual([cell.mean_input_tokens, cell.median_latency_ms > 0], [rows[0].input_tokens, true]);
  const bare = await evalIn(dir, "replay", "trace.jsonl", "--json");
  assert.deepEqual(JSON.parse(bare.stdout).confusion, []);

  dir.write("torn.jsonl", lines(rows).slice(0, -20));
  assert.match((await evalIn(dir, "replay", "torn.jsonl")).stderr, /torn.jsonl:2:1: this line is not a row/);
});

Deno.test("BFCL files are scored by BFCL's rules, in a run and in its replay", async () => {
  using dir = tempDir();
  const written = ['{"n": 5, "xs": [1.0]}', '{"n": 5.0, "xs": [1.0]}', '{"n": 6, "xs": [1.0]}'];
  const properties = { n: { type: "integer" }, xs: { type: "array", items: { type: "float" } } };
  const questions = written.map((_, i) => ({
    id: `simple_python_${i}`,
    question: [[{ role: "system", content: "Be exact." }, { role: "user", content: String(i) }]],
    function: [{ name: "math.scale", parameters: { type: "dict", properties, required: ["n"] } }],
  }));
  dir.write("q.json", lines(questions));
  const truth = '[{"math.scale": {"n": [5], "xs": [[1.0]]}}]';
  dir.write("a.json", questions.map(({ id }) => `{"id": "${id}", "ground_truth": ${truth}}\n`).join(""));
  await using model = serveScripted(({ messages }) =>
    calls(call("c", "math_scale", written[messages[1].content]))
  );

  await evalIn(dir, "run", "q.json", "--answers", "a.json", "--model", model.url, "--jsonl", "run.jsonl");
  await evalIn(dir, "replay", "run.jsonl", "--jsonl", "again.jsonl");
  for (const name of ["run.jsonl", "again.jsonl"]) {
    assert.deepEqual(rowsIn(dir, name).map(({ stage }) => stage), [null, "arguments", "arguments"]);
  }
  assert.equal(model.requests.length, 3);
  assert.match((await evalIn(dir, "run", "q.json")).stderr, /Give --answers FILE/);
});

Deno.test("a Python lab's fixture whose call was never sent is a finding", async () => {
  using dir = tempDir();
  const fixture = (message, finish_reason) => ({
    openai: {
      request: { model: "m", messages: [], tools: [{ type: "function", function: { name: "ping" } }] },
      completion: { choices: [{ index: 0, message, finish_reason }] },
    },
  });
  const declines = dir.write("declines.json", fixture({ content: "No." }, "stop"));
  assert.equal((await evalIn(dir, "replay", declines)).code, 0);
  dir.write("unsent.json", fixture({ tool_calls: [call("c", "ping", "{}")] }, "tool_calls"));
  const { code, stdout, stderr } = await evalIn(dir, "replay", ".", "--json");
  assert.deepEqual([code, JSON.parse(stdout).run.fixtures.map(({ verdict }) => verdict)], [1, [
    "PASS",
    "FAIL",
  ]]);
  assert.match(stderr, /unsent: dispatch/);
});
