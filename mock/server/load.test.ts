import assert from "node:assert/strict";
import { misfits } from "../../schema/validate.ts";
import { tempDir } from "../../tests/support/process.ts";
import { editorSchema } from "./file-schema.ts";
import { loadMock } from "./load.ts";

const TOOL = {
  name: "get_issue",
  inputSchema: { type: "object", properties: { id: { type: "integer" } } },
  "x-own": 1,
};

async function load(files, options) {
  using dir = tempDir();
  return await loadMock(Object.entries(files).map(([name, content]) => dir.write(name, content)), options);
}

Deno.test("every saved shape of a tool list reads the same", async () => {
  const reply = JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools: [TOOL] } });
  const note = 'data: {"jsonrpc":"2.0","method":"notifications/message"}\n\n';
  const shapes = {
    "bare.json": [TOOL],
    "result.json": { tools: [TOOL], nextCursor: null, _meta: {} },
    "reply.json": reply,
    "stream.json": `: hello\n\n${note}event: message\nid: 1\ndata: ${reply}\n\n`,
    "curl.txt": `HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\ndata: ${reply}\r\n\r\n`,
    "curl-json.txt": `HTTP/2 200\r\ndate: now\r\n\r\n${reply}`,
    "list.json": {
      server: { name: "s", version: "1" },
      revision: "2025-11-25",
      capabilities: {},
      tools: [TOOL],
    },
    "notes.jsonc": `\uFEFF// note\r\n{"tools": [${JSON.stringify(TOOL)},],}`,
    "mock.yml": `format: 1\nrules:\ntools:\n  - ${JSON.stringify({ ...TOOL, outputExample: 1 })}`,
    "no-ending": `- ${JSON.stringify(TOOL)}`,
  };
  for (const [name, content] of Object.entries(shapes)) {
    const { mock, warnings } = await load({ [name]: content });
    assert.deepEqual([mock.tools.map((tool) => tool.definition), warnings], [[TOOL], []], name);
  }
});

Deno.test("a faulty file is refused with its line, column and remedy", async () => {
  const tools = "tools: [{name: get_issue}]\n";
  const cases = [
    [`${tools}rule: []`, /m.yaml:2:7: there is no section "rule". Did you mean "rules"/],
    [
      `${tools}rules:\n  - {tool: get_isue, text: a}`,
      /m.yaml:3:12: rule 1 names the tool "get_isue". Did you mean "get_issue"/,
    ],
    [
      `${tools}rules:\n  - {tool: get_issue, txet: a}`,
      /m.yaml:3:29: .*unknown key "txet". Did you mean "text"/,
    ],
    [
      `${tools}rules:\n  - {tool: get_issue, text: 5}`,
      /m.yaml:3:29: rules\[0\].text is 5: expected text. Put it in quotes/,
    ],
    ["sequence:\n  - {tool: a}", /m.yaml:2:5: sequence\[0\].output is missing/],
    ["tools: {a: 1}", /m.yaml:1:8: tools is {"a":1}: expected a list/],
    [`format: 2\n${tools}`, /m.yaml:1:9: .*reads only format 1/],
    ["name: package", /m.yaml:1:1: this is no mock file/],
    ['{"v":1,"at":""}\n{"v":1,"at":""}', /m.yaml:1:1: this is a trace/],
    ["just words", /m.yaml:1:1: it holds "just words"/],
    ['{jsonrpc: "2.0", error: {message: No session}}', /saved reply is an error \("No session"\)/],
  ];
  for (const [text, message] of cases) {
    await assert.rejects(load({ "m.yaml": text }), { name: "UserError", message });
  }
  await assert.rejects(load({ "m.json": [TOOL] }, { maxBytes: 10 }), /larger than the limit of 10 bytes/);
});

Deno.test("files merge in order, and entries know their file and line", async () => {
  const { mock, warnings } = await load({
    "a.json": { name: "first", tools: [TOOL] },
    "b.yaml":
      "name: second\ntools: [{name: get_issue}]\nsequence:\n  - {tool: new, input: {n: 1}, output: x}",
  });
  assert.equal(mock.server.name, "first");
  assert.deepEqual(mock.tools[0].definition, TOOL);
  assert.deepEqual(mock.tools[1].definition.inputSchema.properties, { n: { type: "number" } });
  assert.match(mock.sequence[0].source, /b\.yaml:4$/);
  assert.match(
    warnings.join("\n"),
    /b.yaml:2:9: "get_issue" is defined again.*\n.*b.yaml:4:12: no file defines new/,
  );
});

Deno.test("warnings are bounded, and verbatim keeps what clients would refuse", async () => {
  const tools = Array.from({ length: 80 }, (_, i) => ({ name: `t${i}`, annotations: null }));
  const { mock, warnings } = await load({ "a.json": { verbatim: true, tools } });
  assert.deepEqual(mock.tools[0].definition, tools[0]);
  assert.deepEqual([warnings.length, warnings.at(-1)], [51, "30 more warnings left out."]);
});

Deno.test("the schema for editors is current (deno task schema), and judges files", async () => {
  const saved = JSON.parse(await Deno.readTextFile(new URL("../../mock-file.schema.json", import.meta.url)));
  assert.deepEqual(saved, editorSchema());
  assert.deepEqual(
    await misfits(saved, { $schema: "s", tools: [TOOL], rules: [{ tool: "a", text: "b" }] }),
    [],
  );
  assert.equal((await misfits(saved, { rule: [], faults: [{ fault: "hnag" }] })).length, 2);
});
