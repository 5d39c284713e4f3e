import assert from "node:assert/strict";
import { head, rawGet, rawUpstream, tapOf } from "./support/tap.ts";

const ok = (text) => head("HTTP/1.1 200 OK", "Connection: close", `Content-Length: ${text.length}`) + text;
const moved = (to) => head("HTTP/1.1 307 Moved", "Connection: close", `Location: ${to}`, "Content-Length: 0");
const echoing = (name) => rawUpstream((target) => ok(`${name} ${target}`));

async function outcome(tap, target, options) {
  const text = await rawGet(tap.url, target, options);
  const status = Number(text.split(" ")[1]);
  return status === 200 ? text.split("\r\n\r\n")[1] : status;
}

Deno.test("each path reaches its own upstream, and none reaches beyond", async () => {
  using main = await echoing("main");
  using named = await echoing("named");
  using model = await echoing("model");
  using other = await echoing("other");
  await using tap = await tapOf({
    mcp: [`${main.url}/api/rpc`, `b=${named.url}/mcp/?team=1`],
    model: `${model.url}/v1`,
  });
  const routes = {
    "/mcp": "main /api/rpc",
    "/mcp/": "main /api/rpc/",
    "/mcp/sub?x=1": "main /api/rpc/sub?x=1",
    "/scope/s/mcp": "main /api/rpc",
    "/servers/b/mcp?x=1": "named /mcp/?team=1&x=1",
    "/servers/b/mcp/sub": "named /mcp/sub?team=1",
    "/.well-known/oauth-authorization-server": "main /.well-known/oauth-authorization-server",
    "/.well-known/oauth-protected-resource/mcp": "main /.well-known/oauth-protected-resource/api/rpc",
    "/.well-known/oauth-protected-resource/servers/b/mcp": "named /.well-known/oauth-protected-resource/mcp/",
    "/": "model /",
    "/api/chat": "model /api/chat",
    "/mcpx": "model /mcpx",
    "/scope/s/v1/models": "model /v1/models",
    [`//${other.host}/x`]: `model //${other.host}/x`,
    [`/mcp/@${other.host}`]: `main /api/rpc/@${other.host}`,
    [`${other.url}/x`]: 400,
    "/mcp/../admin": 400,
    "/mcp/%2E%2e%2fadmin": 400,
    "/mcp/..\\admin": 400,
    "/.well-known/oauth-x/../../admin": 400,
    "/servers/c/mcp": 404,
    "/_moved/0/admin": 404,
    "/_lab/none": 404,
  };
  for (const [target, expected] of Object.entries(routes)) {
    assert.equal(await outcome(tap, target), expected, target);
  }
  assert.equal(await outcome(tap, "/mcp", { host: other.host }), "main /api/rpc");
  await rawGet(tap.url, other.host, { method: "CONNECT" });
  assert.equal(other.peers.length, 0);
  assert.ok(tap.rows.some(({ server }) => server === "b"));
  const scoped = await (await fetch(`${tap.url}/scope/s/_lab/trace`)).text();
  assert.deepEqual(scoped.trim().split("\n").map((line) => JSON.parse(line).wire), ["mcp", "model"]);
});

Deno.test("a redirect within the upstream leads to that place through the tap, in one hop", async () => {
  const moves = [
    ["/mcp", "/mcp/"],
    ["/mcp/", "/mcp"],
    ["/", "/mcp"],
    ["/a/mcp", "/b/other?x=1"],
    ["/mcp?k=1", "/mcp"],
    ["/mcp?k=1", "/mcp/?k=1"],
    ["/mcp", "/health"],
    ["/mcp", "/v1/models"],
  ];
  for (const [from, to] of moves) {
    let origin;
    using upstream = await rawUpstream((target) => target === from ? moved(origin + to) : ok(target));
    await using tap = await tapOf({
      mcp: [upstream.url + from, `n=${upstream.url}${from}`],
      model: upstream.url,
    });
    for (origin of [upstream.url, ""]) {
      for (const path of ["/mcp", "/servers/n/mcp", "/scope/s/mcp"]) {
        const before = tap.rows.length;
        const response = await fetch(tap.url + path);
        assert.equal(await response.text(), to);
        assert.equal(new URL(response.url).origin, tap.url);
        const [first, second, ...more] = tap.rows.slice(before);
        assert.equal(first.response.headers.location, origin + to);
        assert.deepEqual([second.wire, second.server, second.scope, more], [
          "mcp",
          first.server,
          first.scope,
          [],
        ]);
      }
    }
  }
});

Deno.test("a redirect to another origin is neither followed nor changed", async () => {
  using other = await echoing("other");
  using upstream = await rawUpstream(() => moved(`${other.url}/mcp`));
  await using tap = await tapOf({ mcp: `${upstream.url}/mcp` });
  assert.ok((await rawGet(tap.url, "/mcp")).includes(`Location: ${other.url}/mcp\r\n`));
  assert.equal(other.peers.length, 0);
});

Deno.test("the token, Host and Origin are checked before anything is passed on", async () => {
  using upstream = await echoing("up");
  await using tap = await tapOf({
    mcp: `${upstream.url}/mcp`,
    token: "own-7",
    corsOrigin: ["https://chat.example"],
  });
  const token = "X-Lab-Token: own-7";
  assert.equal(await outcome(tap, "/mcp"), 401);
  assert.equal(await outcome(tap, "/mcp", { headers: ["Authorization: Bearer own-7"] }), 401);
  assert.equal(await outcome(tap, "/mcp", { headers: [token], host: "rebound.example" }), 403);
  assert.equal(await outcome(tap, "/mcp", { headers: [token, "Origin: https://other.example"] }), 403);
  assert.equal(await outcome(tap, "/mcp", { headers: ["Connection: Upgrade", "Upgrade: websocket"] }), 401);
  assert.equal(
    await outcome(tap, "/mcp", { method: "OPTIONS", headers: ["Origin: https://chat.example"] }),
    204,
  );
  assert.equal(await outcome(tap, "/_lab/trace"), 401);
  assert.equal(upstream.peers.length, 0);
  assert.deepEqual(tap.rows.map(({ event }) => event), Array(5).fill("refused"));
  assert.match(await outcome(tap, "/health"), /"ok":true/);
  assert.match(await outcome(tap, "/_lab/trace", { headers: [token] }), /refused/);
  assert.equal(await outcome(tap, "/_lab/why"), 401);
  assert.match(await outcome(tap, "/_lab/why", { headers: [token] }), /"turns":.*AUTH_REFUSED/);
  assert.equal(await outcome(tap, "/mcp", { headers: [token] }), "up /mcp");
  assert.doesNotMatch(JSON.stringify(tap.rows), /own-7/);
});
