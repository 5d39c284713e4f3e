import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { once } from "node:events";
import { createServer } from "node:http";
import OpenAI from "openai";
import { readLines } from "../base/lines.ts";
import { startLab } from "../mod.ts";
import { runCli, spawnCli, spawnLab } from "./support/process.ts";
import { chunk, head, rawClient, rawGet, rawUpstream, SSE_HEAD, tapOf } from "./support/tap.ts";

const PROMPT = "Find municipalities named Yokohama";
const SECRETS = {
  key: "planted-key-71c3",
  cookie: "planted-cookie-9d",
  header: "planted-head-20",
  own: "planted-own-5",
};

Deno.test("the official clients run a whole loop through the tap, and no secret is recorded", async () => {
  await using lab = await startLab({ token: SECRETS.key, quiet: true });
  const upstreams = ["--mcp", `${lab.url}/mcp`, "--mcp", `two=${lab.url}/mcp`, "--model", `${lab.url}/v1`];
  await using tap = await spawnLab([...upstreams, "--token", SECRETS.own], { command: "tap" });
  const headers = {
    "X-Lab-Token": SECRETS.own,
    "Authorization": `Bearer ${SECRETS.key}`,
    "Cookie": `id=${SECRETS.cookie}`,
    "X-Api-Key": SECRETS.header,
  };
  const mcp = new Client({ name: "test", version: "1" });
  await mcp.connect(new StreamableHTTPClientTransport(new URL(tap.mcpUrl), { requestInit: { headers } }));
  const tools = (await mcp.listTools()).tools.map(({ name, description, inputSchema: parameters }) => (
    { type: "function", function: { name, description, parameters } }
  ));
  for (let i = tools.length; i < 250; i++) {
    tools.push({
      type: "function",
      function: { name: `filler_${i}`, description: "Unrelated. ".repeat(200) },
    });
  }
  const { chat } = new OpenAI({ baseURL: `${tap.url}/v1`, apiKey: SECRETS.key, defaultHeaders: headers });
  const ask = { model: "lab-model", tools, messages: [{ role: "user", content: PROMPT }] };
  const message = await chat.completions.stream(ask).finalMessage();
  const [{ id, function: called }] = message.tool_calls;
  const result = await mcp.callTool({ name: called.name, arguments: JSON.parse(called.arguments) });
  ask.messages.push(message, { role: "tool", tool_call_id: id, content: result.content[0].text });
  assert.match((await chat.completions.create(ask)).choices[0].message.content, /Kanagawa/);

  const rounds = tap.rows().filter(({ event }) => event === "chat.completions");
  assert.deepEqual(rounds.map(({ outcome, called }) => [outcome, called]), [
    ["success", ["find_municipalities"]],
    ["success", []],
  ]);
  assert.deepEqual(JSON.parse(rounds[0].request.body).tools, tools);
  assert.deepEqual(
    tap.rows().find(({ event }) => event === "tools/call").result,
    result.structuredContent.result,
  );
  const stateless = await runCli(
    ["call", `${tap.url}/servers/two/mcp`, "find_municipalities", "query=Chiyoda"].concat(
      Object.entries(headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]),
    ),
  );
  assert.match(stateless.stdout, /13101/);
  assert.equal(tap.rows().findLast(({ event }) => event === "tools/call").server, "two");

  const inMemory = await (await fetch(`${tap.url}/_lab/trace`, { headers })).text();
  const { code, stderr } = await tap.stop();
  await mcp.close();
  assert.equal(code, 0);
  assert.equal(tap.rows().at(-1).event, "stream");
  for (const text of [inMemory, stderr, Deno.readTextFileSync(tap.log)]) {
    assert.match(text, /tools\/call/);
    assert.doesNotMatch(text, /planted/);
  }
});

