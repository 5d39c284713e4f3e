import assert from "node:assert/strict";
import { connect } from "../mcp/client/connect.ts";
import { startLab } from "../mod.ts";
import { labCommand, runCli, spawnLab, tempDir } from "./support/process.ts";
import { outcome, replay, textOf } from "./support/record.ts";

const KEY = "sk-" + "a1".repeat(12);
const said = (text) => ({ content: [{ type: "text", text }] });

/** A row as the tap writes it. */
function row(method, params, reply, fields = {}) {
  const body = (message) => JSON.stringify({ jsonrpc: "2.0", id: 1, ...message });
  const { url, status = 200, ...rest } = fields;
  const request = { url, body: body({ method, params }) };
  return {
    v: 1,
    event: method,
    tool: params.name,
    request,
    response: { status, body: body(reply) },
    ...rest,
  };
}

function called(name, args, text, fields) {
  return row("tools/call", { name, arguments: args }, { result: said(text) }, fields);
}

async function recordTrace(rows, ...flags) {
  const input = rows.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  const run = await runCli(["record", "-", "--json", ...flags], { input });
  return { ...run, mock: run.code === 0 ? JSON.parse(run.stdout) : undefined };
}

Deno.test("repeated calls replay in order, and the last answer stays", async () => {
  const answers = ["queued", "queued", "running", "queued", "done"];
  const rows = answers.map((text, i) => called("poll", i % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }, text));
  await using client = await replay({ mock: (await recordTrace(rows)).mock });
  for (const text of [...answers, "done"]) {
    assert.equal(textOf(await client.callTool("poll", { a: 1, b: 2 })), text);
  }
  assert.match(textOf(await client.callTool("poll", { a: 1, b: 2, c: 3 })), /No rule matches.*arguments\.c/);
});

Deno.test("operators, placeholders and errors replay verbatim", async () => {
  const query = { filter: { $gt: 3, $$x: [{ $ref: "a" }] } };
  const error = { code: -32050, message: "{{tool}} \\{{x}} {{{y}}}", data: { at: "{{call}}" } };
  const { mock } = await recordTrace([
    called("find", query, "{{arguments.filter}}"),
    row("tools/call", { name: "find", arguments: {} }, { error }),
  ]);
  await using client = await replay({ mock });
  assert.deepEqual(await client.callTool("find", query), said("{{arguments.filter}}"));
  assert.equal((await client.callTool("find", { filter: 4 })).isError, true);
  assert.deepEqual(await outcome(client, "tools/call", { name: "find" }), { error });
});

Deno.test("secrets are redacted and match anything, while the rest must still match", async () => {
  const inputSchema = {
    type: "object",
    properties: { password: { type: "string" }, token: { type: "string" } },
  };
  const essay = "word ".repeat(500);
  const { mock, stdout } = await recordTrace([
    row("tools/list", {}, { result: { tools: [{ name: "login", inputSchema }] } }),
    called("login", { user: "a", password: "hunter2hunter2" }, `key ${KEY}\nDEPLOY_TOKEN=0123456789abc`),
    called("login", { url: `http://db.test/a?api_key=${KEY}&page=1` }, "by url"),
    called("login", { note: `${essay}${KEY} end` }, "by note"),
    called("login", { token: "0123456789abc" }, "any token"),
    called("login", { token: "bad" }, "refused"),
  ]);
  assert.doesNotMatch(stdout, /hunter2|sk-a1|0123456789abc/);
  await using client = await replay({ mock });
  assert.deepEqual((await client.listTools()).items, [{ name: "login", inputSchema }]);
  const answer = async (args) => textOf(await client.callTool("login", args));
  assert.equal(await answer({ user: "a", password: "x" }), "key [REDACTED]\nDEPLOY_TOKEN=[REDACTED]");
  assert.equal(await answer({ url: "http://db.test/a?api_key=x&page=1" }), "by url");
  assert.equal(await answer({ note: `${essay}x end` }), "by note");
  assert.equal(await answer({ token: "bad" }), "refused");
  for (
    const args of [{ user: "b", password: "x" }, { url: "http://db.test/a?api_key=x&page=2" }, {
      note: "end",
    }]
  ) {
    assert.match(await answer(args), /^No rule matches/);
  }
});

