// Tasks from a mock file through the lab's client to `why`, `record` and `verify`.
import assert from "node:assert/strict";
import { connect } from "../mcp/client/connect.ts";
import { withExactNumbers } from "../mcp/client/sealed.ts";
import { ChatClient } from "../mock/chat/client.ts";
import { recordRows } from "../mock/server/record/recording.ts";
import { EXPECTATION } from "../mock/verify/schema.ts";
import { verify } from "../mock/verify/verify.ts";
import { diagnose, startLab } from "../mod.ts";
import { openModel } from "../wires/client/model.ts";
import { calls, capture, RESULT, TOOL } from "./antipatterns/capture.ts";
import { eventually, jsonLines, labCommand, ROOT, spawnCli, tempDir } from "./support/process.ts";
import { replay, textOf } from "./support/record.ts";
import { text } from "./support/scene.ts";
import { traceOf } from "./support/wire.ts";

const rule = (target, task, answer = {}) => ({
  tool: "build",
  arguments: { target },
  task: { pollMs: 25, ...task },
  ...answer,
});
const MOCK = {
  tools: [{
    name: "build",
    inputSchema: { type: "object", properties: { target: { type: "string" } } },
    execution: { taskSupport: "required" },
  }, { name: "lint" }],
  rules: [
    rule("app", { ms: 80 }, { text: "Built the app in four steps." }),
    rule("broken", {}, { error: "It does not compile." }),
    rule("crash", {}, { rpcError: { code: -32603, message: "Out of memory" } }),
    rule("preempted", { cancelled: "A newer build took over." }),
    rule("forgotten", { ms: 60_000, ttlMs: 50 }, { text: "Never" }),
    rule("endless", { ms: 60_000 }, { text: "Never" }),
    { tool: "lint", task: { ms: 1 }, text: "Clean." },
  ],
  model: [{ user: "build", calls: [{ tool: "build", arguments: { target: "app" } }] }],
};

