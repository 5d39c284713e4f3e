import assert from "node:assert/strict";
import { isObject } from "../base/json.ts";
import { REVISIONS } from "../mcp/revisions.ts";
import { Served } from "../mcp/served.ts";
import { notification, protocolLab } from "./support/protocol.ts";
import { handshake, post, rpc, stateless, traceOf } from "./support/wire.ts";

const MODERN = "2026-07-28";
const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";

Deno.test("initialize echoes a revision that has sessions, and otherwise offers the newest such", async () => {
  await using lab = await protocolLab();
  for (const revision of [...REVISIONS, "1999-01-01"]) {
    const { result } = (await handshake(lab.mcpUrl, { revision })).opened;
    assert.equal(result.protocolVersion, REVISIONS.slice(0, 4).includes(revision) ? revision : "2025-11-25");
    assert.equal("completions" in result.capabilities, revision !== "2024-11-05");
  }
});

Deno.test("only 2025-03-26 takes a batch, and each member gets a row", async () => {
  await using lab = await protocolLab();
  const batch = [rpc("ping", {}, "a"), notification("notifications/initialized"), rpc("nope", {}, "b")];
  for (const revision of ["2024-11-05", "2025-06-18", "2025-11-25", MODERN]) {
    const headers = revision === MODERN
      ? { "mcp-protocol-version": MODERN }
      : (await handshake(lab.mcpUrl, { revision })).headers;
    const { status, error } = await post(lab.mcpUrl, batch, headers);
    assert.deepEqual([status, error.code], [400, -32600]);
    assert.match(error.message, new RegExp(`${revision} has no batches`));
  }
  const { headers } = await handshake(lab.mcpUrl, { revision: "2025-03-26" });
  for (const accept of ["application/json", "text/event-stream"]) {
    const { messages } = await post(lab.mcpUrl, batch, { ...headers, accept });
    assert.deepEqual(messages.map(({ id, error }) => [id, error?.code]), [["a", undefined], ["b", -32601]]);
  }
  assert.deepEqual((await traceOf(lab.url)).slice(-3).map((row) => [row.event, row.outcome]), [
    ["ping", "success"],
    ["notifications/initialized", "success"],
    ["nope", "error"],
  ]);
  assert.equal((await post(lab.mcpUrl, [batch[1]], headers)).status, 202);
  for (const bad of [[], [rpc("initialize")], [batch[0], 7], Array(101).fill(batch[0])]) {
    assert.equal((await post(lab.mcpUrl, bad, headers)).error.code, -32600);
  }
});

Deno.test("content of a kind that a revision lacks becomes text", async () => {
  await using lab = await protocolLab();
  for (const revision of REVISIONS) {
    const request = await lab.speak(revision);
    const kind = async (name) => (await request("tools/call", { name })).result.content[0].type;
    assert.equal(await kind("test_audio_content"), revision < "2025-03-26" ? "text" : "audio");
    assert.equal(await kind("test_resource_link"), revision < "2025-06-18" ? "text" : "resource_link");
  }
});

Deno.test("a malformed result goes out as the catalog gave it, under every revision", async () => {
  const results = [
    { content: "oops" },
    { content: [null, 7, { type: "audio" }, { type: "resource_link", uri: 7 }] },
    { messages: [null, { role: "nobody" }] },
    { messages: "oops" },
    {},
    { resultType: "odd", _meta: "oops" },
    "oops",
    [1],
    null,
  ];
  await using lab = await protocolLab();
  for (const given of results) {
    const definition = { name: "odd", inputSchema: {} };
    lab.server.served = new Served({
      tools: [{ definition, parse: (value) => ({ value }), call: () => given }],
      prompts: [{ definition, get: () => given }],
    });
    const _meta = { "io.modelcontextprotocol/serverInfo": lab.server.served.info };
    for (const revision of REVISIONS) {
      const request = await lab.speak(revision);
      const stamped = revision === MODERN && isObject(given);
      for (const method of ["tools/call", "prompts/get"]) {
        const { result } = await request(method, { name: "odd" });
        assert.deepEqual(result, stamped ? { resultType: "complete", _meta, ...given } : given);
      }
    }
  }
});

Deno.test("each era has its own methods, error codes and result fields", async () => {
  await using lab = await protocolLab();
  for (const revision of REVISIONS) {
    const modern = revision === MODERN;
    const request = await lab.speak(revision);
    const foreign = modern
      ? ["initialize", "ping", "logging/setLevel", "resources/subscribe"]
      : ["server/discover", "subscriptions/listen"];
    for (const method of [...foreign, "constructor"]) {
      const { status, error } = await request(method, {});
      assert.deepEqual([status, error.code], [modern ? 404 : 200, -32601], method);
    }
    const { error } = await request("resources/read", { uri: "test://none" });
    assert.deepEqual([error.code, error.data], [modern ? -32602 : -32002, { uri: "test://none" }]);
    const unknown = await request("tools/call", { name: "nope" });
    assert.equal(modern ? unknown.error.code : unknown.result.isError, modern ? -32602 : true);
    assert.equal((await request("tools/call", { name: "test_sampling" })).result.isError, true);
    assert.equal(
      (await request("tools/call", { name: "test_sampling", arguments: "{}" })).error.code,
      -32602,
    );
    assert.equal((await request("tools/call", {})).error.code, -32602);
    const { resultType, ttlMs } = (await request("tools/list")).result;
    assert.deepEqual([resultType, ttlMs], modern ? ["complete", 0] : [undefined, undefined]);
  }
});

