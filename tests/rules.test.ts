import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { mockFrom } from "../mock/server/load.ts";
import { parseDataFile } from "../base/data-file.ts";
import { sendViaChat, startLab } from "../mod.ts";
import { eventually } from "./support/process.ts";
import { handshake } from "./support/wire.ts";

const properties = { id: { type: "integer" }, title: { type: "string" }, tags: { type: "array" } };
const tools = ["get", "put"].map((name) => ({ name, inputSchema: { type: "object", properties } }));
const TRACKER = new URL("../examples/testing/tracker.yaml", import.meta.url);

async function caller(url) {
  const session = await handshake(url);
  return async (name, args = {}) => (await session.call(name, args)).result.content[0].text;
}

Deno.test("the first rule that fits answers, by arguments, call count and uses", async () => {
  const rules = [
    { tool: "get", call: 2, text: "second" },
    { tool: "get", arguments: { id: 1 }, exact: true, times: 2, text: "one, call {{call}}" },
    { tool: "get", arguments: { title: { $regex: "^Crash" } }, text: "crash" },
    { tool: "get", passThrough: true },
  ];
  await using lab = await startLab({ mock: { tools, rules } });
  const call = await caller(lab.mcpUrl);
  assert.equal(await call("get", { id: 1 }), "one, call 1");
  assert.equal(await call("get", { id: 1 }), "second");
  assert.equal(await call("get", { id: 1, title: "Crash!" }), "crash");
  assert.equal(await call("get", { id: "1" }), "one, call 4");
  assert.match(await call("get", { id: 1 }), /completed successfully/);
});

Deno.test("a scenario is shared by tools and sessions, but not by scopes", async () => {
  await using lab = await startLab({ files: [TRACKER] });
  await (await caller(lab.mcpUrl))("close_issue", { id: 7 });
  assert.equal(await (await caller(lab.mcpUrl))("get_issue", { id: 7 }), '{"id":7,"status":"closed"}');
  assert.equal(
    await (await caller(lab.scope("b").mcpUrl))("get_issue", { id: 7 }),
    '{"id":7,"status":"open"}',
  );
});

Deno.test("the file's script drives the mock model through the scenario", async () => {
  await using lab = await startLab({ files: [TRACKER] });
  const turn = await sendViaChat({ lab, prompt: "Please close issue 7." });
  assert.deepEqual(turn.calls.map((call) => call.content), ["Closed issue 7.", '{"id":7,"status":"closed"}']);
  assert.equal(turn.answer, "Issue 7 is closed.");
});

Deno.test("concurrent calls never share a use, a count or a change of state", async () => {
  const rules = [
    { tool: "get", times: 3, text: "won" },
    { tool: "get", text: "{{call}}" },
    { tool: "put", state: "start", setState: "taken", text: "won" },
    { tool: "put", state: "taken", text: "lost" },
  ];
  await using lab = await startLab({ mock: { tools, rules } });
  const call = await caller(lab.mcpUrl);
  const [gets, puts] = await Promise.all(
    ["get", "put"].map((tool) => Promise.all(Array.from({ length: 40 }, () => call(tool)))),
  );
  assert.equal(gets.filter((text) => text === "won").length, 3);
  assert.equal(new Set(gets).size, 38);
  assert.deepEqual(puts.toSorted(), [...Array(39).fill("lost"), "won"]);
});

Deno.test("placeholders keep types in data, are text in blocks, and are filled once", async () => {
  const data = {
    id: "{{arguments.id}}",
    tag: "#{{ arguments.tags[0] }}",
    title: "{{arguments.title}}",
    raw: "\\{{x}}",
  };
  const image = { type: "image", data: "AA==", mimeType: "image/png" };
  const rules = [
    { tool: "get", data },
    { tool: "put", call: 1, content: [{ type: "text", text: "{{arguments.id}}" }, image] },
    { tool: "put", call: 2, error: "No {{tool}} in {{state}}" },
    { tool: "put", call: 3, rpcError: { code: -32001, message: "Call {{call}}", data: "{{arguments}}" } },
    { tool: "put", result: { content: [{ type: "text", text: "{{raw}}" }], extra: 1 } },
  ];
  await using lab = await startLab({ mock: { tools, rules } });
  const { call } = await handshake(lab.mcpUrl);
  const got = await call("get", { id: 7, tags: ["{{call}}"] });
  assert.deepEqual(got.result.structuredContent, { id: 7, tag: "#{{call}}", raw: "{{x}}" });
  assert.deepEqual((await call("put", { id: 7 })).result.content, [{ type: "text", text: "7" }, image]);
  assert.deepEqual((await call("put")).result, {
    content: [{ type: "text", text: "No put in start" }],
    isError: true,
  });
  assert.deepEqual((await call("put", { id: 1 })).error, {
    code: -32001,
    message: "Call 3",
    data: { id: 1 },
  });
  assert.deepEqual((await call("put")).result, rules[4].result);
});

