import assert from "node:assert/strict";
import { Client, SSEClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport as OldSse } from "@modelcontextprotocol/sdk/client/sse.js";
import { connect } from "../mcp/client/connect.ts";
import { readTrace, startLab } from "../mod.ts";
import { approvingProvider, ECHO } from "./support/oauth.ts";
import { eventually, runCli, tempDir } from "./support/process.ts";
import { sseServer } from "./support/sse-server.ts";

const INFO = { name: "test", version: "1" };
const rowsOf = (lab) => Array.fromAsync(readTrace(lab.url));

for (const [name, Sdk, Sse] of [["SDK 1", OldClient, OldSse], ["SDK 2", Client, SSEClientTransport]]) {
  Deno.test(`${name} logs in and calls over HTTP+SSE in a scope, and the call's row holds its reply`, async () => {
    await using lab = await startLab({ oauth: true, mock: ECHO });
    const scope = lab.scope("a");
    const authProvider = approvingProvider();
    const open = () => new Sse(new URL(`${scope.url}/sse`), { authProvider });
    const first = open();
    await assert.rejects(new Sdk(INFO).connect(first));
    const { callback } = authProvider.kept;
    await first.finishAuth(name === "SDK 1" ? callback.get("code") : callback);
    await first.close();
    const client = new Sdk(INFO);
    await client.connect(open());
    const { content } = await client.callTool({ name: "echo", arguments: {} });
    const call = (await rowsOf(scope)).find(({ event }) => event === "tools/call");
    await client.close();
    assert.equal(call.response.status, 202);
    assert.deepEqual(JSON.parse(call.response.body).result.content, content);
  });
}

Deno.test("/sse wants the token, and refuses a message whose stream is elsewhere", async () => {
  await using lab = await startLab({ token: "secret-1" });
  await assert.rejects(connect({ url: `${lab.url}/sse`, transport: "sse" }), /401/);
  const headers = { authorization: "Bearer secret-1", "content-type": "application/json" };
  await (await connect({ url: `${lab.url}/sse`, headers })).close();
  const response = await fetch(`${lab.url}/sse?sessionId=x`, { method: "POST", headers, body: "{}" });
  assert.equal(response.status, 404);
  assert.match(await response.text(), /one instance/);
});

Deno.test("each fault of the connection reaches a client of HTTP+SSE, and its row", async () => {
  await using lab = await startLab({ mock: ECHO });
  const faults = [
    [{ fault: "httpStatus", status: 429 }, /HTTP 429/],
    [{ fault: "truncatedJson" }, /broken JSON/],
    [{ fault: "droppedStream" }, /without an answer/],
    [{ fault: "expiredSession" }, /404/],
    [{ fault: "hang" }, /Timed out/],
  ];
  for (const [fault, expected] of faults) {
    const scope = lab.scope(fault.fault);
    await scope.addFaults(fault);
    const connection = await connect({ url: `${scope.url}/sse` }, { timeoutMs: 1500 });
    await assert.rejects(connection.callTool("echo"), expected);
    await connection.close();
    const row = await eventually(async () =>
      (await rowsOf(scope)).find(({ event }) => event === "tools/call")
    );
    assert.deepEqual([row.fault, row.outcome], [fault.fault, "error"]);
  }
});

Deno.test("a chat over HTTP+SSE is a healthy turn in the client's trace and in the lab's", async () => {
  await using lab = await startLab();
  using dir = tempDir();
  const log = `${dir.path}/chat.jsonl`;
  const asked = ["Find municipalities named Yokohama", "--mcp", `${lab.url}/sse`, "--model", `${lab.url}/v1`];
  const chat = await runCli(["chat", ...asked, "--log", log]);
  assert.equal(chat.code, 0, chat.stderr);
  for (const trace of [log, lab.url]) {
    const { stdout } = await runCli(["why", trace]);
    assert.match(stdout, /✓ PASS/);
    assert.doesNotMatch(stdout, /✗|INCONCLUSIVE|^ *! /m);
  }
});

Deno.test("the lab's client falls back to the SDK's old server, and answers its ping", async () => {
  using server = await sseServer();
  const connection = await connect({ url: server.url });
  assert.equal((await connection.callTool("hello")).content[0].text, "hi");
  await connection.close();
  assert.equal(server.seen[0], "POST /sse");
});

Deno.test("an entry of the type sse starts with the GET, and doctor notes that the transport is old", async () => {
  using server = await sseServer();
  using dir = tempDir();
  const file = dir.write(
    "mcp.json",
    JSON.stringify({ mcpServers: { old: { type: "sse", url: server.url } } }),
  );
  const { code, stdout, stderr } = await runCli(["doctor", file]);
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /old HTTP\+SSE/);
  assert.deepEqual([...new Set(server.seen)], ["GET /sse", "POST /messages"]);
});

Deno.test("the lab's client posts nothing to an endpoint on another origin", async () => {
  using server = await sseServer({ origin: (url) => url.replace("127.0.0.1", "localhost") });
  await assert.rejects(connect({ url: server.url }), /another origin/);
  assert.ok(!server.seen.includes("POST /messages"));
});