async function mockLab(mock = MOCK) {
  const stack = new AsyncDisposableStack();
  const dir = stack.use(tempDir());
  const lab = await startLab({ files: [dir.write("mock.json", mock)] }).catch(async (error) => {
    await stack.disposeAsync();
    throw error;
  });
  return { ...stack.use(lab), [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

const verdictsOf = (turns) => turns.map((turn) => turn.antipattern_id ?? turn.verdict);
const outcome = (client, target) =>
  client.callTool("build", { target }, { source: "direct" }).then(textOf, (error) => error.message);

for (const revision of ["2025-11-25", "2026-07-28"]) {
  Deno.test(`each way that a task ends is one call to the client, why, record and verify, in ${revision}`, async () => {
    await using lab = await mockLab();
    const client = await connect({ url: lab.mcpUrl }, { revision, timeoutMs: 2000 });
    const cases = [
      ["app", /^Built the app/, "PASS", "success"],
      ["broken", /^It does not compile/, "MCP_ERROR", "error"],
      ["crash", /-32603: Out of memory/, "TASK_FAILED", "error"],
      ["preempted", /cancelled: A newer build/, "TASK_CANCELLED", "error"],
      ["forgotten", /has expired/, "TASK_EXPIRED", "error"],
      ["endless", /did not finish the task .* within 2 s/, "TASK_CANCELLED", "error"],
      ["unknown", /No rule matches/, "MCP_ERROR", "error"],
    ];
    for (const [target, said] of cases) assert.match(await outcome(client, target), said);
    await client.close();

    const rows = await traceOf(lab.url);
    assert.deepEqual(verdictsOf(await diagnose(rows)), cases.map((one) => one[2]));
    assert.deepEqual((await lab.calls()).map(({ outcome }) => outcome), cases.map((one) => one[3]));
    assert.equal((await lab.calls({ miss: true })).length, 1);
    const expected = [{ ...EXPECTATION.parse({ called: "build", times: cases.length }), source: "test" }];
    assert.equal((await verify(expected, [lab.url])).expectations[0].status, "passed");

    const warnings = [];
    const recording = await recordRows(rows, { warn: (message) => warnings.push(message) });
    assert.deepEqual(warnings.map((message) => message.split("its task ")[1]), [
      "was cancelled.",
      "had expired.",
      "was cancelled.",
    ]);
    assert.doesNotMatch(JSON.stringify(recording.document()), /taskId|resultType/);
    using dir = tempDir();
    await using replayed = await replay({ files: [dir.write("recorded.json", recording.document())] });
    for (const [target, said] of cases.slice(0, 3)) assert.match(await outcome(replayed, target), said);
  });

  Deno.test(`a chat gives the model a task's final result, and is one turn that passes, in ${revision}`, async () => {
    await using lab = await mockLab();
    await using client = await ChatClient.connect({ url: lab.mcpUrl }, { revision });
    await client.turn({ prompt: "build it", model: await openModel({ url: `${lab.url}/v1` }) });
    const rows = await traceOf(lab.url);
    assert.ok(rows.some(({ event }) => event === "tasks/get"));
    const turns = await diagnose(rows);
    assert.deepEqual(
      turns.map(({ verdict, warnings, calls }) => [verdict, warnings, calls.map((call) => call.delivered)]),
      [["PASS", [], [true]]],
    );
  });
}

Deno.test("a rule's task makes a tool's taskSupport optional, and a cancelled one takes no answer", async () => {
  await using lab = await mockLab();
  const client = await connect({ url: lab.mcpUrl }, { revision: "2025-06-18" });
  assert.deepEqual((await client.listTools()).items[1].execution, { taskSupport: "optional" });
  assert.equal(textOf(await client.callTool("lint")), "Clean.");
  assert.match(await outcome(client, "app"), /only as a task/);
  await client.close();
  assert.equal(verdictsOf(await diagnose(lab.url)).at(-1), "TASK_REQUIRED");
  const rules = [rule("app", { cancelled: "No" }, { text: "Yes" })];
  await assert.rejects(mockLab({ ...MOCK, rules }), /cancelled gives no answer/);
});

Deno.test("an interrupt of call cancels its task", async () => {
  await using lab = await mockLab();
  const child = spawnCli(["call", lab.mcpUrl, "build", "target=endless"]);
  const saw = async (method) =>
    (await traceOf(lab.url)).some(({ event, outcome }) => event === method && outcome === "success");
  await eventually(() => saw("tasks/get"));
  child.kill("SIGINT");
  await child.stdin.close();
  await child.output();
  assert.ok(await saw("tasks/cancel"));
});

Deno.test("a long integer in a task's result keeps its digits", async () => {
  const replies = {
    "server/discover": '{"supportedVersions":["2026-07-28"]}',
    "tools/call": '{"resultType":"task","taskId":"t","status":"working"}',
    "tasks/get": '{"taskId":"t","status":"completed","result":{"structuredContent":9007199254740993}}',
  };
  const client = await connect({ url: "http://localhost/mcp" }, {
    async fetch(...args) {
      const { id, method } = await new Request(...args).json();
      const body = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${replies[method] ?? "{}"}}`;
      return new Response(body, { headers: { "content-type": "application/json" } });
    },
  });
  assert.match(JSON.stringify(withExactNumbers(await client.callTool("any"))), /9007199254740993/);
  await client.close();
});

Deno.test("the tasks of an official server, tapped on stdio, are called, diagnosed and recorded", async () => {
  using dir = tempDir();
  const log = `${dir.path}/trace.jsonl`;
  const server = [Deno.execPath(), "run", "-A", `${ROOT}tests/support/sdk-task-server.ts`];
  const command = labCommand("tap", "--stdio", "--log", log, "--", ...server);
  const client = await connect({ command }, { revision: "2025-11-25" });
  assert.equal(await outcome(client, "app"), "Built app.");
  assert.equal(await outcome(client, "broken"), "Cannot build broken.");
  const endless = outcome(client, "endless");
  await eventually(() => /endless[^]*tasks\/get/.test(Deno.readTextFileSync(log)));
  await client.close();
  assert.match(await endless, /was closed/);
  assert.deepEqual(verdictsOf(await diagnose(log)), ["PASS", "MCP_ERROR", "TASK_CANCELLED"]);
  const recording = await recordRows(jsonLines(Deno.readTextFileSync(log)), { warn() {} });
  assert.deepEqual(recording.document().rules.map(({ result }) => textOf(result)), [
    "Built app.",
    "Cannot build broken.",
  ]);
});

Deno.test("why follows a task through a subscription, a long wait and a failed poll", async () => {
  const task = { taskId: "t-81f3", status: "working", ttlMs: null, pollIntervalMs: 300_000 };
  const done = { ...task, status: "completed", ...text(RESULT) };
  const verdict = async (call) =>
    verdictsOf(
      await diagnose(capture({ call: { result: { resultType: "task", ...task } }, after: { call } })),
    ).join();
  const poll = (scene, reply) => scene.mcp("tasks/get", { taskId: task.taskId }, reply);
  const listen = (reply) => (scene) =>
    scene.mcp("subscriptions/listen", { notifications: { taskIds: [task.taskId] } }, reply);
  assert.equal(await verdict(listen({ sse: [{ method: "notifications/tasks", params: done }] })), "PASS");
  assert.equal(
    await verdict((scene) => poll(scene, { status: 502, body: "Bad gateway" })),
    "SERVER_HTTP_ERROR",
  );
  assert.equal(
    await verdict((scene) => poll(scene, { result: { ...task, status: "input_required" } })),
    "INPUT_NOT_GIVEN",
  );
  assert.equal(
    await verdict((scene) => poll(scene, { result: { ...task, status: "completed" } })),
    "RESULT_MALFORMED",
  );
  const slowly = (scene) => {
    for (const result of [task, task, task, task, done]) {
      scene.now += task.pollIntervalMs;
      poll(scene, { result });
    }
  };
  assert.equal(await verdict(slowly), "PASS");
});

Deno.test("a handle is only a warning where the task's result reaches the model later in the turn", async () => {
  const task = { taskId: "t-81f3", status: "working" };
  const [turn, ...others] = await diagnose(capture({
    call: { result: { task } },
    told: { content: "The search has begun." },
    second: calls("{}", "wait", "call_2"),
    offered: [TOOL, { name: "wait", inputSchema: { type: "object" } }],
    after: {
      second(scene, request) {
        scene.mcp("tasks/result", { taskId: task.taskId }, text(RESULT));
        scene.messages.push({ role: "tool", tool_call_id: "call_2", content: RESULT });
        scene.model(request, { content: "It is in Oslo." });
      },
    },
  }));
  assert.deepEqual([turn.verdict, turn.warnings.map((one) => one.antipattern_id), others], ["PASS", [
    "TASK_HANDLE_AS_RESULT",
  ], []]);
});
