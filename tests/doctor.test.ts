import assert from "node:assert/strict";
import {
  Client as NewClient,
  StreamableHTTPClientTransport as NewTransport,
} from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { createHandler } from "../mod.ts";
import { clientNamed } from "../clients/clients.ts";
import { formatReport } from "../diagnosis/doctor/format.ts";
import { reportOn } from "../diagnosis/doctor/report.ts";
import { examineServer } from "../diagnosis/doctor/server.ts";
import { ROOT, runCli, spawnLab, tempDir } from "./support/process.ts";

const URL_ = "http://localhost/mcp";
const tool = (name, more) => ({
  name,
  description: "Does it.",
  inputSchema: { type: "object", properties: {} },
  ...more,
});
const taking = (properties, more) => tool("a", { inputSchema: { type: "object", properties, ...more } });
const status = (code, headers) => new Response(null, { status: code, headers });
const ids = ({ findings }) => [...new Set(findings.map(({ id }) => id))];

async function doctor(fetch, { client: name, headers, ...audience } = {}) {
  const client = name && clientNamed(name, "doctor");
  const patient = await examineServer({ url: URL_ }, { fetch, headers, timeoutMs: 20_000 }, client);
  return await reportOn(patient, { client, serverName: "lab", ...audience });
}

/** A sound server with sessions. Each option bends one thing. */
function server(
  { tools = [tool("a")], list = () => ({ tools }), before, hello, wrap = Response.json, ...bent } = {},
) {
  const sessions = new Set();
  return async (request) => {
    const { id, method, params } = request.method === "POST" ? await request.json() : {};
    assert.notEqual(method, "tools/call");
    const early = before?.({ method: method ?? request.method, id, params, request });
    if (early) return early;
    const session = request.headers.get("mcp-session-id") ?? crypto.randomUUID();
    const reply = (result) =>
      wrap({ jsonrpc: "2.0", id, result }, { headers: { "mcp-session-id": session } });
    if (method === "initialize") {
      sessions.add(session);
      const serverInfo = { name: "s", version: "1" };
      return reply({
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo,
        ...hello?.(params),
      });
    }
    if (!sessions.has(session)) return status(bent.stale ?? 404);
    if (request.method === "GET") return status(405);
    if (request.method === "DELETE") return bent.immortal || sessions.delete(session), status(204);
    return id === undefined ? status(202) : reply(method === "tools/list" ? list(params?.cursor) : {});
  };
}

const on = (wanted, respond) => ({ before: (asked) => asked.method === wanted && respond(asked) });
const refusal = (id) => Response.json({ jsonrpc: "2.0", id, error: { code: -32602, message: "No." } });
const pages = (...all) => (cursor = 0) => ({
  tools: all[cursor],
  nextCursor: all[+cursor + 1] && `${+cursor + 1}`,
});

Deno.test("the lab is clean in both eras, in either alone, and over pages", async () => {
  for (const revisions of [["2026-07-28", "2025-11-25"], ["2026-07-28"], ["2025-03-26"]]) {
    await using lab = await createHandler({ revisions, pageSize: 2 });
    const report = await doctor(lab);
    assert.deepEqual([report.findings, report.revisions, report.tools, report.pages], [[], revisions, 5, 3]);
    assert.deepEqual(ids(await doctor(lab, { client: "openwebui" })), ["pages_unread"]);
    assert.deepEqual(ids(await doctor(lab, { client: "librechat" })), []);
  }
});

