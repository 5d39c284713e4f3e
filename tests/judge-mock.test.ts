import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import * as sdk from "@typesafe-ai/sdk";
import * as fc from "fast-check";
import { answerProblem } from "../mock/judge/answer.ts";
import { madeUpAnswer } from "../mock/judge/make-up.ts";
import { diagnose, type Lab, readTrace, startLab } from "../mod.ts";
import { eventually, tempDir } from "./support/process.ts";

const questions = {
  urgent: sdk.noul("Is it urgent?"),
  team: sdk.choice("Which team?", { billing: "Money", support: null, sales: null }),
  severity: sdk.score("How bad?", ["low", "medium", "high"]),
};
const request = { state: "I was charged twice.", questions };

function clientOf({ url }: Pick<Lab, "url">, config: sdk.TypeSafeClientConfig = {}): sdk.TypeSafeClient {
  assert.equal(new URL(url).hostname, "127.0.0.1");
  const retry = { maxRetries: 0 };
  return new sdk.TypeSafeClient({
    apiKey: "test-key-12345",
    logLevel: "off",
    retry,
    ...config,
    baseURL: url,
  });
}

Deno.test("the official SDK gets valid answers to several questions, the same from every lab", async () => {
  await using first = await startLab();
  await using second = await startLab();
  const { data, requestId } = await clientOf(first).systemOne(request).withResponse();
  for (const [name, question] of Object.entries(questions)) {
    assert.equal(answerProblem(question, data.answers[name]), undefined);
  }
  assert.deepEqual(data.answers.severity.legend, { 0: "low", 1: "medium", 2: "high" });
  assert.equal(data.model, "jev-latest");
  assert.ok(data.usage.input_tokens > 0 && requestId);
  assert.deepEqual((await clientOf(second).systemOne(request)).answers, data.answers);
  assert.notDeepEqual((await clientOf(first).systemOne({ ...request, state: "Hi" })).answers, data.answers);
});

Deno.test("a made-up answer fits any question", () => {
  const choice = fc.dictionary(fc.string(), fc.constant(null), { minKeys: 1, maxKeys: 255, size: "max" });
  const question = fc.oneof(
    fc.record({ type: fc.constant("noul"), instructions: fc.string() }),
    fc.record({ type: fc.constant("choice"), criteria: choice }),
    fc.record({ type: fc.constant("score"), criteria: fc.array(fc.string(), { minLength: 2 }) }),
  );
  const fits = (state, asked): boolean => answerProblem(asked, madeUpAnswer(state, asked)) === undefined;
  fc.assert(fc.property(fc.string(), question, fits), { seed: 1 });
});

Deno.test("the SDK's compressed bodies and images are read", async () => {
  await using lab = await startLab();
  const long = { state: "word ".repeat(1000), questions };
  assert.deepEqual(
    await clientOf(lab, { compression: "zstd" }).systemOne(long),
    await clientOf(lab, { compression: false }).systemOne(long),
  );
  const look = () =>
    clientOf(lab).systemOne({
      state: sdk.image(new Uint8Array(3000)),
      questions: { urgent: questions.urgent, dog: sdk.box("The dog") },
    });
  const { answers } = await look();
  assert.ok(answers.dog.box.top < answers.dog.box.bottom);
  assert.deepEqual((await look()).answers, answers);
});

Deno.test("a bad request is refused with its cause", async () => {
  await using lab = await startLab({ maxModelRequestMb: 1 });
  const asking = (q): RequestInit => ({ body: JSON.stringify({ state: "x", questions: { q } }) });
  const zstd = { "content-encoding": "zstd" };
  const cases: [RequestInit, number, RegExp][] = [
    [{ method: "GET" }, 405, /Use POST/],
    [{ body: "{" }, 400, /Cannot read the body/],
    [{ body: "[".repeat(500) }, 400, /--max-depth/],
    [{ body: "plain", headers: zstd }, 400, /Cannot read the body/],
    [{ body: zstdCompressSync(new Uint8Array(2 ** 21)), headers: zstd }, 413, /1 MiB/],
    [{ body: "{}", headers: { "content-encoding": "compress" } }, 415, /"compress"/],
    [{ body: JSON.stringify({ questions }) }, 422, /^state/],
    [{ body: '{"state": "x", "questions": {}}' }, 422, /^questions/],
    [asking({ type: "chioce" }), 422, /questions.q.type.*Did you mean "choice"/],
    [asking({ type: "noul" }), 422, /instructions or criteria/],
    [asking({ type: "choice", criteria: ["a"] }), 422, /a map/],
    [asking({ type: "score", criteria: ["a"] }), 422, /2 or more/],
    [asking({ type: "score", criteria: Array(11).fill("a") }), 422, /at most 10/],
  ];
  for (const [init, status, message] of cases) {
    const response = await fetch(`${lab.url}/v1/systemone`, { method: "POST", ...init });
    assert.match((await response.json()).error.message, message);
    assert.equal(response.status, status);
  }
  await using locked = await startLab({ token: "the-right-token" });
  await assert.rejects(clientOf(locked).systemOne(request), sdk.AuthenticationError);
  assert.ok((await clientOf(locked, { apiKey: "the-right-token" }).systemOne(request)).answers.urgent);
});

