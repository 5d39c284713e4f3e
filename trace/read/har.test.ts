import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readContent } from "../../tests/support/traces.ts";

const CALL = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "find" } };
const REPLY = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  result: { content: [{ type: "text", text: "横浜" }] },
});

function entry(method, path, body, response = {}, { headers = {}, ...rest } = {}) {
  return {
    startedDateTime: "2026-01-01T09:00:00.123456+09:00",
    time: 5,
    request: {
      method,
      url: new URL(path, "http://lab.test").href,
      headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
      postData: body && { text: JSON.stringify(body) },
    },
    response: { status: 200, content: { text: REPLY }, ...response },
    ...rest,
  };
}

const read = (...entries) => readContent(JSON.stringify({ log: { version: "1.2", entries } }, null, 2));

Deno.test("HAR entries become redacted rows in order of time, at their own positions", async () => {
  const base64 = { content: { text: Buffer.from(REPLY).toString("base64"), encoding: "base64" } };
  const headers = { Authorization: "Bearer abc123abc123", "X-Chat-Id": "c1" };
  const { rows, positions } = await read(
    entry("POST", "/rpc", CALL, base64, { headers }),
    entry("POST", "/v1/chat/completions", { messages: [] }, {}, { startedDateTime: "2026-01-01T00:00:00Z" }),
  );
  assert.deepEqual(positions, [2, 1]);
  assert.deepEqual(rows.map(({ wire }) => wire), ["model", "mcp"]);
  const { at, result, chat_id, request } = rows[1];
  assert.deepEqual([at, result, chat_id], ["2026-01-01T00:00:00.123456Z", "横浜", "c1"]);
  assert.equal(request.headers.authorization, "Bearer [REDACTED]");
});

Deno.test("probes of an MCP URL are kept, and a page's other traffic is not", async () => {
  const kept = [
    entry("HEAD", "/rpc", undefined, { status: 405 }),
    entry("GET", "/.well-known/oauth-authorization-server", undefined, { status: 404 }),
    entry("POST", "/rpc", CALL, { status: 307, content: {} }),
    entry("DELETE", "/rpc/?a=1"),
    entry("GET", "http://other.test/mcp", undefined, { status: 401 }),
    entry("OPTIONS", "/rpc", undefined, { status: 403 }),
  ];
  const { positions } = await read(
    ...kept,
    entry("OPTIONS", "/rpc", undefined, { status: 204 }),
    entry("GET", "/app.js"),
    entry("GET", "/docs/mcp", undefined, {}, { headers: { accept: "text/html" } }),
    entry("POST", "/chain", { jsonrpc: "2.0", id: 1, method: "eth_call" }),
    entry("GET", "http://sso.test/.well-known/openid-configuration"),
    entry("GET", "ws://lab.test/socket.io", undefined, { status: 101 }, { _webSocketMessages: [] }),
  );
  assert.deepEqual(positions, kept.map((_, i) => i + 1));
});

Deno.test("a request that got no response is cut, for the reason that the capture gives", async () => {
  const errors = ["net::ERR_CONNECTION_REFUSED", "net::ERR_ABORTED", "net::ERR_CONNECTION_RESET", null];
  const { rows } = await read(
    ...errors.map((_error, i) => entry("POST", "/mcp", CALL, { status: -(i % 2), _error })),
  );
  assert.deepEqual(rows.map(({ cut }) => cut), [
    "unreachable",
    "client_closed",
    "server_closed",
    "client_closed",
  ]);
  assert.ok(rows.every(({ outcome, response }) => outcome === "error" && response === undefined));
});

Deno.test("a body that was not saved is no error, and is warned of", async () => {
  const { rows: [row], warnings } = await read(entry("POST", "/mcp", CALL, { content: { size: 90 } }));
  assert.deepEqual([row.outcome, row.error, row.response.omitted], [undefined, undefined, 90]);
  assert.match(warnings[0], /not saved in 1 exchange/);
});

Deno.test("WebSocket messages become frames", async () => {
  const time = Date.UTC(2026, 0, 1) / 1000 + 1.123;
  const _webSocketMessages = [{ type: "send", time, opcode: 1, data: "{}" }, {
    type: "receive",
    time,
    opcode: 2,
    data: "AA==",
  }];
  const { rows: [row] } = await read(
    entry("GET", "ws://lab.test/v1/realtime", undefined, { status: 101 }, { _webSocketMessages }),
  );
  assert.equal(row.event, "realtime");
  assert.deepEqual(row.frames, [{ ms: 1000, from: "client", text: "{}" }, { ms: 1000, from: "server" }]);
});

Deno.test("a HAR file that is cut off, or has nothing of either wire, is an error", async () => {
  await assert.rejects(readContent('{"log": {\n"entries": [{'), { name: "UserError", message: /t:2:\d+/ });
  await assert.rejects(read(entry("GET", "/app.js"), null), /no entry is an MCP or model request/);
});