Deno.test("an id comes back as it was sent, or the request is refused", async () => {
  await using lab = await protocolLab();
  const { headers } = await handshake(lab.mcpUrl);
  const ping = (id) => post(lab.mcpUrl, `{"jsonrpc":"2.0","method":"ping","id":${id}}`, headers);
  for (const id of ["0", "-1", '""', '"7"', "9007199254740991"]) {
    assert.ok((await ping(id)).text.includes(`"id":${id},"result"`), id);
  }
  for (const id of ["null", "1.5", "{}", "9007199254740993"]) {
    assert.equal((await ping(id)).error?.code, -32600, id);
  }
});

Deno.test("a stateless request with a bad _meta is refused with 400", async () => {
  await using lab = await protocolLab();
  const request = await lab.speak(MODERN);
  for (
    const _meta of [{ [VERSION_KEY]: 7 }, { "io.modelcontextprotocol/clientCapabilities": null }, {
      "io.modelcontextprotocol/logLevel": "loud",
    }]
  ) {
    const { status, error } = await request("tools/list", { _meta });
    assert.deepEqual([status, error.code], [400, -32602]);
  }
  const { status, error } = await request("tools/list", { _meta: { [VERSION_KEY]: "2099-01-01" } }, {
    "mcp-protocol-version": "2099-01-01",
  });
  assert.deepEqual([status, error.code, error.data], [400, -32022, {
    supported: REVISIONS.toReversed(),
    requested: "2099-01-01",
  }]);
  assert.equal((await lab.row("tools/list")).error, error.message);
});

Deno.test("an old-only server gives none of the stateless era's errors", async () => {
  await using lab = await protocolLab({ revisions: ["2025-03-26"] });
  const { status, error } = await post(lab.mcpUrl, ...stateless("server/discover"));
  assert.deepEqual([status, error.code], [400, -32600]);
  assert.equal((await handshake(lab.mcpUrl)).opened.result.protocolVersion, "2025-03-26");
});

Deno.test("a new-only server names its revision to any initialize, and has no sessions", async () => {
  await using lab = await protocolLab({ revisions: [MODERN] });
  for (const params of [{ protocolVersion: "2025-11-25" }, { protocolVersion: MODERN }, {}]) {
    const { status, error } = await post(lab.mcpUrl, rpc("initialize", params));
    assert.deepEqual([status, error.code, error.data.supported], [400, -32022, [MODERN]]);
    assert.match(error.message, /2026-07-28.*no initialize/);
  }
  for (const method of ["GET", "DELETE"]) {
    const response = await fetch(lab.mcpUrl, { method });
    await response.body.cancel();
    assert.deepEqual([response.status, response.headers.get("allow")], [405, "POST"]);
  }
  const listed = await (await lab.speak(MODERN))("tools/list", {}, {
    "mcp-session-id": "x",
    "last-event-id": "y",
  });
  assert.deepEqual([listed.status, listed.headers.get("mcp-session-id")], [200, null]);
});

Deno.test("mirrored headers have to agree with the body", async () => {
  await using lab = await protocolLab();
  const request = await lab.speak(MODERN);
  const call = (args, headers) =>
    request("tools/call", { name: "test_mirrored_headers", arguments: { region: "eu", ...args } }, {
      "mcp-param-region": "eu",
      ...headers,
    });
  const agreeing = [
    [{ region: "世界" }, { "mcp-param-region": "=?base64?5LiW55WM?=" }],
    [{ region: "" }, { "mcp-param-region": "" }],
    [{}, { "mcp-name": `=?base64?${btoa("test_mirrored_headers")}?=`, "mcp-param-other": "ignored" }],
    [{ priority: 42 }, { "mcp-param-priority": "42.0" }],
    [{ options: { verbose: false } }, { "mcp-param-verbose": "false" }],
  ];
  for (const [args, headers] of agreeing) {
    assert.equal((await call(args, headers)).result?.isError, false, JSON.stringify(headers));
  }
  // No header can carry these, so the tool's own check speaks.
  for (const priority of [null, [1]]) assert.equal((await call({ priority })).result?.isError, true);
  const differing = [
    [{}, { "mcp-protocol-version": null }],
    [{}, { "mcp-protocol-version": "2025-11-25" }],
    [{}, { "mcp-method": "Tools/Call" }],
    [{}, { "mcp-name": null }],
    [{}, { "mcp-param-region": '"eu"' }],
    [{}, { "mcp-param-region": "=?base64?ZXU?=" }],
    [{ region: "é" }, { "mcp-param-region": "é" }],
    [{}, { "mcp-param-priority": "1" }],
    [{ priority: 42 }, { "mcp-param-priority": "0x2a" }],
    [{ priority: 0 }, { "mcp-param-priority": "" }],
    [{ options: { verbose: true } }, { "mcp-param-verbose": "True" }],
    [{ options: { verbose: true } }, {}],
  ];
  for (const [args, headers] of differing) {
    const { status, error } = await call(args, headers);
    assert.deepEqual([status, error?.code], [400, -32020], JSON.stringify([args, headers]));
  }
  assert.match((await lab.row("test_mirrored_headers")).error, /Mcp-Param-Verbose header is missing/);
});