const FAULTS = [
  [undefined, {}],
  ["handshake_failed", on("initialize", () => status(500))],
  ["handshake_failed", { hello: () => ({ protocolVersion: "1.0" }) }],
  [
    "version_refused",
    on("initialize", ({ id, params }) => params.protocolVersion !== "2025-06-18" && refusal(id)),
  ],
  ["version_echoed", { hello: ({ protocolVersion }) => ({ protocolVersion }) }],
  ["redirect", { before: ({ request }) => !request.url.endsWith("/") && status(307, { location: "/mcp/" }) }],
  ["redirect", { before: () => status(301, { location: "/other" }) }],
  ["old_transport", {
    before: ({ method }) => method === "GET" ? new Response("event: endpoint\n") : status(405),
  }],
  ["notification_refused", on("notifications/initialized", () => status(400))],
  ["stream_status", on("GET", () => status(404))],
  ["stream_status", on("GET", () => Response.json({}))],
  ["session_status", { stale: 400 }],
  ["session_status", { immortal: true }],
  ["session_not_ended", on("DELETE", () => status(500))],
  ["probe_failed", on("ping", () => Promise.reject(new Error("connection reset")))],
  ["auth_required", { before: () => status(401, { "www-authenticate": "Bearer" }) }],
  ["auth_after_handshake", on("tools/list", () => status(403))],
  ["list_failed", on("tools/list", ({ id }) => refusal(id))],
  ["paging_broken", { list: () => ({ tools: [tool("a")], nextCursor: "same" }) }],
  ["empty_cursor", { list: () => ({ tools: [tool("a")], nextCursor: "" }) }],
  ["tool_repeated", { list: pages([tool("a"), tool("b")], [tool("b"), tool("c")]) }],
  ["no_tools", { tools: [] }],
  ["tools_undeclared", { hello: () => ({ capabilities: {} }) }],
  ["description_missing", { tools: [tool("a", { description: " " })] }],
  ["schema_invalid", { tools: [taking({ n: { type: "float" } })] }],
  ["schema_invalid", { tools: [taking({ n: { pattern: "(" } })] }],
  ["required_undefined", { tools: [taking({}, { required: ["n"] })] }],
  ["header_annotation_invalid", {
    tools: [taking({ n: { type: "number", "x-mcp-header": "N" } })],
    providers: ["openai"],
  }],
  ["task_required", { tools: [tool("a", { execution: { taskSupport: "required" } })] }],
  [undefined, { tools: [tool("a", { execution: { taskSupport: "optional" } })] }],
  ["missing_items", { tools: [taking({ n: { type: "array" } })] }],
  ["name_characters", { tools: [tool("a.b")] }],
];

Deno.test("each fault of a server gets its own finding and no other", async () => {
  for (const [id, bent] of FAULTS) {
    const report = await doctor(server(bent), { providers: bent.providers });
    assert.deepEqual(ids(report), id ? [id] : [], `${id}: ${formatReport(report)}`);
    assert.equal(report.ok, !id);
  }
});

async function sdkRejects(fetch, client, Transport) {
  try {
    const transport = new Transport(new URL(URL_), { fetch: (url, init) => fetch(new Request(url, init)) });
    await client.connect(transport, { timeout: 5000 });
    await client.listTools(undefined, { timeout: 5000 });
    return false;
  } catch {
    return true;
  } finally {
    await client.close();
  }
}

Deno.test("a reply is called rejected exactly where the real SDK rejects it", async () => {
  const cases = [
    {},
    { tools: [tool("a", { extra: 1 })] },
    { tools: [tool("a", { description: null })] },
    { tools: [tool("a", { inputSchema: undefined })] },
    { tools: [tool("a", { outputSchema: { type: "array" } })] },
    { tools: [tool("a", { annotations: { readOnlyHint: "yes" } })] },
    { tools: [taking({ n: true })] },
    { tools: [null, 7] },
    { list: () => ({ tools: null }) },
    { list: () => ({ tools: [tool("a")], nextCursor: null }) },
    { hello: () => ({ serverInfo: { name: "s" } }) },
    { wrap: ({ id, result }, init) => Response.json({ id, result }, init) },
    { wrap: (reply, init) => Response.json({ ...reply, error: null }, init) },
    { wrap: (reply, init) => new Response(JSON.stringify(reply), init) },
  ];
  for (const [at, bent] of cases.entries()) {
    const rejects = await sdkRejects(
      server(bent),
      new Client({ name: "c", version: "1" }),
      StreamableHTTPClientTransport,
    );
    assert.equal(rejects, at > 1, `case ${at}`);
    assert.equal(ids(await doctor(server(bent))).includes("reply_rejected"), rejects, `case ${at}`);
  }
});

Deno.test("so it is in the stateless revision", async () => {
  await using lab = await createHandler({ revisions: ["2026-07-28"] });
  for (const key of ["nothing", "resultType", "ttlMs", "cacheScope"]) {
    const lacking = async (request) => {
      const response = await lab(request);
      const text = await response.text();
      return new Response(
        text.includes('"tools":[') ? text.replace(`"${key}"`, '"other"') : text || null,
        response,
      );
    };
    const client = new NewClient({ name: "c", version: "1" }, { versionNegotiation: { mode: "auto" } });
    const rejects = await sdkRejects(lacking, client, NewTransport);
    assert.equal(ids(await doctor(lacking)).includes("reply_rejected"), rejects, key);
  }
});

