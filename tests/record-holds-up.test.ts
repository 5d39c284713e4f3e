import assert from "node:assert/strict";
import { parseJsonOrYaml } from "../base/data-file.ts";
import { parseExact } from "../base/exact-json.ts";
import { withExactNumbers } from "../mcp/client/sealed.ts";
import { mockFrom } from "../mock/server/load.ts";
import { checkoutFolder } from "../mock/server/record/moved-paths.ts";
import { recordRows } from "../mock/server/record/recording.ts";
import { renderMock } from "../mock/server/record/render.ts";
import { mcpRows } from "../trace/mcp-rows.ts";
import { parseLine } from "../trace/read/parse-line.ts";
import { redactedLine } from "../trace/redact.ts";
import { tempDir } from "./support/process.ts";
import { replay, textOf } from "./support/record.ts";

const said = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, rest) => ({ name, inputSchema: { type: "object" }, ...rest });
const MISS = /^No rule matches/;

function line(method, params, result) {
  const body = (message) => JSON.stringify({ jsonrpc: "2.0", id: 1, ...message });
  const [request, response] = [{ body: body({ method, params }) }, { status: 200, body: body({ result }) }];
  return redactedLine(mcpRows({ wire: "mcp", startedAt: 0, request, response })[0]);
}

async function record(tools, calls) {
  const lines = calls.map(([name, args, answer]) =>
    line("tools/call", { name, arguments: args }, typeof answer === "string" ? said(answer) : answer)
  );
  return (await recordRows([line("tools/list", {}, { tools }), ...lines].map(parseLine), { warn() {} }))
    .document();
}

/** Each call must get the answer beside it. */
async function plays(mock, calls) {
  await using client = await replay({ mock });
  for (const [name, args, wanted] of calls) {
    const text = textOf(await client.callTool(name, args));
    if (wanted instanceof RegExp) assert.match(text, wanted);
    else assert.equal(text, wanted);
  }
}

Deno.test("an argument that equals its default may be added or left out, at any depth", async () => {
  const inputSchema = {
    type: "object",
    properties: {
      limit: { default: 10 },
      tag: { default: null },
      sort: { type: "array", items: { $ref: "#/$defs/s" } },
    },
    $defs: { s: { properties: { up: { default: true } } } },
  };
  const mock = await record([{ name: "find", inputSchema }], [
    ["find", { q: "a" }, "A"],
    ["find", { q: "b", limit: 10, sort: [{ by: "x", up: true }] }, "B"],
    ["find", { q: "a", limit: 5 }, "five"],
  ]);
  await plays(mock, [
    ["find", { q: "a", limit: 10, tag: null }, "A"],
    ["find", { q: "b", sort: [{ by: "x" }] }, "B"],
    ["find", { q: "a", limit: 5, tag: null }, "five"],
    ["find", { q: "a", limit: 11 }, MISS],
    ["find", { q: "b", sort: [{ by: "x", up: false }] }, MISS],
  ]);
  const both = [{}, { limit: 10 }].map((args, i) => ({
    tool: "find",
    arguments: args,
    exact: true,
    text: `${i}`,
  }));
  await plays({ ...mock, rules: both }, [["find", { limit: 10 }, "1"], ["find", {}, "0"]]);
});

