import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { sendViaChat, startLab } from "../mod.ts";
import { eventually, jsonLines, runCli, spawnLab, tempDir } from "./support/process.ts";
import { traceOf } from "./support/wire.ts";

const object = (properties, required) => ({ type: "object", properties, ...required && { required } });
const ID = object({ id: { type: "integer" } }, ["id"]);
const SEQUENCE = [
  { tool: "log", input: { pod: "a", previous: true }, output: "old" },
  { tool: "log", input: { pod: "a" }, output: "first" },
  { tool: "log", input: { pod: 10 }, output: "ten" },
];
const LOG = { name: "log", inputSchema: { type: "object" }, outputExample: "example" };

/** The official client, which checks lists, and results against their output schemas. */
async function connect(url) {
  const client = new Client({ name: "test", version: "1" });
  const heard = [];
  client.fallbackNotificationHandler = ({ method }) => Promise.resolve(void heard.push(method));
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const { tools } = await client.listTools();
  const call = (name, args = {}) => client.callTool({ name, arguments: args });
  const text = async (name, args) => (await call(name, args)).content[0].text;
  return { client, tools, heard, call, text, [Symbol.asyncDispose]: () => client.close() };
}

Deno.test("schemas are advertised as written and enforced, and static answers fit them", async () => {
  const tools = [
    {
      name: "seeded",
      inputSchema: ID,
      outputSchema: object({ id: { type: "integer" }, tag: { enum: ["x"] } }),
    },
    { name: "plain", inputSchema: { ...ID, $comment: "kept" } },
  ];
  const examples = [
    {
      name: "stray",
      outputSchema: object({ note: { type: "string" } }),
      outputExample: { note: null, n: 1 },
    },
    { name: "example", outputSchema: ID, outputExample: { id: 1 } },
    { name: "list", outputSchema: object({ result: { type: "array" } }, ["result"]), outputExample: [1] },
    { name: "words", outputSchema: object({ result: { type: "string" } }, ["result"]), outputExample: "{}" },
  ];
  await using lab = await startLab({ mock: { name: "tracker", tools: [...tools, ...examples] } });
  await using mcp = await connect(lab.mcpUrl);
  assert.equal(mcp.client.getServerVersion().name, "tracker");
  assert.deepEqual(mcp.tools.slice(0, 2), tools);
  assert.ok(!JSON.stringify(mcp.tools).includes("outputExample"));
  assert.deepEqual((await mcp.call("seeded", { id: "7" })).structuredContent, { id: 7, tag: "x" });
  assert.equal(
    await mcp.text("plain", { id: true }),
    'Invalid arguments for plain: "id" is true: expected integer.',
  );
  assert.deepEqual(JSON.parse(await mcp.text("plain", { id: 1 })), {
    message: "plain completed successfully",
  });
  assert.equal(await mcp.text("example"), '{\n  "id": 1\n}');
  const stray = await mcp.call("stray");
  assert.deepEqual([JSON.parse(stray.content[0].text), stray.structuredContent], [{ note: null, n: 1 }, {
    n: 1,
  }]);
  assert.deepEqual((await mcp.call("list")).structuredContent, { result: [1] });
  assert.deepEqual((await mcp.call("words")).structuredContent, { result: "{}" });
});

Deno.test("fixtures answer by subset, then in order, then with the example; each session has its place", async () => {
  await using lab = await startLab({ mock: { tools: [LOG], sequence: SEQUENCE } });
  await using one = await connect(lab.mcpUrl);
  await using two = await connect(lab.mcpUrl);
  const answers = [];
  for (const args of [{ pod: "10" }, { pod: "a", previous: "true" }, { pod: "z" }, { pod: "a" }]) {
    answers.push(await one.text("log", args));
  }
  assert.deepEqual(answers, ["ten", "first", "old", "example"]);
  assert.equal(await two.text("log", { pod: "a", more: 1 }), "first");
  const rows = (await traceOf(lab.url)).filter((row) => row.event === "tools/call");
  assert.deepEqual([rows[0].rule, rows[0].near_miss, rows[3].miss], ["mock.sequence[2]", undefined, true]);
  assert.match(rows[2].near_miss, /arguments.pod is "z"/);
});

Deno.test("a shared sequence gives each entry once in a scope, and the static strategy ignores it", async () => {
  const mock = { tools: [LOG], sequence: SEQUENCE };
  await using lab = await startLab({ mock, sharedSequence: true });
  const once = async (url) => {
    await using mcp = await connect(url);
    return await mcp.text("log", { pod: "a" });
  };
  const answers = await Promise.all([1, 2, 3, 4].map(() => once(lab.mcpUrl)));
  assert.deepEqual(answers.sort(), ["example", "first", "old", "ten"]);
  assert.equal(await once(`${lab.url}/scope/other/mcp`), "first");
  await using fixed = await startLab({ mock, strategy: "static" });
  assert.equal(await once(fixed.mcpUrl), "example");
});