Deno.test("scripted answers are filled in and checked, and raw ones are sent as they are", async () => {
  const judge = [
    { question: "urgent", state: { plan: "free" }, raw: { type: "noul", noul: 7 } },
    { question: "team", state: "typo", answer: "biling" },
    { question: "urgent", answer: 0.8 },
    { question: "team", state: "CHARGED", answer: { choice: "billing", confidence: 0.7 } },
    { question: "severity", answer: 1.25 },
  ];
  await using lab = await startLab({ mock: { judge } });
  const { answers } = await clientOf(lab).systemOne(request);
  assert.deepEqual(answers.urgent, { type: "noul", noul: 0.8 });
  assert.deepEqual(answers.team.probabilities, { billing: 0.7, support: 0.15, sales: 0.15 });
  assert.deepEqual(answers.severity.probabilities, { 0: 0, 1: 0.75, 2: 0.25 });
  assert.equal(
    (await clientOf(lab).systemOne({ state: { plan: "free" }, questions })).answers.urgent.noul,
    7,
  );
  await assert.rejects(
    clientOf(lab).systemOne({ state: "typo", questions }),
    /400.*"biling".*one of billing/,
  );
});

Deno.test("a faulty entry is refused with its place", async () => {
  using dir = tempDir();
  const file = dir.write("mock.yaml", "judge:\n  - answer: 1\n    status: 429\n");
  await assert.rejects(startLab({ files: [file] }), /mock.yaml:3:\d+.*fault: httpStatus/);
});

Deno.test("faults reach the SDK as its own errors, and it retries past one", async () => {
  const judge = [
    { state: "once", call: 1, fault: "httpStatus", status: 429, retryAfter: 0 },
    ...["hang", "droppedStream", "truncatedJson"].map((fault) => ({ state: fault, fault })),
    { state: "slow", fault: "delay", ms: 60_000 },
    { state: "partial", question: "team", fault: "missingAnswer" },
  ];
  await using lab = await startLab({ mock: { judge } });
  const ask = (state: string, options = {}, client = clientOf(lab)) =>
    client.systemOne({ state, questions }, options);
  await assert.rejects(
    ask("once"),
    (error) => error instanceof sdk.RateLimitError && error.retryAfterMs === 0,
  );
  assert.ok((await ask("once", { retry: { maxRetries: 1 } }, clientOf(lab.scope("own")))).answers.team);
  const scoped = await Array.fromAsync(readTrace(lab.scope("own").url));
  assert.deepEqual(scoped.map((row) => row.response.status), [429, 200]);
  await assert.rejects(ask("hang", { timeout: 300 }), sdk.APITimeoutError);
  await assert.rejects(ask("slow", { timeout: 300 }), sdk.APITimeoutError);
  await assert.rejects(ask("droppedStream"), sdk.APIConnectionError);
  assert.equal(typeof await ask("truncatedJson"), "string");
  assert.deepEqual(Object.keys((await ask("partial")).answers), ["urgent", "severity"]);
  await eventually(async () =>
    (await Array.fromAsync(readTrace(lab.url))).some((row) => row.fault === "hang" && row.cut)
  );
});

Deno.test("each request is a row that names its back end, holds no key, and is no chat turn", async () => {
  await using lab = await startLab({ mock: { judge: [{ call: 2, fault: "httpStatus" }] } });
  await clientOf(lab).systemOne(request);
  await assert.rejects(clientOf(lab).systemOne(request), sdk.InternalServerError);
  const rows = await Array.fromAsync(readTrace(lab.url));
  assert.deepEqual(rows.map(({ event, backend, outcome }) => [event, backend, outcome]), [
    ["systemone", "mock", "success"],
    ["systemone", "mock", "error"],
  ]);
  assert.doesNotMatch(JSON.stringify(rows), /test-key-12345/);
  assert.deepEqual(await diagnose(rows), []);
});

Deno.test("a row holds no state where users' text is left out", async () => {
  await using lab = await startLab({ omitUserText: true });
  await clientOf(lab).systemOne(request);
  const [row] = await Array.fromAsync(readTrace(lab.url));
  assert.equal(row.event, "systemone");
  assert.doesNotMatch(JSON.stringify(row), /charged/);
});