Deno.test("the official client takes a rule's answer for a tool with an output schema", async () => {
  const outputSchema = { type: "object", properties: { items: { type: "array" } }, required: ["items"] };
  const rules = [{ tool: "list", call: 1, data: [1] }, { tool: "list", text: '{"items": [2]}' }];
  await using lab = await startLab({ mock: { tools: [{ name: "list", outputSchema }], rules } });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(lab.mcpUrl)));
  await client.listTools();
  assert.deepEqual((await client.callTool({ name: "list" })).structuredContent, { items: [1] });
  assert.deepEqual((await client.callTool({ name: "list" })).structuredContent, { items: [2] });
  await client.close();
});

Deno.test("a miss shows the nearest rule, and a reload keeps its uses", async () => {
  const dir = await Deno.makeTempDir();
  const text = `tools: ${JSON.stringify(tools)}
rules:
  - {tool: get, arguments: {title: Tokyo}, text: a}
  - {tool: get, arguments: {title: Yokohama}, times: 1, text: b}
  - {tool: put, state: later, setState: later, text: c}
`;
  await Deno.writeTextFile(`${dir}/m.yaml`, text);
  try {
    await using lab = await startLab({ files: [`${dir}/m.yaml`] });
    const call = await caller(lab.mcpUrl);
    assert.match(
      await call("get", { title: "Yokohma" }),
      /m\.yaml:4: arguments\.title: expected "Yokohama", got "Yokohma"\.$/,
    );
    assert.match(await call("put"), /m\.yaml:5: state: expected "later", got "start"\.$/);
    assert.equal(await call("get", { title: "Yokohama" }), "b");
    assert.deepEqual((await lab.calls()).map(({ miss, rule }) => miss ?? rule), [
      true,
      true,
      `${dir}/m.yaml:4`,
    ]);
    await Deno.writeTextFile(`${dir}/m.yaml`, `# moved\n${text}`);
    await eventually(async () => /m\.yaml:6/.test(await call("put")));
    assert.match(await call("get", { title: "Yokohama" }), /m\.yaml:5: it is used up after 1 call\.$/);
  } finally {
    await Deno.remove(dir, { recursive: true });
  }
});

function load(...rules) {
  return mockFrom(parseDataFile(JSON.stringify({ tools, rules }, null, 1), "m.json"));
}

Deno.test("a faulty rule is refused with its place and remedy", () => {
  const cases = [
    [{ tool: "gett", text: "" }, /Did you mean "get"/],
    [{ tool: "get" }, /no answer/],
    [{ tool: "get", text: "", data: null }, /both data and text/],
    [{ tool: "get", text: "", setstate: "a" }, /Did you mean "setState"/],
    [{ tool: "get", text: "", times: 0 }, /times/],
    [{ tool: "get", text: "{{argument.id}}" }, /no placeholder. Did you mean "arguments"/],
    [{ tool: "get", text: "", arguments: { title: { $regex: "(" } } }, /no valid regex/],
    [{ tool: "get", text: "", arguments: { title: { $regexp: "a" } } }, /Did you mean "\$regex"/],
    [{ tool: "get", text: "", arguments: { id: { $in: 1 } } }, /takes a list/],
    [{ tool: "get", text: "", arguments: { id: { $gt: 1, a: 1 } } }, /beside the key "a"/],
  ];
  for (const [rule, message] of cases) {
    assert.throws(() => load(rule), { name: "UserError", message });
    assert.throws(() => load(rule), /m\.json:\d+:\d+/);
  }
});

Deno.test("a rule that looks like a slip gets a warning", () => {
  const { warnings } = load(
    { tool: "put", setState: "closed", text: "{{arguments.titel}}" },
    { tool: "put", text: "" },
    { tool: "get", state: "clsed", arguments: { ids: 1 }, text: "" },
    { tool: "get", arguments: { id: 7, title: 14109 }, text: "" },
  );
  const wanted = [
    /"titel". Did you mean "title"/,
    /earlier rule answers every call/,
    /Did you mean "closed"/,
    /"ids"/,
    /"title" is text, so 14109 never matches/,
  ];
  assert.equal(warnings.length, wanted.length);
  wanted.forEach((pattern, i) => assert.match(warnings[i], pattern));
});
