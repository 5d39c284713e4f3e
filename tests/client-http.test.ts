import assert from "node:assert/strict";
import { connect } from "../mcp/client/connect.ts";
import { DISCOVERY, events, HELLO, listen, misfit, never, rpcError, TARGET } from "./support/sdk-misfits.ts";
import { serveSdk } from "./support/sdk-server.ts";

async function use(server, work, options = {}) {
  const connection = await connect(TARGET, { fetch: server.fetch, ...options });
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}
const call = (answer, options) => use(misfit({ "tools/call": answer }), (c) => c.callTool("t"), options);
const list = (answer) =>
  use(misfit({ "tools/list": ({ params, id }) => answer(params?.cursor, id) }), (c) => c.listTools());

for (const json of [false, true]) {
  Deno.test(`a 1.x SDK server is called and its session ended (${json ? "JSON" : "SSE"})`, async () => {
    await using server = serveSdk({ json });
    const connection = await connect(server);
    assert.equal(connection.revision, "2025-11-25");
    assert.deepEqual(connection.serverInfo, { name: "sdk-one", version: "1.2.3" });
    const { content } = await connection.callTool("echo", { code: "7" }, { chat_id: "c" });
    assert.deepEqual(JSON.parse(content[0].text), { args: { code: "7" }, _meta: { chat_id: "c" } });
    assert.equal(server.sessions.size, 1);
    await connection.close();
    assert.equal(server.sessions.size, 0);
    await assert.rejects(connection.request("ping"), { kind: "closed" });
  });
}

Deno.test("any odd answer to the probe leads to initialize", async () => {
  const statuses = [200, 202, 204, 302, 400, 401, 403, 404, 405, 406, 415, 422, 500, 503];
  for (
    const probe of [
      ...statuses.map((status) => () => new Response(null, { status })),
      () => new Response("<html>"),
      () => ({}),
      () => events(""),
      () => rpcError(null, -32600),
      ({ id }) => rpcError(id, -32022, 400),
      () => Promise.reject(new Error("connection reset")),
      never,
    ]
  ) {
    const revision = await use(misfit({ "server/discover": probe }), (c) => c.revision, {
      timeoutMs: probe === never ? 1500 : 9000,
    });
    assert.equal(revision, "2025-06-18");
  }
});

Deno.test("a stateless server gets no handshake, and arguments repeated in headers", async () => {
  const inputSchema = {
    type: "object",
    properties: { region: { type: "string", "x-mcp-header": "Region" } },
  };
  const server = misfit({
    "server/discover": () => DISCOVERY,
    "tools/list": () => ({ tools: [{ name: "t", inputSchema }] }),
    "tools/call": ({ params }) =>
      params.requestState
        ? { state: params.requestState }
        : { resultType: "input_required", requestState: "s" },
  });
  assert.deepEqual(await use(server, (c) => c.callTool("t", { region: "eu" })), { state: "s" });
  assert.deepEqual(server.seen.map((m) => m.method), [
    "server/discover",
    "tools/list",
    "tools/call",
    "tools/call",
  ]);
  assert.equal(server.seen.at(-1).headers.get("mcp-param-region"), "eu");
});

Deno.test("a pinned revision is spoken or refused, never replaced", async () => {
  const server = misfit();
  await use(server, () => {}, { revision: "2025-06-18" });
  assert.equal(server.seen[0].params.protocolVersion, "2025-06-18");
  await assert.rejects(
    use(server, () => {}, { revision: "2024-11-05" }),
    /"2025-06-18", but 2024-11-05 was asked/,
  );
  assert.equal(server.seen.at(-1).method, "DELETE");
  await assert.rejects(
    use(server, () => {}, { revision: "2026-07-28" }),
    /server\/discover with error -32601/,
  );
  const odd = misfit({ initialize: () => ({ ...HELLO, protocolVersion: "1.0" }) });
  await assert.rejects(use(odd, () => {}), /revision "1.0", but this client speaks/);
});

