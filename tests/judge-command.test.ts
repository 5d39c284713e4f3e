import assert from "node:assert/strict";
import { parseDataFile } from "../base/data-file.ts";
import { modelBackend } from "../experiments/judge/model-backend.ts";
import { readRecorded } from "../experiments/judge/replay.ts";
import { askAll } from "../experiments/judge/run.ts";
import { score } from "../experiments/judge/score.ts";
import { readSet } from "../experiments/judge/set.ts";
import { typeSafeBackend } from "../experiments/judge/typesafe-backend.ts";
import { diagnose, startLab } from "../mod.ts";
import { jsonLines, runCli, tempDir } from "./support/process.ts";

const SET = {
  questions: {
    urgent: { type: "noul", instructions: "Is it urgent?" },
    team: { type: "choice", criteria: { billing: null, support: null } },
    severity: { type: "score", criteria: ["low", "high"] },
  },
  cases: [{ id: "a", state: "Charged twice", truth: { urgent: true, team: "billing", severity: 1 } }],
};
const itemsOf = (set) => readSet(parseDataFile(JSON.stringify(set, null, 1), "set.json"));

Deno.test("a run through the SDK logs each answer and failure, and a replay gives the same report", async () => {
  using dir = tempDir();
  const judge = [
    { question: "urgent", answer: 0.8 },
    { question: "team", raw: "<script>\x1b[31m" },
    { question: "severity", fault: "httpStatus", status: 422 },
  ];
  await using lab = await startLab({ mock: { judge }, token: "key-1234567890" });
  const [log, page] = [`${dir.path}/log.jsonl`, `${dir.path}/page.html`];
  const args = ["judge", "run", dir.write("set.json", SET), "--typesafe", lab.url, "--log", log];
  const run = await runCli(args, { env: { TYPESAFE_API_KEY: "key-1234567890" } });
  assert.equal(run.code, 1, run.stderr);
  assert.match(run.stdout, /typesafe jev-latest: 3 questions, 1 malformed, 1 failed/);
  assert.match(run.stdout, /noul .* 0\.040 \[/);
  assert.match(run.stdout, /a\/team malformed.*Got: <script>\\u001b/);
  const text = Deno.readTextFileSync(log);
  assert.deepEqual(jsonLines(text).map((row) => `${row.backend} ${row.outcome} ${row.response.status}`), [
    "typesafe success 200",
    "typesafe error 200",
    "typesafe error 422",
  ]);
  assert.doesNotMatch(text, /key-1234567890/);
  assert.deepEqual(await diagnose(log), []);
  assert.equal((await runCli(["judge", "replay", log, "--html", page])).stdout, run.stdout);
  assert.match(Deno.readTextFileSync(page), /Reliability of noul[^]*&lt;script&gt;/);
});

Deno.test("with no setup, the mock answers the built-in example", async () => {
  const { code, stdout } = await runCli(["judge", "run", "--json"]);
  const [{ backend, asked, kinds }] = JSON.parse(stdout).backends;
  assert.deepEqual([code, backend, asked, Object.keys(kinds)], [0, "mock", 36, ["noul", "choice", "score"]]);
});

Deno.test("a fixture answers by case or by question, and no input is written to", async () => {
  using dir = tempDir();
  const answers = { urgent: { type: "noul", noul: 0 }, "a/urgent": { type: "noul", noul: 1 }, team: null };
  const args = ["judge", "run", dir.write("set.json", SET), "--fixtures", dir.write("answers.txt", answers)];
  const { audits } = JSON.parse((await runCli([...args, "--json"])).stdout).backends[0];
  assert.deepEqual(audits.map((one) => [one.schema_valid, one.correct]), [[true, true], [false, null], [
    null,
    null,
  ]]);
  const { code, stderr } = await runCli([...args, "--log", args[4]]);
  assert.deepEqual([code, /Cannot write.*answers.txt/.test(stderr)], [2, true]);
});

Deno.test("a refused key ends the run at the first question, which is on record", async () => {
  await using lab = await startLab({ token: "the-right-token" });
  const rows = askAll(itemsOf(SET), typeSafeBackend({ url: `${lab.url}/v1/systemone`, timeoutMs: 10_000 }));
  assert.equal((await rows.next()).value.response.status, 401);
  await assert.rejects(rows.next(), /Check TYPESAFE_API_KEY/);
});

Deno.test("a torn reply is a failure, and a reply that lacks the answer is malformed", async () => {
  const judge = [{ question: "urgent", fault: "truncatedJson" }, {
    question: "team",
    fault: "missingAnswer",
  }];
  await using lab = await startLab({ mock: { judge } });
  const rows = await Array.fromAsync(
    askAll(itemsOf(SET), typeSafeBackend({ url: lab.url, timeoutMs: 10_000 })),
  );
  assert.deepEqual([rows[0].answer, rows[1].answer, rows[2].outcome], [undefined, null, "success"]);
  assert.match(rows[0].error, /has no "answers"/);
});

Deno.test("a model is asked with a strict schema, and its answers get the same shape, unrepaired", async () => {
  const model = [
    { user: "urgent", text: '{"noul": 80}' },
    {
      user: "billing",
      text: '{"probabilities": {"billing": 1, "support": 1}, "choice": "billing", "confidence": 1}',
    },
    { user: "high", text: '{"probabilities": {"0": 0.2, "1": 0.8}, "score": 0.8, "confidence": 0.8}' },
  ];
  await using lab = await startLab({ mock: { model } });
  const rows = await Array.fromAsync(askAll(itemsOf(SET), await modelBackend({ url: lab.url })));
  const { strict, schema } = JSON.parse(rows[1].request.body).response_format.json_schema;
  assert.deepEqual([strict, schema.properties.choice.enum], [true, ["billing", "support"]]);
  assert.deepEqual([rows[0].answer, rows[0].outcome], [{ type: "noul", noul: 80 }, "error"]);
  assert.match(rows[1].error, /sum to 2/);
  assert.deepEqual([rows[2].outcome, rows[2].answer.legend], ["success", { 0: "low", 1: "high" }]);
  assert.deepEqual(await diagnose(lab.url), []);
});

Deno.test("the Python lab's fixtures are scored in both vocabularies, and checked against expected", async () => {
  using dir = tempDir();
  const write = (id, kind, answer, ground_truth, expected, more = {}) => {
    const raw_completion = typeof answer === "string" ? answer : JSON.stringify(answer);
    return dir.write(`${id}.json`, { id, kind, raw_completion, ground_truth, expected, ...more });
  };
  write("a", "noul", { type: "noul", noul: 0.97 }, false, { correct: false, predicted_probability: 0.97 });
  write("b", "noul", { probability: 0.9 }, true, { correct: true });
  write("c", "noul", "Probably!", true, { schema_valid: false, correct: null });
  const choice = { choice: "x", distribution: { x: 0.7, y: 0.3 }, confidence: 0.7 };
  write("d", "choice", choice, "x", { predicted_choice: "x" }, { options: ["x", "y"] });
  const level = { score: 2.3, distribution: [0, 0, 0.7, 0.3], confidence: 0.7 };
  write("e", "score", level, 2.5, { correct: null, error: 0.2 }, { criteria: "How clear is it?" });
  const report = score(await readRecorded([dir.path], assert.fail));
  const [{ kinds, audits, malformed }] = report.backends;
  assert.deepEqual([report.ok, malformed, audits.map((one) => one.verdict)], [
    true,
    1,
    Array(5).fill("PASS"),
  ]);
  assert.equal(kinds.noul.brier.value.toFixed(5), "0.47545");
  const wrong = write("f", "noul", { type: "noul", noul: 0.2 }, true, { correct: true });
  assert.equal(score(await readRecorded([wrong], assert.fail)).ok, false);
});

Deno.test("the Python lab's rows have no labels, and are scored for validity alone", async () => {
  using dir = tempDir();
  const answer = { type: "noul", noul: 0.88 };
  const row = { event: "jev/backend_answer", backend: "FixtureBackend", name: "n", kind: "noul", answer };
  const [{ backend, validity, accuracy }] =
    score(await readRecorded([dir.write("log.jsonl", JSON.stringify(row))], assert.fail)).backends;
  assert.deepEqual([backend, validity.value, accuracy], ["FixtureBackend", 1, null]);
});

Deno.test("a faulty set is refused with the place and the remedy", () => {
  const labelled = (truth) => ({ ...SET, cases: [{ state: "x", truth }] });
  const cases = [
    [labelled({ urgnet: true }), /set.json:\d+:\d+: .*Did you mean "urgent"/],
    [labelled({ urgent: "yes" }), /true or false/],
    [labelled({ team: "sales" }), /one of billing, support/],
    [labelled({ severity: 2 }), /from 0 to 1/],
    [{ ...SET, cases: [...SET.cases, ...SET.cases] }, /no other case has/],
    [{ ...SET, questions: { q: { type: "score", criteria: ["one"] } } }, /questions.q.criteria/],
    [{ ...SET, format: 2 }, /format is 2/],
    [[], /expected an object/],
  ];
  for (const [set, message] of cases) assert.throws(() => itemsOf(set), message);
});