Deno.test("paths follow the checkout, in arguments and in results", async () => {
  const here = checkoutFolder();
  const recorded = await record([], [
    ["roots", {}, `Allowed:\n${here}`],
    ["find", { path: `${here}/docs` }, `["${here}/docs/a.md","${here}2/b","file://${here}/c"]`],
  ]);
  assert.deepEqual(recorded.paths, { [here]: "." });
  const elsewhere = JSON.parse(JSON.stringify(recorded).replaceAll(here, "/home/a/app"));
  await plays(elsewhere, [
    ["roots", {}, `Allowed:\n${here}`],
    ["find", { path: `${here}/docs` }, `["${here}/docs/a.md","/home/a/app2/b","file://${here}/c"]`],
    [
      "find",
      { path: "/home/a/app/docs" },
      `["/home/a/app/docs/a.md","/home/a/app2/b","file:///home/a/app/c"]`,
    ],
    ["find", { path: `${here}/src` }, MISS],
    ["find", { path: "/etc/docs" }, /add paths: \{"\/home\/a\/app": "\/etc"\}/],
  ]);
  await plays({ ...elsewhere, paths: { "/home/a/app/": "/ci/my $& app" } }, [
    [
      "find",
      { path: "/ci/my $& app/docs" },
      /^\["\/ci\/my \$& app\/docs\/a.md".*"file:\/\/\/ci\/my%20\$&%20app\/c"/,
    ],
  ]);
});

Deno.test("an answer that followed a write needs that write, however often it is read", async () => {
  const [a, b] = ["Ada", "Bob"].map((name) => ["create_entities", { names: [name] }, "ok"]);
  const graph = (...names) => ["read_graph", {}, JSON.stringify({ names })];
  const time = ["get_time", { zone: "UTC" }, "noon"];
  const mock = await record([], [graph(), a, b, time, graph("Ada", "Bob")]);
  await plays(mock, [graph(), graph(), graph(), time]);
  await plays(mock, [b, a, graph("Ada", "Bob"), graph("Ada", "Bob")]);
  await plays(mock, [a, ["read_graph", {}, /^No rule matches.*create_entities at/]]);

  const onlyAfter = await record([], [a, graph("Ada")]);
  await plays(onlyAfter, [["read_graph", {}, /needs the call of create_entities/], a, graph("Ada")]);
  const onlyBefore = await record([], [graph(), a]);
  await plays(onlyBefore, [graph(), a, ["read_graph", {}, /holds only before/]]);
  const remove = ["delete_entities", { names: ["Ada"] }, "gone"];
  const undone = await record([], [graph(), a, remove, graph()]);
  await plays(undone, [graph(), a, ["read_graph", {}, MISS], remove, graph()]);
});

Deno.test("repeated writes are counted, and a write elsewhere is no cause", async () => {
  const tools = [
    tool("bump", { annotations: { readOnlyHint: false } }),
    tool("peek", { annotations: { readOnlyHint: true } }),
  ];
  const [bump, other] = [1, 2].map((id) => ["bump", { id }, "ok"]);
  const peek = (text) => ["peek", { id: 1 }, text];
  const mock = await record(tools, [peek("0"), bump, other, peek("busy"), peek("1"), bump, peek("2")]);
  await plays(mock, [other, peek("0"), bump, peek("busy"), peek("1"), peek("1"), bump, peek("2")]);
  await plays(mock, [bump, bump, peek("2")]);
});

Deno.test("a call that failed before a write succeeds only after it", async () => {
  const create = ["create_user", { name: "Ada" }, "made"];
  const note = (answer) => ["add_note", { to: "Ada" }, answer];
  const mock = await record([], [note({ ...said("no Ada"), isError: true }), create, note("noted")]);
  await plays(mock, [note("no Ada"), note("no Ada")]);
  await plays(mock, [create, note("noted")]);
});

Deno.test("an edit of only the text or only the structured content is warned of", async () => {
  async function warning(text, structuredContent) {
    const mock = { tools: [tool("t")], rules: [{ tool: "t", result: { ...said(text), structuredContent } }] };
    return mockFrom(await parseJsonOrYaml(JSON.stringify(mock), "m.json")).warnings.join();
  }
  for (
    const [text, structure] of [
      ['{ "b": 2, "a": 1, "c": null }', { a: 1, b: 2 }],
      ["[1]", { entities: [1] }],
      ["7", { result: 7 }],
      ["hi", { content: "hi" }],
      ["It is 20 degrees.", { degrees: 20 }],
    ]
  ) assert.equal(await warning(text, structure), "");
  assert.match(
    await warning('{"a":2}', { a: 1 }),
    /^m.json:1:\d+: .*structuredContent.a: by the text, expected 2, got 1/,
  );
  for (
    const [text, structure] of [
      ["[2]", { entities: [1] }],
      ["8", { result: 7 }],
      ["ho", { content: "hi" }],
      ["Kept", { success: true, message: "Deleted" }],
      ['{"a":1', { a: 1 }],
      ['{"a":1}', { a: 1, b: 2 }],
    ]
  ) assert.match(await warning(text, structure), /disagree/, text);
});

Deno.test("integers past 2^53 keep their digits in rows, files, matching and replies", async () => {
  const args = (digits) => parseExact(`{"id":${digits}}`);
  const text =
    '{"content":[],"structuredContent":{"名":"é","ids":[-9223372036854775807,18446744073709551615]}}';
  const calls = [["get", args("9007199254740993"), parseExact(text)], [
    "get",
    args("9007199254740996"),
    "even",
  ]];
  const row = line("tools/call", { name: "get", arguments: calls[0][1] }, calls[0][2]);
  assert.match(row, /"arguments":\{"id":9007199254740993\}.*"ids":\[-9223372036854775807,/);
  assert.match(redactedLine(parseLine(row)), /"arguments":\{"id":9007199254740993\}/);
  using dir = tempDir();
  for (const format of ["yaml", "json"]) {
    const file = `${dir.path}/mock.${format}`;
    Deno.writeTextFileSync(file, renderMock(await record([], calls), format));
    await using client = await replay({ files: [file] });
    assert.equal(JSON.stringify(withExactNumbers(await client.callTool("get", calls[0][1]))), text);
    assert.equal(textOf(await client.callTool("get", calls[1][1])), "even");
    assert.match(
      textOf(await client.callTool("get", args("9007199254740992"))),
      /expected 9007199254740993, got 9007199254740992/,
    );
    assert.match(textOf(await client.callTool("get", args("9007199254740997"))), MISS);
  }
  const rules =
    "tools: [{name: get, inputSchema: {type: object}}]\nrules:\n- {tool: get, arguments: {id: 12345678901234567000}, exact: true, text: old}\n" +
    "- {tool: get, arguments: {id: {$gt: 9007199254740992}}, data: {id: '{{arguments.id}}'}}";
  Deno.writeTextFileSync(`${dir.path}/old.yaml`, `recorded: true\n${rules}`);
  await using old = await replay({ files: [`${dir.path}/old.yaml`] });
  assert.equal(textOf(await old.callTool("get", args("12345678901234567890"))), "old");
  Deno.writeTextFileSync(`${dir.path}/own.yaml`, rules);
  await using own = await replay({ files: [`${dir.path}/own.yaml`] });
  assert.equal(textOf(await own.callTool("get", args("9007199254740993"))), '{"id":9007199254740993}');
});