Deno.test("what the SDK's schemas refuse comes back as sent, in both eras and framings", async () => {
  const tools = [
    { description: null, name: "t", annotations: null, outputSchema: { required: ["a"] } },
    null,
  ];
  const result = { z: 1, content: "text", _meta: null, structuredContent: { b: 1 }, resultType: "odd" };
  for (const era of [{}, { "server/discover": () => DISCOVERY }]) {
    for (const frame of [(text) => new Response(text), (text) => events(`: hi\r\n\r\ndata: ${text}`)]) {
      const reply = (result) => ({ id }) =>
        frame(JSON.stringify({ id: String(id), result, error: null, extra: 1 }));
      await use(
        misfit({ ...era, "tools/list": reply({ tools }), "tools/call": reply(result) }),
        async (c) => {
          assert.equal(JSON.stringify(await c.listTools()), JSON.stringify({ items: tools }));
          assert.equal(JSON.stringify(await c.callTool("t")), JSON.stringify(result));
        },
      );
    }
  }
});

Deno.test("pages are followed to the end, an empty cursor and an empty page included", async () => {
  const pages = { undefined: [[1], "a"], a: [[], ""], "": [[2], "b"], b: [[3], null] };
  assert.deepEqual(await list((at) => ({ tools: pages[at][0], nextCursor: pages[at][1] })), {
    items: [1, 2, 3],
  });
  assert.deepEqual(await list(() => ({ tools: [1], nextCursor: "" })), { items: [1] });
});

Deno.test("a list that never ends stops, keeps what came and says why", async () => {
  for (
    const [answer, count, why] of [
      [() => ({ tools: [1], nextCursor: "a" }), 1, /repeated an earlier page/],
      [(at) => ({ tools: [String(at)], nextCursor: at === "a" ? "b" : "a" }), 3, /repeated the cursor "a"/],
      [(at = "0") => ({ tools: [at], nextCursor: String(+at + 1) }), 1000, /page limit/],
      [(at, id) => at ? rpcError(id, -32602) : { tools: [1], nextCursor: "a" }, 1, /refused its own cursor/],
      [() => ({ tools: {} }), 0, /no "tools" array/],
    ]
  ) {
    const { items, incomplete } = await list(answer);
    assert.equal(items.length, count);
    assert.match(incomplete, why);
  }
});

Deno.test("a JSON-RPC error is the server's answer, whatever its status or id", async () => {
  for (
    const answer of [({ id }) => rpcError(id, 7), ({ id }) => rpcError(id, 7, 500), () => rpcError(null, 7)]
  ) {
    await assert.rejects(call(answer), { name: "ServerError", error: { code: 7, message: "no" } });
  }
});

Deno.test("a reply that holds no answer fails without waiting for the timeout", async () => {
  const endless = () => new ReadableStream({ pull: (c) => c.enqueue(new Uint8Array(2 ** 23).fill(97)) });
  const deep = ({ id }) => `{"id":${id},"result":${"[".repeat(5000)}${"]".repeat(5000)}}`;
  for (
    const [answer, message] of [
      [() => new Response(null, { status: 202 }), /HTTP 202 and an empty body/],
      [() => new Response('{"jsonrpc":"2.0","res'), /broken JSON/],
      [() => Response.json({ ok: true }), /not JSON-RPC/],
      [() => Response.json({ jsonrpc: "2.0", id: 99, result: {} }), /no answer to the request/],
      [() => events('data: {"jsonrpc":"2.0","id":99,"result":{}}\n\n'), /no answer to the request/],
      [() => events(": bye\n\n"), /ended its event stream/],
      [() => events('data: {"jsonrpc":\n\n'), /broken JSON/],
      [({ id }) => rpcError(id, -32001, 404), /session is gone/],
      [() => null, /with null, not an object/],
      [() => new Response(endless()), /limit of 64 MiB/],
      [() => events(endless()), /limit of 64 MiB/],
      [(m) => new Response(deep(m)), /limit of 200 levels/],
      [(m) => events(`data: ${deep(m)}\n\n`), /limit of 200 levels/],
    ]
  ) await assert.rejects(call(answer), { name: "ConnectionError", message });
});