Deno.test("--omit-user-text keeps the prompt from the rows, not from the model", async () => {
  await using lab = await startLab({ quiet: true });
  await using tap = await tapOf({ model: `${lab.url}/v1`, omitUserText: true });
  const { chat } = new OpenAI({ baseURL: `${tap.url}/v1`, apiKey: "x" });
  const { choices } = await chat.completions.create({
    model: "lab-model",
    messages: [{ role: "user", content: PROMPT }],
    tools: [{ type: "function", function: { name: "find_municipalities" } }],
  });
  assert.equal(choices[0].message.tool_calls[0].function.name, "find_municipalities");
  assert.doesNotMatch(JSON.stringify(tap.rows), /named Yokohama/);
});

Deno.test("on the old SSE transport each call is paired with its reply from the stream", async () => {
  let transport;
  const http = createServer((request, response) => {
    if (request.method === "POST") return transport.handlePostMessage(request, response);
    const server = new McpServer({ name: "old", version: "1" });
    server.registerTool("hello", {}, () => ({ content: [{ type: "text", text: "hi" }] }));
    server.connect(transport = new SSEServerTransport("/messages", response));
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  using model = await rawUpstream();
  await using tap = await tapOf({ mcp: `old=http://127.0.0.1:${http.address().port}/sse`, model: model.url });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new SSEClientTransport(new URL(`${tap.url}/servers/old/mcp`)));
  await client.callTool({ name: "hello" });
  const call = tap.rows.find(({ event }) => event === "tools/call");
  await client.close();
  http.close();
  assert.deepEqual([call.result, call.server, call.response.status], ["hi", "old", 202]);
  assert.equal(call.debug.session_id, tap.rows.find(({ event }) => event === "initialize").debug.session_id);
  assert.deepEqual([tap.rows.filter(({ error }) => error), model.peers], [[], []]);
});

Deno.test("an endpoint event cannot take the model's traffic", async () => {
  using server = await rawUpstream();
  using model = await rawUpstream(() => head("HTTP/1.1 200 OK", "Content-Length: 5") + "model");
  await using tap = await tapOf({ mcp: server.url, model: model.url });
  using client = rawClient(tap.url, head("GET /mcp HTTP/1.1", "Host: localhost"));
  (await server.next()).write(SSE_HEAD + chunk("event: endpoint\ndata: /v1/chat/completions\n\n"));
  await client.until("completions");
  assert.match(await rawGet(tap.url, "/v1/chat/completions"), /model$/);
});

Deno.test("the banner says what to point the client at, without the upstream's query", async () => {
  using upstream = await rawUpstream();
  const child = spawnCli([
    "tap",
    "--port",
    "0",
    "--mcp",
    `a=${upstream.url}/x?k=planted`,
    "--model",
    `${upstream.url}/api/v1/`,
  ]);
  let banner = "";
  for await (const line of readLines(child.stdout, 1000)) {
    banner += `${line}\n`;
    if (line.startsWith("Trace")) child.kill("SIGINT");
  }
  assert.equal((await child.status).code, 0);
  assert.match(banner, /MCP +http:\S+\/servers\/a\/mcp +in place of \S+\/x\n +Model +http:\S+\/api\/v1 /);
});

Deno.test("bad usage exits 2 and says what to do", async () => {
  using upstream = await rawUpstream();
  const { url } = upstream;
  const port = url.split(":").at(-1);
  const cases = [
    [[], /nothing to tap/],
    [["--mcp", url, "--host", "0.0.0.0"], /Give --token/],
    [["--mcp", url, "--mcp", url], /--mcp NAME=URL/],
    [["--mcp", upstream.host], /starts with http/],
    [["--model", `http://me:planted@${upstream.host}`], /^(?!.*planted).*user or password/],
    [["--mcp", url, "--port", port], /tap's own address/],
    [["--mcp", "http://127.0.0.1:1", "--port", port], /already in use/],
    [[url], /Unexpected word/],
    [["--stdio"], /command after --/],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await runCli(["tap", ...args]);
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});