Deno.test("an x-mcp-header is called invalid exactly where the real client drops the tool", async () => {
  const marked = (name, type = "string") => ({ type, "x-mcp-header": name });
  const sound = [
    taking({ a: marked("A"), b: marked("b.c_1", "integer"), c: marked("C", "boolean") }),
    taking({ a: { type: "object", properties: { items: marked("A") } } }),
    taking({ "x-mcp-header": { type: "string" }, a: { default: marked("") } }),
  ];
  const broken = [
    ...["", "a b", "a:b", "é", "a\n", 7, null].map((name) => taking({ a: marked(name) })),
    ...["number", "object", "array", "null", ["string", "null"]].map((type) =>
      taking({ a: marked("A", type) })
    ),
    taking({ a: { "x-mcp-header": "A" } }),
    taking({ a: marked("A"), b: { type: "object", properties: { c: marked("a") } } }),
    taking({}, { "x-mcp-header": "A" }),
    ..."items contains additionalProperties unevaluatedProperties unevaluatedItems propertyNames not if then else"
      .split(" ").map((key) => taking({ a: { [key]: marked("A") } })),
    ...["prefixItems", "oneOf", "anyOf", "allOf"].map((key) =>
      taking({}, { [key]: [{ properties: { a: marked("A") } }] })
    ),
    ...["patternProperties", "dependentSchemas", "$defs", "definitions"].map((key) =>
      taking({}, { [key]: { a: marked("A") } })
    ),
  ];
  const tools = [...sound, ...broken].map((entry, at) => ({ ...entry, name: `t${at}` }));
  const names = tools.map(({ name }) => name);
  await using lab = await createHandler({});
  // Only the stateless listing has the annotations.
  const annotated = async (request) => {
    const response = await lab(request);
    if (request.headers.get("mcp-method") !== "tools/list") return response;
    const reply = JSON.parse(/\{.*\}/.exec(await response.text())[0]);
    return Response.json({ ...reply, result: { ...reply.result, tools } });
  };
  const client = new NewClient({ name: "c", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    new NewTransport(new URL(URL_), { fetch: (url, init) => annotated(new Request(url, init)) }),
  );
  const kept = (await client.listTools()).tools.map(({ name }) => name);
  await client.close();
  assert.deepEqual(kept, names.slice(0, sound.length));
  const invalid = (await doctor(annotated)).findings.filter(({ id }) => id === "header_annotation_invalid");
  assert.deepEqual(
    invalid.map(({ tool, severity }) => [tool, severity]),
    names.slice(sound.length).map((name) => [name, "error"]),
  );
  const older = await doctor(server({ tools: broken.slice(0, 1) }));
  assert.equal(older.findings.find(({ id }) => id === "header_annotation_invalid").severity, "warning");
});

Deno.test("the report opens with the providers that the tools work with", async () => {
  const opening = async (...tools) => formatReport(await doctor(server({ tools }))).split("\n\n")[0];
  assert.equal(await opening(tool("a")), "✓ Works with openai, anthropic, gemini");
  assert.equal(
    await opening(tool("b".repeat(65)), taking({ n: { const: 1 } })),
    "✓ Works with anthropic\n✗ Refused by openai, for 1 of 2 tools\n! Depends on the client with gemini, for 1 of 2 tools",
  );
  assert.match(await opening(taking({ n: { type: "float" } })), /^! Once the errors below are fixed/);
  assert.doesNotMatch(await opening(), /works with/i);
});

Deno.test("a cause is shown once with its count, and the report keeps each place", async () => {
  const properties = { a: { const: 1 }, b: { const: 2 }, c: { type: "number", multipleOf: 2 } };
  const tools = Array.from({ length: 20 }, (_, i) => ({ ...taking(properties), name: `t${i}` }));
  const report = await doctor(server({ tools }));
  assert.equal(report.findings.length, 60);
  assert.match(
    formatReport(report),
    /× 60\n {2}40 times, .*"const".\n {2}20 times, .*"multipleOf".\n {2}Fix: .*\n\n[^]*1 warning in 60 places, 1 note\.$/,
  );
});

Deno.test("names and schemas are judged as the client passes them on", async () => {
  const long = server({ tools: [tool("a".repeat(58))] });
  assert.deepEqual(ids(await doctor(long, { client: "openwebui" })), []);
  const [finding] = (await doctor(long, { client: "librechat" })).findings;
  assert.deepEqual([finding.id, finding.path, finding.providers], ["name_too_long", "tools[0].name", [
    "openai",
  ]]);
  assert.deepEqual(ids(await doctor(server(), { client: "owui", serverName: "my lab" })), [
    "name_characters",
  ]);
  assert.deepEqual(ids(await doctor(server({ tools: [tool("a".repeat(65))] }), { client: "claude" })), [
    "name_refused",
  ]);

  const bounded = server({ tools: [taking({ n: { type: "number", exclusiveMinimum: 0 } })] });
  assert.deepEqual((await doctor(bounded)).findings.map(({ path }) => path), [
    "tools[0].inputSchema.properties.n",
  ]);
  assert.deepEqual(ids(await doctor(bounded, { client: "librechat" })), []);
  assert.deepEqual(ids(await doctor(bounded, { providers: ["openai"] })), []);
});

Deno.test("a key that works is clean, but for a client that takes its challenge for OAuth", async () => {
  const keyed = (metadata) =>
    server({
      before({ request }) {
        if (request.url.includes(".well-known")) return metadata ? Response.json({}) : status(404);
        return !request.headers.has("authorization") && status(401, { "www-authenticate": "Bearer" });
      },
    });
  const headers = { authorization: "Bearer k" };
  assert.deepEqual(ids(await doctor(keyed(false), { headers })), []);
  assert.deepEqual(ids(await doctor(keyed(false), { headers, client: "librechat" })), [
    "oauth_metadata_missing",
  ]);
  assert.deepEqual(ids(await doctor(keyed(true), { headers, client: "librechat" })), []);
});

Deno.test("findings of one kind are grouped, and a server's text cannot steer the terminal", async () => {
  const tools = Array.from({ length: 9 }, (_, i) => tool(`\x1b[2J${i}`));
  const text = formatReport(await doctor(server({ tools })));
  assert.match(text, /name_characters \(openai, anthropic\) × 9\n(?: .*\n){3} {2}and 6 more/);
  assert.ok(!text.includes("\x1b"));
});

Deno.test("doctor exits 0 for the lab without calling a tool, and 2 where no MCP server answers", async () => {
  await using lab = await spawnLab();
  const { code, stdout } = await runCli(["doctor", lab.mcpUrl, "--json"]);
  assert.deepEqual([code, JSON.parse(stdout).findings], [0, []]);
  assert.ok(lab.rows().every(({ event }) => event !== "tools/call"));
  const lost = await runCli(["doctor", `${lab.url}/elsewhere`]);
  assert.deepEqual([lost.code, lost.stdout], [2, ""]);
  assert.match(lost.stderr, /HTTP 404/);
});

Deno.test("doctor checks a stdio server, and hears its noise", async () => {
  const script = `echo Starting; exec "$0" run -A "${ROOT}tests/support/sdk-server.ts"`;
  const { code, stdout } = await runCli(["doctor", "--json", "--", "sh", "-c", script, Deno.execPath()]);
  const report = JSON.parse(stdout);
  assert.deepEqual([code, ids(report), report.revisions, report.tools], [
    1,
    ["stdout_noise"],
    ["2025-11-25"],
    1,
  ]);
});

Deno.test("in a mock file each finding has its line, once", async () => {
  using dir = tempDir();
  const path = dir.write(
    "my tools.yaml",
    "tools:\n  - name: a\n    inputSchema:\n      type: object\n      properties:\n        n: { type: float }\n",
  );
  const { code, stdout } = await runCli(["doctor", path, "--json"]);
  assert.equal(code, 1);
  assert.deepEqual(
    JSON.parse(stdout).findings.map(({ id, source }) => [id, source.split(":").at(-2)]),
    [["schema_invalid", "6"], ["description_missing", "2"]],
  );
  const missing = await runCli(["doctor", `${dir.path}/none.json`]);
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /none\.json/);
});