Deno.test("resources, templates and prompts are scripted, and built-in tools stay only where none is defined", async () => {
  const mock = {
    resources: [{ uri: "doc://a", text: "A", description: null }, { uri: "doc://b", blob: "QQ==" }],
    resourceTemplates: [{ uriTemplate: "issue://{id}", text: "Issue {{arguments.id}}" }],
    prompts: [{
      name: "fix",
      arguments: [{ name: "id" }],
      messages: [{ content: "Fix {{arguments.id}} {{x}}" }],
    }],
  };
  await using lab = await startLab({ mock });
  await using mcp = await connect(lab.mcpUrl);
  const read = async (uri) => (await mcp.client.readResource({ uri })).contents[0];
  assert.deepEqual([mcp.tools, (await mcp.client.listResources()).resources.length], [[], 2]);
  assert.deepEqual([(await read("doc://a")).text, (await read("doc://b")).blob], ["A", "QQ=="]);
  assert.equal((await read("issue://7")).text, "Issue 7");
  const { messages } = await mcp.client.getPrompt({ name: "fix", arguments: { id: "7" } });
  assert.deepEqual(messages, [{ role: "user", content: { type: "text", text: "Fix 7 {{x}}" } }]);

  await using scripted = await startLab({ mock: { rules: [{ tool: "find_stations", text: "none" }] } });
  await using other = await connect(scripted.mcpUrl);
  assert.match(await other.text("find_municipalities", { query: "Yokohama" }), /14109/);
});

Deno.test("a messy catalog is served with a located warning for each flaw, and nothing is fetched", async () => {
  let fetched = 0;
  await using remote = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => Response.json({ n: ++fetched }),
  );
  const $ref = `http://127.0.0.1:${remote.addr.port}/s.json`;
  using dir = tempDir();
  const file = dir.write("messy.json", [
    { name: "nulls", description: null, annotations: null, outputSchema: null, inputSchema: null },
    {
      name: "odd name/é",
      annotations: { title: null },
      inputSchema: { properties: { a: true }, required: null },
    },
    { name: "remote", inputSchema: object({ a: { $ref } }, ["a"]), outputSchema: object({ a: { $ref } }) },
    { name: "broken", inputSchema: object({ a: { type: "str" } }), outputSchema: { type: "array" } },
    { name: "__proto__" },
    { name: "nulls" },
    null,
  ]);
  await using lab = await spawnLab([file]);
  await using mcp = await connect(lab.mcpUrl);
  assert.deepEqual(mcp.tools.map((tool) => tool.name), [
    "nulls",
    "odd name/é",
    "remote",
    "broken",
    "__proto__",
  ]);
  for (const { name } of mcp.tools) assert.equal((await mcp.call(name, { a: 1 })).isError, false, name);
  assert.match(await mcp.text("remote"), /"a" is missing/);
  const { stderr } = await lab.stop();
  assert.equal(stderr.match(/^Warning: .*messy.json:\d+:\d+: /gm).length, 14, stderr);
  assert.equal(fetched, 0);
});

Deno.test("files reload on a write or a rename, and a broken edit keeps the last good version", async () => {
  using dir = tempDir();
  const file = dir.write("m.yaml", "tools: [{name: a, outputExample: one}]");
  await using lab = await spawnLab([file]);
  await using mcp = await connect(lab.mcpUrl);
  for (const name of ["b", "c"]) {
    Deno.renameSync(dir.write("new", `tools: [{name: a, outputExample: ${name}}, {name: ${name}}]`), file);
    await eventually(async () => await mcp.text("a") === name);
  }
  await eventually(() => mcp.heard.includes("notifications/tools/list_changed"));
  dir.write("m.yaml", "tools: [");
  await eventually(() => /m.yaml:1:\d+: .*last good version/.test(lab.stderr()));
  Deno.removeSync(file);
  await eventually(() => /no such file.*last good version/.test(lab.stderr()));
  assert.equal(await mcp.text("a"), "c");
  dir.write("m.yaml", "tools: [{name: a, outputExample: back}]");
  await eventually(async () => await mcp.text("a") === "back");
});

Deno.test("the generic mock server's variables and flags work, and a schema means stdio", async () => {
  using dir = tempDir();
  const env = {
    MOCK_SCHEMA_PATH: dir.write("schema.json", { tools: [LOG] }),
    MOCK_FIXTURES_PATH: dir.write("fixtures.json", { recorded_from: "x", sequence: SEQUENCE }),
    MOCK_LOG_FILE: `${dir.path}/log`,
  };
  const input = [
    { id: 1, method: "initialize", params: { protocolVersion: "2024-11-05", capabilities: {} } },
    { id: 2, method: "tools/call", params: { name: "log", arguments: { pod: "a" } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const [hello, answer] = jsonLines((await runCli([], { env, input })).stdout);
  assert.deepEqual([hello.result.serverInfo.name, answer.result.content[0].text], [
    "mock-mcp-server",
    "first",
  ]);
  assert.equal(jsonLines(Deno.readTextFileSync(env.MOCK_LOG_FILE)).length, 2);

  const flags = ["--transport", "streamable-http", "--strategy", "static"];
  await using lab = await spawnLab(flags, {
    env: { ...env, MOCK_TRANSPORT: "stdio", MOCK_STRATEGY: "fixtures" },
  });
  await using mcp = await connect(lab.mcpUrl);
  assert.equal(await mcp.text("log", { pod: "a" }), "example");
});

Deno.test("a tool that has no input schema can be offered to a model", async () => {
  await using lab = await startLab({ mock: { tools: [{ name: "ping", outputExample: "pong" }] } });
  const turn = await sendViaChat({ prompt: "ping", mcp: lab.mcpUrl, model: lab.modelUrl });
  assert.match(turn.answer, /pong/);
});