Deno.test("a stream that is closed early is resumed", async () => {
  let asked;
  const server = misfit({
    "tools/call": ({ id }) => (asked = id, events("id: e1\nretry: 5\ndata: \n\n")),
    GET: (_, { headers }) =>
      events(`data: {"id":${asked},"result":{"after":"${headers.get("last-event-id")}"}}\n\n`),
  });
  assert.deepEqual(await use(server, (c) => c.callTool("t")), { after: "e1" });
});

Deno.test("a call that times out is cancelled, and a hanging DELETE does not block closing", async () => {
  const server = misfit({ "tools/call": never, DELETE: never });
  await assert.rejects(use(server, (c) => c.callTool("t"), { timeoutMs: 700 }), /tools\/call within 0.7 s/);
  assert.deepEqual(server.seen.slice(-2).map((m) => m.method), ["notifications/cancelled", "DELETE"]);
  await assert.rejects(use(misfit({ "notifications/initialized": never }), () => {}, { timeoutMs: 200 }), {
    kind: "timeout",
  });
});

Deno.test("a failed handshake says what to check, and keeps the URL's secrets", async () => {
  const status = (status, headers, body = null) => () => new Response(body, { status, headers });
  for (
    const [fetch, expected] of [
      [status(401, { "www-authenticate": "Bearer realm=x" }), /401.*Authorization.*Bearer realm=x/],
      [status(403), /403.*origins/],
      [status(404), /404.*http:\/\/127.0.0.1\/api\/mcp/],
      [status(429, { "retry-after": "9" }), /Retry-After: 9/],
      [status(502, {}, "<html><title>Bad Gateway</title>"), /HTML page titled "Bad Gateway".*proxy/],
      [status(200, {}, "<!DOCTYPE html><p>hi"), /HTML page, not MCP/],
      [status(302, { location: "/login" }), /redirects to http:\/\/127.0.0.1\/login/],
      [status(307, { location: "http://127.0.0.1:2/mcp" }), /redirects to http:\/\/127.0.0.1:2/],
      [status(307, { location: "/api" }), /in a loop/],
      [
        (r) => r.method === "GET" ? events("event: endpoint\ndata: /m\n\n") : status(405)(),
        /endpoint event \(\/m\) answered with HTTP 405/,
      ],
      [() => events("event: endpoint\ndata: /m\n\n"), /ended its event stream/],
      [
        () => Promise.reject(new TypeError("fetch failed", { cause: new Error("dns error: no such host") })),
        /DNS/,
      ],
    ]
  ) {
    await assert.rejects(
      connect({ url: "http://u:SECRET@127.0.0.1/api?key=SECRET" }, { fetch }),
      ({ message }) => {
        assert.match(message, expected);
        return !message.includes("SECRET");
      },
    );
  }
});

Deno.test("a redirect on the same origin is followed, with the URL's login as a header", async () => {
  const { fetch, seen } = misfit();
  await using server = listen((r) => r.url.endsWith("/") ? fetch(r) : Response.redirect(`${r.url}/`, 307));
  await (await connect({ url: server.url.replace("//", "//me:p%40ss@") })).close();
  assert.equal(seen.at(-1).method, "DELETE");
  assert.equal(seen.at(-1).headers.get("authorization"), `Basic ${btoa("me:p@ss")}`);
});

Deno.test("TLS to a plain port and a refused connection are told apart", async () => {
  const server = listen(misfit().fetch);
  await assert.rejects(
    connect({ url: server.url.replace("http", "https") }),
    /TLS handshake failed.*http:\/\//,
  );
  await server[Symbol.asyncDispose]();
  await assert.rejects(connect(server), /connection was refused/);
});