Deno.test("a lost session, a hang and an unknown tool are no answers to replay", async () => {
  const { mock, stderr } = await recordTrace([
    row("tools/call", { name: "get" }, { error: { code: -32001, message: "gone" } }, {
      status: 404,
      error: "gone",
    }),
    { ...called("get", {}, ""), response: undefined, error: "The client hung up." },
    row("tools/call", { name: "gte" }, { error: { code: -32602, message: "Unknown tool: gte" } }),
    called("get", {}, "here"),
  ]);
  assert.deepEqual(mock.tools.map(({ name }) => name), ["get"]);
  assert.deepEqual(mock.rules, [{ tool: "get", arguments: {}, exact: true, result: said("here") }]);
  assert.match(stderr, /left out: gone[^]*left out: The client hung up/);
});

Deno.test("one of several servers has to be chosen, by name or URL", async () => {
  const [a, b] = [{ url: "http://127.0.0.1:1/mcp" }, { url: "http://127.0.0.1:2/mcp?x=1" }];
  const rows = [
    row("initialize", {}, { result: { serverInfo: { name: "files", version: "1" } } }, a),
    called("read", {}, "a", a),
    called("send", {}, "b", b),
    called("plot", {}, "c", { server: "charts" }),
  ];
  const unchosen = await recordTrace(rows);
  assert.equal(unchosen.code, 2);
  assert.match(unchosen.stderr, /3 MCP servers.*"files".*"charts".*--server/);
  for (const [server, tool] of [["files", "read"], ["http://127.0.0.1:2/mcp", "send"], ["charts", "plot"]]) {
    assert.deepEqual((await recordTrace(rows, "--server", server)).mock.tools.map(({ name }) => name), [
      tool,
    ]);
  }
  assert.match((await recordTrace(rows, "--server", "chart")).stderr, /Did you mean "charts"/);
});

Deno.test("a HAR file and the Python lab's log are recorded", async () => {
  using dir = tempDir();
  const { request, response } = called("read", { id: 1 }, "from HAR");
  const entry = {
    startedDateTime: "2026-01-01T00:00:00Z",
    request: { method: "POST", url: "http://127.0.0.1:1/mcp", headers: [], postData: { text: request.body } },
    response: { status: 200, headers: [], content: { text: `event: message\ndata: ${response.body}\n\n` } },
  };
  const har = await runCli(["record", dir.write("a.har", { log: { entries: [entry] } })]);
  await using client = await replay({ files: [dir.write("a.yaml", har.stdout)] });
  assert.equal(textOf(await client.callTool("read", { id: 1 })), "from HAR");

  const old = {
    event: "tools/call",
    tool: "find",
    arguments: { q: "x" },
    outcome: "success",
    result: [{ n: 1 }],
  };
  assert.deepEqual((await recordTrace([old])).mock.rules[0].result.structuredContent, { result: [{ n: 1 }] });
});

Deno.test("over HTTP every page is saved, and a kill loses no answered call", async () => {
  using dir = tempDir();
  await using real = await startLab({ pageSize: 2 });
  const out = `${dir.path}/mock.yaml`;
  await using recorder = await spawnLab([real.mcpUrl, "--out", out], { command: "record" });
  const results = [];
  for (const revision of ["2026-07-28", "2025-11-25"]) {
    const client = await connect({ url: recorder.mcpUrl }, { revision });
    results.push(await client.callTool("find_municipalities", { query: revision }));
    await client.close();
  }
  await recorder.stop("SIGKILL");
  await using client = await replay({ files: [out] });
  assert.equal((await client.listTools()).items.length, 5);
  for (const query of ["2026-07-28", "2025-11-25"]) {
    assert.deepEqual(await client.callTool("find_municipalities", { query }), results[1]);
  }
  assert.deepEqual([...Deno.readDirSync(dir.path)].map(({ name }) => name), ["mock.yaml"]);
});

