import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { checkSettings, LAB_SETTINGS } from "../app/settings.ts";
import { textResult } from "../mcp/catalog.ts";
import { McpServer } from "../mcp/server.ts";
import { RELATED_TASK, WITH_EXTENSION } from "../mcp/tasks/protocol.ts";
import { startLab } from "../mod.ts";
import { MemoryState } from "../store/memory-state.ts";
import { protocolLab } from "./support/protocol.ts";
import { events, handshake, post, rpc, send, stateless } from "./support/wire.ts";

const SLOW = { name: "slow_compute", arguments: { seconds: 60 } };

function extension(method, params, headers = {}) {
  const named = params.taskId ? { "mcp-name": params.taskId, ...headers } : headers;
  return stateless(method, params, { capabilities: WITH_EXTENSION, headers: named });
}

/** Two instances on one store and one clock, with a tool that the test answers. */
function instances() {
  const clock = { now: 0 };
  const state = new MemoryState(() => clock.now);
  const work = Promise.withResolvers();
  const stopped = Promise.withResolvers();
  const tool = {
    definition: { name: "job", inputSchema: {}, execution: { taskSupport: "required" } },
    parse: (value) => ({ value }),
    async call(_, { task, signal }) {
      signal.addEventListener("abort", stopped.resolve);
      await task.start();
      return await work.promise;
    },
  };
  const settings = { ...checkSettings(LAB_SETTINGS, {}), sessionSecret: "s" };
  const servers = [0, 1].map(() => new McpServer({ tools: [tool] }, settings, state, () => clock.now));
  const peer = servers[0].negotiate(rpc("initialize", { protocolVersion: "2025-11-25" }));
  async function ask(at, method, params) {
    const call = servers[at].start(rpc(method, params), peer, { scope: "", headers: {}, send: () => true });
    await call.ended;
    return call.reply;
  }
  const begin = async (task = {}) => {
    const { result, error } = await ask(0, "tools/call", { name: "job", task });
    return error ?? { taskId: result.task.taskId };
  };
  const close = () => Promise.all(servers.map((server) => server.close(0)));
  return {
    clock,
    servers,
    ask,
    begin,
    finish: work.resolve,
    stopped: stopped.promise,
    [Symbol.asyncDispose]: close,
  };
}

Deno.test("the official client runs a task of 2025-11-25, answers its question, lists and cancels", async () => {
  await using lab = await protocolLab();
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
  const related = [];
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    related.push(params._meta[RELATED_TASK].taskId);
    return { action: "accept", content: { confirm: true } };
  });
  await client.connect(new StreamableHTTPClientTransport(new URL(lab.mcpUrl)));
  const { tasks } = client.experimental;
  const stream = (params) => tasks.callToolStream(params, CallToolResultSchema, { task: { ttl: 30_000 } });
  const seen = await Array.fromAsync(stream({ name: "confirm_delete", arguments: { filename: "a.txt" } }));
  const { taskId, status, ttl } = seen[0].task;
  assert.deepEqual([status, ttl, related], ["working", 30_000, [taskId]]);
  assert.equal(seen.at(-1).result.content[0].text, "Deleted a.txt.");

  const { value: { task: slow } } = await stream(SLOW).next();
  assert.equal((await tasks.cancelTask(slow.taskId)).status, "cancelled");
  await assert.rejects(tasks.cancelTask(slow.taskId), { code: -32602 });
  assert.deepEqual((await tasks.listTasks()).tasks.map(({ status }) => status), ["completed", "cancelled"]);
  await client.close();
});

Deno.test("a tool's taskSupport decides which calls are refused, and only a server with tasks declares them", async () => {
  await using lab = await protocolLab();
  const request = await lab.speak("2025-11-25");
  const codeOf = async (params) => (await request("tools/call", params)).error?.code;
  assert.equal(await codeOf({ name: "failing_job" }), -32601);
  assert.equal(await codeOf({ name: "greet", task: {} }), -32601);
  assert.equal(await codeOf({ name: "slow_compute" }), undefined);
  assert.equal(await codeOf({ name: "slow_compute", task: { ttl: "long" } }), -32602);
  assert.equal((await (await lab.speak("2025-06-18"))("tasks/list")).error.code, -32601);

  await using plain = await startLab();
  const { result } = await post(plain.mcpUrl, rpc("initialize", { protocolVersion: "2025-11-25" }));
  assert.equal(result.capabilities.tasks, undefined);
  assert.equal((await post(plain.mcpUrl, ...extension("tasks/get", { taskId: "a" }))).error.code, -32601);
});

