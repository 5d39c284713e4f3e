import assert from "node:assert/strict";
import OpenAI from "openai";
import { startLab } from "../../mod.ts";
import { startCluster } from "../support/cluster.ts";
import { ROWS, TOOLS } from "../support/model.ts";
import { eventually, runCli, spawnLab, tempDir } from "../support/process.ts";
import { handshake, post, stateless, traceOf } from "../support/wire.ts";
import { postgresForFile } from "./server.ts";

const server = postgresForFile();
const YOKOHAMA = { name: "find_municipalities", arguments: { query: "Yokohama" } };
const callsIn = async (url) => (await traceOf(url)).filter((row) => row.event === "tools/call");

Deno.test("three instances and 64 clients serve each fixture step once, and record each call", async () => {
  const [CLIENTS, EACH] = [64, 10];
  using dir = tempDir();
  const steps = Array.from({ length: CLIENTS * EACH }, (_, n) => `step ${n}`);
  const file = dir.write("mock.json", {
    tools: [{ name: "next", inputSchema: { type: "object" } }],
    sequence: steps.map((output) => ({ tool: "next", output })),
  });
  await using cluster = await startCluster(3, [
    file,
    "--shared-sequence",
    "--database",
    await server.database(),
  ]);
  const answers = new Map();
  await Promise.all(Array.from({ length: CLIENTS }, async (_, client) => {
    const session = await handshake(cluster.mcpUrl);
    for (let n = 0; n < EACH; n++) {
      const call_id = `${client}.${n}`;
      answers.set(call_id, (await session.call("next", {}, { meta: { call_id } })).result.content[0].text);
    }
  }));
  // Killed, so that only what was committed before each answer can be read.
  await Promise.all(cluster.labs.slice(1).map((lab) => lab.stop("SIGKILL")));
  assert.deepEqual([...answers.values()].sort(), steps.toSorted());
  const rows = await callsIn(cluster.labs[0].url);
  assert.equal(rows.length, steps.length);
  assert.deepEqual(new Map(rows.map((row) => [row.debug.call_id, row.result])), answers);
  for (const lab of cluster.labs) assert.ok(lab.rows().some((row) => row.event === "tools/call"));
});

Deno.test("a session's chat id and its end, added rules and a reset reach the other instance", async () => {
  const database = await server.database();
  await using one = await startLab({ database }), two = await startLab({ database });
  const session = await handshake(`${one.url}/mcp`);
  const atTwo = () =>
    post(
      `${two.url}/mcp`,
      { jsonrpc: "2.0", id: 9, method: "tools/call", params: YOKOHAMA },
      session.headers,
    );
  await session.call(YOKOHAMA.name, YOKOHAMA.arguments, { meta: { chat_id: "stated" } });
  await one.addRules({ tool: YOKOHAMA.name, data: [] });
  assert.equal((await atTwo()).result.content[0].text, "[]");
  assert.deepEqual((await callsIn(one.url)).map((row) => row.chat_id), ["stated", "stated"]);
  await one.reset();
  assert.deepEqual(await traceOf(two.url), []);
  assert.match((await atTwo()).text, /14109/);
  await session.end();
  assert.equal((await atTwo()).status, 404);
});

Deno.test("a response that one instance stored is continued and fetched at the other", async () => {
  const database = await server.database();
  await using one = await startLab({ database }), two = await startLab({ database });
  const [first, second] = [one, two].map((lab) => new OpenAI({ baseURL: lab.modelUrl, apiKey: "none" }));
  const request = { model: "lab-model", tools: TOOLS.map((tool) => ({ type: "function", ...tool })) };
  const { id, output } = await first.responses.create({
    ...request,
    input: "Find municipalities named Yokohama",
  });
  const input = [{ type: "function_call_output", call_id: output[0].call_id, output: ROWS }];
  const answer = await second.responses.create({ ...request, previous_response_id: id, input });
  assert.match(answer.output_text, /14109/);
  assert.deepEqual((await second.responses.retrieve(id)).output, output);
});

Deno.test("an outage gives 503s that name it, and heals with no row lost", async () => {
  const database = await server.database();
  await using lab = await spawnLab(["--database", database]);
  const session = await handshake(lab.mcpUrl);
  await server.stop();
  try {
    for (
      const refused of [
        await session.request("tools/call", YOKOHAMA),
        await post(lab.mcpUrl, ...stateless("tools/call", YOKOHAMA)),
      ]
    ) {
      assert.equal(refused.status, 503);
      assert.match(refused.error.message, /database is unavailable/);
    }
    for (const path of ["/health", "/_lab/trace", "/_lab/calls", "/traces"]) {
      const response = await fetch(lab.url + path);
      assert.deepEqual([path, response.status], [path, 503]);
      assert.match(await response.text(), /database is unavailable/);
    }
    const late = await runCli(["serve", "--port", "0", "--database", database]);
    assert.equal(late.code, 2);
    assert.match(late.stderr, /^Cannot use the database at 127\.0\.0\.1:\d+\/lab\d+ .*ECONNREFUSED.*\n$/);
  } finally {
    await server.start();
  }
  await eventually(async () => (await session.request("ping")).status === 200);
  assert.match((await session.request("tools/call", YOKOHAMA)).text, /14109/);
  assert.deepEqual((await callsIn(lab.url)).map((row) => row.response.status), [503, 503, 200]);
  const { code, stderr } = await lab.stop("SIGINT");
  assert.equal(code, 0);
  assert.match(stderr, /database at 127\.0\.0\.1.* failed[^]*works again/);
  assert.doesNotMatch(stderr, /planted-password/);
});

Deno.test("DATABASE_URL counts only on Deno Deploy", async () => {
  const DATABASE_URL = await server.database();
  const schemas = () => server.query(DATABASE_URL, "select from pg_namespace where nspname = 'toolcall_lab'");
  await using _local = await spawnLab([], { env: { DATABASE_URL } });
  assert.equal((await schemas()).length, 0);
  await using _deployed = await spawnLab([], {
    env: { DATABASE_URL, DENO_DEPLOY: "true", MCP_HOST: "127.0.0.1" },
  });
  assert.equal((await schemas()).length, 1);
});

Deno.test("a task is polled, answered and cancelled through any instance", async () => {
  await using cluster = await startCluster(2, [
    "--tools",
    "conformance",
    "--database",
    await server.database(),
  ]);
  const capabilities = { elicitation: {}, extensions: { "io.modelcontextprotocol/tasks": {} } };
  const ask = async (at, method, params) => {
    const headers = params.taskId ? { "mcp-name": params.taskId } : {};
    return (await post(cluster.labs[at].mcpUrl, ...stateless(method, params, { capabilities, headers })))
      .result;
  };
  const reaches = (taskId, status) =>
    eventually(() => ask(1, "tasks/get", { taskId }).then((task) => task.status === status && task));
  const { taskId } = await ask(0, "tools/call", { name: "confirm_delete" });
  const [key] = Object.keys((await reaches(taskId, "input_required")).inputRequests);
  await ask(1, "tasks/update", { taskId, inputResponses: { [key]: { action: "decline" } } });
  assert.equal((await reaches(taskId, "completed")).result.content[0].text, "Kept example.txt.");

  const slow = await ask(0, "tools/call", { name: "slow_compute", arguments: { seconds: 60 } });
  await ask(1, "tasks/cancel", { taskId: slow.taskId });
  assert.equal((await ask(0, "tasks/get", { taskId: slow.taskId })).status, "cancelled");
});