Deno.test("a file is replaced only with --force, and never once it is edited", async () => {
  using dir = tempDir();
  await using real = await startLab();
  const out = dir.write("mock.yaml", "# mine");
  const refused = await runCli(["record", real.mcpUrl, "--out", out]);
  assert.deepEqual([refused.code, /exists.*--force/.test(refused.stderr)], [2, true]);
  const busy = await runCli([
    "record",
    real.mcpUrl,
    "--out",
    out,
    "--force",
    "--port",
    new URL(real.url).port,
  ]);
  assert.deepEqual([busy.code, Deno.readTextFileSync(out)], [2, "# mine"]);

  await using recorder = await spawnLab([real.mcpUrl, "--out", out, "--force"], { command: "record" });
  assert.match(Deno.readTextFileSync(out), /find_municipalities/);
  dir.write("mock.yaml", "# mine again");
  await runCli(["call", recorder.mcpUrl, "find_municipalities", "query=Yokohama"]);
  assert.equal(Deno.readTextFileSync(out), "# mine again");
  assert.match(Deno.readTextFileSync(`${dir.path}/mock.2.yaml`), /query: Yokohama/);
  assert.equal((await recorder.stop()).code, 0);
});

Deno.test("each start of a stdio recorder keeps what the earlier ones saved", async () => {
  using dir = tempDir();
  const recorder = labCommand(
    "record",
    "--stdio",
    "--out",
    `${dir.path}/mock.yaml`,
    "--",
    ...labCommand("--stdio"),
  );
  for (const query of ["Yokohama", "Chiyoda"]) {
    assert.equal(
      (await runCli(["call", "find_municipalities", `query=${query}`, "--", ...recorder])).code,
      0,
    );
  }
  assert.match(Deno.readTextFileSync(`${dir.path}/mock.yaml`), /query: Yokohama/);
  await using client = await replay({ files: [`${dir.path}/mock.yaml`, `${dir.path}/mock.2.yaml`] });
  for (const query of ["Yokohama", "Chiyoda"]) {
    assert.match(textOf(await client.callTool("find_municipalities", { query })), new RegExp(query));
  }
});

Deno.test("a server that wants a login is recorded from what the client lists", async () => {
  using dir = tempDir();
  const token = "s3cret-of-the-server";
  await using real = await startLab({ token });
  const out = `${dir.path}/mock.json`;
  await using recorder = await spawnLab([real.mcpUrl, "--out", out], { command: "record" });
  await runCli([
    "call",
    recorder.mcpUrl,
    "-H",
    `Authorization: Bearer ${token}`,
    "find_municipalities",
    `query=${token}`,
  ]);
  const saved = Deno.readTextFileSync(out);
  assert.equal(JSON.parse(saved).tools.length, 5);
  assert.deepEqual(JSON.parse(saved).rules[0].arguments, { query: { $exists: true } });
  assert.ok(!saved.includes(token));
});

Deno.test("--catalog-only prints a stdio server's catalog, without its environment's secrets", async () => {
  using dir = tempDir();
  const file = dir.write("a.json", { instructions: "Use plain-looking-value", tools: [{ name: "a" }] });
  const args = ["record", "--catalog-only", "--json", "--", ...labCommand("serve", "--stdio", file)];
  const { stdout } = await runCli(args, { env: { SERVICE_KEY: "plain-looking-value" } });
  const { instructions, tools, rules } = JSON.parse(stdout);
  assert.deepEqual([instructions, tools.length, rules], ["Use [REDACTED]", 1, undefined]);
});

Deno.test("bad usage names its cause and writes nothing", async () => {
  using dir = tempDir();
  const trace = dir.write("trace.json", JSON.stringify({ event: "ping" }));
  const cases = [
    [[], /Give what to record/],
    [["http://127.0.0.1:1/mcp"], /--out FILE/],
    [["localhost:3000/mcp"], /has no scheme/],
    [[trace, "--out", `${dir.path}/a.txt`], /\.yaml or \.json/],
    [[trace, "--out", `${dir.path}/no/a.yaml`], /there is no folder/],
    [[trace, "--out", trace, "--force"], /also the trace/],
    [[trace, "--out", `${dir.path}/a.yaml`], /nothing to record/],
    [["--out", `${dir.path}/a.yaml`, "--", `${dir.path}/absent`], /absent/],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await runCli(["record", ...args]);
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
  assert.equal([...Deno.readDirSync(dir.path)].length, 1);
});
