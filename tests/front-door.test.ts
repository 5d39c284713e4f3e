import assert from "node:assert/strict";
import { createHandler, startLab } from "../mod.ts";
import { handshake, post, rpc, traceOf } from "./support/wire.ts";

const initialize = rpc("initialize", { protocolVersion: "2025-11-25", capabilities: {} });

async function statusFrom(options, path, headers) {
  await using handler = await createHandler(options);
  const init = path === "/mcp" ? { method: "POST", body: JSON.stringify(initialize) } : {};
  const request = new Request(`http://lab${path}`, {
    ...init,
    headers: { "content-type": "application/json", ...headers },
  });
  return (await handler(request)).status;
}

Deno.test("bad input gets its status, a cause and a row, and the server stays up", async () => {
  await using lab = await startLab({ maxRequestMb: 0.1 });
  const session = await handshake(lab.mcpUrl);
  const cases = [
    ['{"jsonrpc": ', {}, 400, /Parse error.*not JSON/],
    ["", {}, 400, /empty/],
    ["null", {}, 400, /expected an object/],
    [{ id: 1, method: "ping" }, {}, 400, /"jsonrpc" must be "2.0"/],
    [{ jsonrpc: "2.0", id: null, method: "ping" }, {}, 400, /"id" must be/],
    [rpc("ping", [1]), {}, 400, /"params" must be an object/],
    [[rpc("ping")], {}, 400, /no batches/],
    [rpc("ping"), { "content-type": "text/plain" }, 415, /Content-Type.*text\/plain/],
    [rpc("ping"), { "mcp-protocol-version": "1999-01-01" }, 400, /Unsupported protocol version/],
    [rpc("ping", { pad: "x".repeat(110_000) }), {}, 413, /limit of 102.4 KiB/],
    ["[".repeat(40_000) + "]".repeat(40_000), {}, 400, /limit of 200 levels/],
    [rpc("tools/call", { name: "find_stations", arguments: "{}" }), {}, 200, /"arguments" must be an object/],
    [rpc("tools/call", {}), {}, 200, /"name" must be a string/],
  ];
  for (const [body, headers, status, cause] of cases) {
    const reply = await post(lab.mcpUrl, body, { ...session.headers, ...headers });
    assert.equal(reply.status, status, String(cause));
    assert.match(reply.error.message, cause);
    const row = (await traceOf(lab.url)).at(-1);
    assert.deepEqual([row.outcome, row.error, row.response.status], ["error", reply.error.message, status]);
  }
  assert.deepEqual((await session.request("ping", { text: "[".repeat(500) })).result, {});
});

Deno.test("a body of unknown length is refused once it passes the limit", async () => {
  await using handler = await createHandler({ maxRequestMb: 0.1 });
  const body = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(10_000)) });
  assert.equal((await handler(new Request("http://lab/mcp", { method: "POST", body }))).status, 413);
});

Deno.test("on loopback a foreign Host is refused, unless it is allowed", async () => {
  for (const host of ["localhost:8000", "127.0.0.1", "[::1]:1"]) {
    assert.equal(await statusFrom({}, "/mcp", { host }), 200);
  }
  for (const host of ["evil.example", "127.0.0.1.evil.example:8000"]) {
    for (const path of ["/mcp", "/health", "/_lab/trace"]) {
      assert.equal(await statusFrom({}, path, { host }), 403);
    }
  }
  assert.equal(await statusFrom({ allowHost: ["lab.example"] }, "/mcp", { host: "LAB.example:80" }), 200);
  assert.equal(await statusFrom({ host: "0.0.0.0" }, "/mcp", { host: "mcp-mock:8000" }), 200);
});

Deno.test("only configured origins get in from elsewhere, and get CORS", async () => {
  await using lab = await startLab({ corsOrigin: ["https://chat.example/"] });
  for (const origin of ["https://evil.example", "null"]) {
    const refused = await post(lab.mcpUrl, initialize, { origin });
    assert.deepEqual([refused.status, refused.headers.get("access-control-allow-origin")], [403, null]);
  }
  const origin = "https://chat.example";
  const preflight = await fetch(lab.mcpUrl, {
    method: "OPTIONS",
    headers: { origin, "access-control-request-headers": "mcp-param-x" },
  });
  assert.deepEqual([preflight.status, preflight.headers.get("access-control-allow-headers")], [
    204,
    "mcp-param-x",
  ]);
  const { headers } = await post(lab.mcpUrl, initialize, { origin });
  assert.equal(headers.get("access-control-allow-origin"), origin);
  assert.match(headers.get("access-control-expose-headers"), /Mcp-Session-Id/);
  assert.equal(await statusFrom({ corsOrigin: ["*"] }, "/_lab/trace", { origin }), 403);
});

Deno.test("a token guards all but the health check, and stays out of the trace", async () => {
  await using lab = await startLab({ token: "right-token-1" });
  const missing = await post(lab.mcpUrl, initialize);
  assert.deepEqual([missing.status, missing.headers.get("www-authenticate")], [401, "Bearer"]);
  assert.match(
    (await post(lab.mcpUrl, initialize, { authorization: "Bearer wrong-token-2" })).error.message,
    /wrong/,
  );
  const headers = { authorization: "Bearer right-token-1" };
  assert.equal((await post(lab.mcpUrl, initialize, headers)).status, 200);
  assert.equal((await (await fetch(`${lab.url}/health`)).json()).ok, true);
  const rows = await traceOf(lab.url, headers);
  assert.deepEqual(rows.map((row) => [row.event, row.response.status]), [["initialize", 401], [
    "initialize",
    401,
  ], ["initialize", 200]]);
  assert.doesNotMatch(JSON.stringify(rows), /-token-\d/);
  assert.equal(await statusFrom({ token: "t" }, "/_lab/trace", {}), 401);
});

Deno.test("away from loopback the trace is closed until there is a token", async () => {
  assert.equal(await statusFrom({ host: "0.0.0.0" }, "/_lab/trace", {}), 403);
  assert.equal(await statusFrom({ host: "0.0.0.0", token: "t" }, "/_lab/trace", { "x-lab-token": "t" }), 200);
});

Deno.test("a misspelt library option is refused", async () => {
  await assert.rejects(createHandler({ tool: ["qa"] }), /no option "tool". Did you mean "tools"/);
});
