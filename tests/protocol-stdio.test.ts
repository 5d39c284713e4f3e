import assert from "node:assert/strict";
import { readLines } from "../base/lines.ts";
import { jsonLines, runCli, spawnCli, tempDir } from "./support/process.ts";
import { CAPABLE, notification } from "./support/protocol.ts";
import { rpc, stateless } from "./support/wire.ts";

const SERVE = ["serve", "--stdio", "--tools", "conformance"];
const initialize = (protocolVersion = "2025-11-25") =>
  rpc("initialize", { protocolVersion, capabilities: CAPABLE }, "init");
const call = (name, id) => rpc("tools/call", { name }, id);
const modern = (method, params, id) => stateless(method, params, { id })[0];
const lineOf = (message) => `${typeof message === "string" ? message : JSON.stringify(message)}\n`;

/** Feeds the lines and closes the input. Parsing the output shows that it is nothing but protocol. */
async function pipe(lines, args = []) {
  using dir = tempDir();
  const log = `${dir.path}/trace.jsonl`;
  const { code, stdout, stderr } = await runCli([...SERVE, "--log", log, ...args], {
    input: lines.map(lineOf).join("").slice(0, -1),
  });
  assert.equal(code, 0, stderr);
  const messages = jsonLines(stdout);
  assert.ok(messages.flat().every((message) => message.jsonrpc === "2.0"));
  const rows = jsonLines(Deno.readTextFileSync(log)).filter((row) => row.event !== "pending");
  return { messages, rows, reply: (id) => messages.find((message) => message.id === id) };
}

function converse(args = []) {
  const child = spawnCli([...SERVE, ...args]);
  const [input, output, stderr] = [
    child.stdin.getWriter(),
    readLines(child.stdout, 2 ** 20),
    new Response(child.stderr).text(),
  ];
  return {
    child,
    write: (message) => input.write(new TextEncoder().encode(lineOf(message))),
    next: async () => JSON.parse((await output.next()).value),
    async rest() {
      const messages = (await Array.fromAsync(output)).map((line) => JSON.parse(line));
      assert.equal((await child.status).code, 0, await stderr);
      await input.close();
      return messages;
    },
  };
}

Deno.test("a BOM, CRLF, blank lines and a last line with no ending read like clean input", async () => {
  const { messages } = await pipe([
    `\uFEFF${JSON.stringify(initialize())}\r`,
    "\r",
    "  ",
    `${JSON.stringify(rpc("ping", {}, 1))}\r`,
    rpc("ping", {}, 2),
  ], ["--json"]);
  assert.deepEqual(messages.map(({ id, error }) => [id, error]), [["init", undefined], [1, undefined], [
    2,
    undefined,
  ]]);
});

Deno.test("each bad line gets an error and a row, and the next line is served", async () => {
  const bad = [
    "{oops",
    "7",
    { id: 1, method: "ping" },
    "x".repeat(200_000),
    "[".repeat(300) + "]".repeat(300),
    rpc("tools/list", {}, 2),
  ];
  const { messages, rows } = await pipe([...bad, rpc("ping", {}, 3)], ["--max-request-mb", "0.01"]);
  assert.deepEqual(messages.map(({ id, error }) => [id, error?.code]), [
    [null, -32700],
    [null, -32600],
    [1, -32600],
    [null, -32600],
    [null, -32600],
    [2, -32600],
    [3, undefined],
  ]);
  assert.match(messages[3].error.message, /--max-request-mb/);
  assert.deepEqual(rows.map((row) => row.error), messages.map(({ error }) => error?.message));
});

Deno.test("a batch is answered as one line, by the session's rules", async () => {
  const odd = rpc("ping", { _meta: { "io.modelcontextprotocol/protocolVersion": "1999-01-01" } }, 2);
  const { messages } = await pipe([initialize("2025-03-26"), [notification("notifications/initialized")], [
    rpc("ping"),
    odd,
  ]]);
  assert.deepEqual(messages.slice(1), [[1, 2].map((id) => ({ jsonrpc: "2.0", id, result: {} }))]);
});

Deno.test("one process serves both eras, and finishes running calls after its input ends", async () => {
  const slow = { name: "test_tool_with_progress" };
  const { reply, rows } = await pipe([
    modern("subscriptions/listen", { notifications: {} }, "s"),
    modern("tools/call", slow, 1),
    initialize(),
    call(slow.name, 2),
  ]);
  assert.deepEqual([reply("s").result.resultType, reply(1).result.resultType, reply(2).result.isError], [
    "complete",
    "complete",
    false,
  ]);
  assert.deepEqual(rows.map((row) => row.outcome), Array(4).fill("success"));
});

Deno.test("a cancelled call gets no reply, in either era", async () => {
  const cancel = (requestId) => notification("notifications/cancelled", { requestId });
  const { messages, rows } = await pipe([
    initialize(),
    call("test_simple_text", 1),
    modern("tools/call", { name: "test_simple_text" }, 2),
    cancel(1),
    cancel(2),
  ], ["--tool-delay", "600"]);
  assert.deepEqual(messages.map(({ id }) => id), ["init"]);
  assert.deepEqual(rows.filter((row) => row.tool).map((row) => row.cut), ["cancelled", "cancelled"]);
});

Deno.test("a change that the server announces gets a row", async () => {
  const { messages, rows } = await pipe([initialize(), call("test_trigger_tool_change", 1)]);
  assert.equal(messages[1].method, "notifications/tools/list_changed");
  assert.deepEqual(jsonLines(rows.find((row) => row.event === messages[1].method).response.body), [
    messages[1],
  ]);
});

Deno.test("a call that outlasts the input gets an error and a row", async () => {
  const { reply, rows } = await pipe([initialize(), call("test_input_required_result_list_roots", 1)]);
  assert.match(reply(1).error.message, /shutting down/);
  assert.equal(rows.at(-1).error, reply(1).error.message);
});

Deno.test("SIGTERM answers what is running and what still arrives, and exits 0", async () => {
  const lab = converse(["--tool-delay", "1"]);
  await lab.write(modern("tools/call", { name: "test_simple_text" }, 1));
  await lab.write(modern("subscriptions/listen", { notifications: {} }, "early"));
  await lab.next();
  lab.child.kill("SIGTERM");
  assert.equal((await lab.next()).id, "early");
  await lab.write(modern("subscriptions/listen", { notifications: {} }, "late"));
  const timer = setTimeout(() => lab.child.kill("SIGKILL"), 15_000);
  const rest = await lab.rest().finally(() => clearTimeout(timer));
  assert.deepEqual(rest.filter(({ result }) => result).map(({ id }) => id).sort(), [1, "late"]);
});