Deno.test("another session, scope or holder of credentials cannot read or cancel a task", async () => {
  await using lab = await protocolLab();
  const [own, other] = [await handshake(lab.mcpUrl), await handshake(lab.mcpUrl)];
  const { taskId } = (await own.request("tools/call", { ...SLOW, task: {} })).result.task;
  for (const method of ["tasks/get", "tasks/result", "tasks/cancel"]) {
    assert.match((await other.request(method, { taskId })).error.message, /not found/);
  }
  assert.deepEqual((await other.request("tasks/list")).result.tasks, []);
  assert.equal((await post(lab.mcpUrl, ...extension("tasks/get", { taskId }))).error.code, -32602);
  assert.equal((await own.request("tasks/get", { taskId })).result.status, "working");

  const token = (sub, iat) => ({ authorization: `Bearer e30.${btoa(JSON.stringify({ sub, iat }))}.x` });
  const { result: task } = await post(lab.mcpUrl, ...extension("tools/call", SLOW, token("ada", 1)));
  const statusFor = async (headers, url = lab.mcpUrl) =>
    (await post(url, ...extension("tasks/get", { taskId: task.taskId }, headers))).result?.status;
  assert.equal(await statusFor(token("ada", 2)), "working");
  assert.equal(await statusFor(token("bob", 1)), undefined);
  assert.equal(await statusFor({}), undefined);
  assert.equal(await statusFor(token("ada", 1), `${lab.url}/scope/other/mcp`), undefined);
});

Deno.test("a subscription hears a task's changes up to its result", async () => {
  await using lab = await protocolLab();
  const call = { name: "slow_compute", arguments: { seconds: 0.1 } };
  const { taskId } = (await post(lab.mcpUrl, ...extension("tools/call", call))).result;
  const params = { notifications: { taskIds: [taskId, "unknown"] } };
  assert.equal((await post(lab.mcpUrl, ...stateless("subscriptions/listen", params))).error.code, -32021);
  const hangUp = new AbortController();
  const stream = events(
    await send(lab.mcpUrl, ...extension("subscriptions/listen", params), { signal: hangUp.signal }),
  );
  assert.deepEqual((await stream.next()).params.notifications, { taskIds: [taskId] });
  let heard;
  do heard = await stream.next(); while (heard.params.status === "working");
  assert.deepEqual([heard.method, heard.params.result.content[0].text], [
    "notifications/tasks",
    "The work took 0.1 s.",
  ]);
  hangUp.abort();
});

Deno.test("any instance gives a task's result, and cancels its handler", async () => {
  await using first = instances();
  const task = await first.begin();
  const waiting = first.ask(1, "tasks/result", task);
  first.finish(textResult("done"));
  assert.deepEqual((await waiting).result, { ...textResult("done"), _meta: { [RELATED_TASK]: task } });

  await using second = instances();
  const cancelled = await second.begin();
  await second.ask(1, "tasks/cancel", cancelled);
  await second.stopped;
  second.finish(textResult("too late"));
  assert.equal((await second.ask(0, "tasks/get", cancelled)).result.status, "cancelled");
});

Deno.test("a task expires with its handler, and fails when its instance stops or its result is too large", async () => {
  await using lab = instances();
  const [brief, long] = [await lab.begin({ ttl: 50 }), await lab.begin({ ttl: 1e15 })];
  lab.clock.now = 50;
  assert.match((await lab.ask(1, "tasks/get", brief)).error.message, /has expired/);
  await lab.stopped;
  await lab.servers[0].close(0);
  const { status, ttl } = (await lab.ask(1, "tasks/get", long)).result;
  assert.deepEqual([status, ttl], ["failed", 3_600_000]);

  await using large = instances();
  large.finish(textResult("x".repeat(5 * 2 ** 20)));
  assert.match(
    (await large.ask(0, "tasks/result", await large.begin())).error.message,
    /over the limit of 4/,
  );
});

Deno.test("running tasks and a session's tasks are bounded, and listed in pages", async () => {
  await using lab = instances();
  for (let count = 0; count < 1000; count++) await lab.begin({ ttl: 100 });
  assert.match((await lab.begin()).message, /1000 tasks are running/);
  assert.match(
    (await lab.ask(1, "tools/call", { name: "job", task: {} })).error.message,
    /session has 1000 tasks/,
  );
  const { result: { tasks, nextCursor } } = await lab.ask(1, "tasks/list", {});
  const next = (await lab.ask(1, "tasks/list", { cursor: nextCursor })).result.tasks;
  assert.equal(new Set([...tasks, ...next].map(({ taskId }) => taskId)).size, 200);
  lab.clock.now = 100;
  assert.ok((await lab.ask(1, "tools/call", { name: "job", task: {} })).result.task);
});
