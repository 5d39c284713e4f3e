import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { connect as connectTls, createServer as createTlsServer } from "node:tls";
import { createHandler } from "../mod.ts";
import { loginOf, proxyFor } from "../trace/proxy/user-proxy.ts";
import { eventually } from "./support/process.ts";
import { CHAT, httpsUpstream, proxyOf, serverIdentity } from "./support/proxy.ts";

const encode = (text) => new TextEncoder().encode(text);
const PING = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, [Symbol.dispose]: () => server.close() };
}

async function tunnelTo(proxy, port) {
  const url = new URL(proxy.url);
  const headers = { "proxy-authorization": loginOf(url) };
  const asked = request({
    host: url.hostname,
    port: url.port,
    method: "CONNECT",
    path: `localhost:${port}`,
    headers,
    agent: false,
  });
  return (await once(asked.end(), "connect"))[1];
}

Deno.test("a model request over HTTPS is stored, and arrives with its Host and signature unchanged", async () => {
  await using upstream = httpsUpstream((request) => Response.json([request.url, ...request.headers]));
  await using proxy = await proxyOf();
  const path = "/a%2fb/v1/chat/completions?x=%7e";
  const signed = [
    "-H",
    "Host: signed.test:443",
    "-H",
    "Authorization: AWS4-HMAC-SHA256 Signature=0123456789abcdef",
  ];
  const [url, ...headers] = JSON.parse((await proxy.curl(upstream.url + path, "-d", CHAT, ...signed)).text);
  assert.equal(url, `https://signed.test:443${path}`);
  assert.match(new Headers(headers).get("authorization"), /0123456789abcdef$/);
  assert.equal(new Headers(headers).get("proxy-authorization"), null);
  assert.deepEqual(proxy.rows().map(({ event, request }) => [event, request.url]), [[
    "chat.completions",
    upstream.url + path,
  ]]);
});

Deno.test("other traffic passes whole on one connection, and is not stored", async () => {
  await using upstream = httpsUpstream(async (request) => new Response(await request.bytes()));
  await using proxy = await proxyOf();
  const bodies = [
    '{"answers":["yes"]}',
    '{"jsonrpc":"2.0","id":1,"method":"eth_call"}',
    "grant_type=refresh_token",
    "x".repeat(2 ** 22),
  ];
  for (const body of [...bodies, ...Array.from({ length: 60 }, (_, n) => "y".repeat(n * 300))]) {
    assert.equal(
      await (await proxy.fetch(`${upstream.url}/responses`, { method: "POST", body })).text(),
      body,
    );
  }
  assert.deepEqual(proxy.rows(), []);
});

Deno.test("the steps of a login are stored without their secrets", async () => {
  await using upstream = httpsUpstream(({ url }) =>
    url.endsWith("/mcp") ? new Response(null, { status: 401 }) : Response.json(
      url.includes("well-known")
        ? { token_endpoint: `${upstream.url}/grant` }
        : { access_token: "secret-access-value" },
    )
  );
  await using proxy = await proxyOf();
  await proxy.curl(`${upstream.url}/mcp`, "-d", PING);
  await proxy.curl(`${upstream.url}/.well-known/oauth-authorization-server`);
  await proxy.curl(
    `${upstream.url}/grant`,
    "-d",
    "grant_type=authorization_code&code=secret-code-value&code_verifier=secret-verifier&refresh_token=secret-refresh&client_secret=secret-client",
  );
  await proxy.curl(`${upstream.url}/other`);
  assert.deepEqual(proxy.rows().map(({ request }) => new URL(request.url).pathname), [
    "/mcp",
    "/.well-known/oauth-authorization-server",
    "/grant",
  ]);
  assert.doesNotMatch(JSON.stringify(proxy.rows()), /secret-\w+/);
});

Deno.test("a stream is not buffered, and the old SSE transport's reply joins its request", async () => {
  let stream;
  await using upstream = httpsUpstream(async (request) => {
    if (request.method === "POST") {
      await request.text();
      stream.enqueue(encode('data: {"jsonrpc":"2.0","id":1,"result":{}}\n\n'));
      return new Response(null, { status: 202 });
    }
    const body = new ReadableStream({
      start: (controller) =>
        void (stream = controller).enqueue(encode(`event: endpoint\ndata: ${upstream.url}/post?s=1\n\n`)),
    });
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  });
  await using proxy = await proxyOf();
  const reader = (await proxy.fetch(`${upstream.url}/events`)).body.getReader();
  await reader.read();
  await proxy.curl(`${upstream.url}/post?s=1`, "-d", PING);
  const row = await eventually(() => proxy.rows().find(({ event }) => event === "ping"));
  assert.equal(row.outcome, "success");
  stream.close();
  await reader.cancel();
});

Deno.test("WebSockets are carried, and only a model's is stored", async () => {
  await using upstream = httpsUpstream((request) => {
    const { socket, response } = Deno.upgradeWebSocket(request);
    socket.onmessage = () => socket.send('{"type":"response.done","response":{}}');
    return response;
  });
  await using proxy = await proxyOf();
  for (const path of ["/news", "/v1/realtime?model=m"]) {
    const socket = new WebSocket(upstream.url.replace("https", "wss") + path, { client: proxy.client });
    await once(socket, "open");
    socket.send('{"type":"response.create"}');
    assert.match((await once(socket, "message"))[0].data, /response.done/);
    socket.close();
    await once(socket, "close");
  }
  assert.deepEqual([...new Set(proxy.rows().map(({ request }) => request.url))], [
    `${upstream.url}/v1/realtime?model=m`,
  ]);
});

Deno.test("tunnels that are not HTTP/1 pass: a server that speaks first, with TLS or without, and HTTP/2 alone", async () => {
  const greet = (socket) => socket.on("error", () => {}).end("220 hello");
  using plain = await listening(createTcpServer(greet));
  using secure = await listening(createTlsServer({ ...serverIdentity(), ALPNProtocols: ["h2"] }, greet));
  await using proxy = await proxyOf();
  const overTls = async (options) =>
    connectTls({ socket: await tunnelTo(proxy, secure.port), servername: "localhost", ...options });
  for (
    const open of [
      () => tunnelTo(proxy, plain.port),
      () => overTls({ ca: proxy.certificate }),
      () => overTls({ ca: serverIdentity().cert, ALPNProtocols: ["h2"] }),
    ]
  ) {
    assert.equal((await Array.fromAsync(await open())).join(""), "220 hello");
  }
  assert.match([...proxy.notes].join(), /passed unread, since it offered only h2/);
});

Deno.test("a request that names its whole URL inside a tunnel is read too", async () => {
  await using upstream = httpsUpstream(() => Response.json({}));
  await using proxy = await proxyOf();
  const url = `${upstream.url}/v1/chat/completions`;
  await proxy.curl(url, "--request-target", url, "-d", CHAT);
  assert.deepEqual(proxy.rows().map(({ request }) => request.url), [url]);
});

Deno.test("the proxy serves nobody who lacks its login", async () => {
  let reached = 0;
  await using upstream = httpsUpstream(() => new Response(String(++reached)));
  await using proxy = await proxyOf();
  const stranger = ["-x", proxy.url.replace(/:\w+@/, ":wrong@"), "-w", "%{http_code} %{http_connect}"];
  assert.equal((await proxy.curl(...stranger, upstream.url)).text, "000 407");
  assert.equal((await proxy.curl(...stranger, `http://localhost:${upstream.port}`)).text, "407 000");
  assert.equal(reached, 0);
});

Deno.test("an upstream whose certificate is not trusted gets no request", async () => {
  let reached = 0;
  await using upstream = httpsUpstream(() => new Response(String(++reached)));
  await using other = await proxyOf();
  await using proxy = await proxyOf({ roots: [other.certificate] });
  assert.match((await proxy.curl(`${upstream.url}/v1/chat/completions`, "-d", CHAT)).text, /certificate/);
  assert.notEqual((await proxy.curl(upstream.url)).code, 0);
  assert.equal(reached, 0);
  assert.deepEqual(proxy.rows().map(({ cut }) => cut), ["unreachable"]);
});

Deno.test("a client that refuses the run's certificate gets through on its next try", async () => {
  await using upstream = httpsUpstream(() => new Response("fine"));
  await using proxy = await proxyOf();
  const pinned = ["--cacert", proxy.dir.write("own.pem", serverIdentity().cert), upstream.url];
  assert.equal((await proxy.curl(...pinned)).code, 60);
  await eventually(() => proxy.notes.size);
  assert.equal((await proxy.curl(...pinned)).text, "fine");
});

Deno.test("requests go through the user's own proxy, with its login", async () => {
  await using upstream = httpsUpstream(() => new Response("secure"));
  const seen = [];
  const note = ({ url, headers }) => seen.push(`${url} ${atob(headers["proxy-authorization"].slice(6))}`);
  using own = await listening(
    createServer((request, response) => note(request) && response.end("plain")).on(
      "connect",
      (request, socket) => {
        note(request);
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        socket.on("error", () => {}).pipe(connect(upstream.port, "127.0.0.1")).on("error", () => {}).pipe(
          socket,
        );
      },
    ),
  );
  const url = new URL(`http://me:p%40ss@127.0.0.1:${own.port}`);
  await using proxy = await proxyOf({ proxies: { http: url, https: url, exceptions: ["localhost"] } });
  const { text } = await proxy.curl("https://api.model.test/", "http://api.model.test/a", upstream.url);
  assert.equal(text, "secureplainsecure");
  assert.deepEqual(seen, ["api.model.test:443 me:p@ss", "http://api.model.test/a me:p@ss"]);
});

Deno.test("NO_PROXY takes domains, ports, addresses and ranges, and a distant proxy gets no loopback URL", () => {
  const https = new URL("http://proxy.test:3128");
  const isDirect = (host, ...exceptions) => !proxyFor(new URL(`https://${host}`), { https, exceptions });
  for (const entry of ["*", "a.test", ".a.test", "*.A.test", "x.a.test:443"]) {
    assert(isDirect("x.a.test", entry), entry);
  }
  for (const entry of ["xa.test", "st", "a.test:80", "10.0.0.0/8"]) {
    assert(!isDirect("x.a.test", entry), entry);
  }
  assert(isDirect("10.1.2.3", "10.0.0.0/99", "10.0.0.0/8") && !isDirect("11.1.2.3", "10.0.0.0/8"));
  assert(isDirect("[fd00::1]", "fd00::/8") && isDirect("[fd00::1]:8", "[fd00::1]:8"));
  assert(isDirect("localhost") && isDirect("127.0.0.2") && isDirect("[::1]"));
});

Deno.test("the mock model answers in place of a model on another machine", async () => {
  await using lab = await createHandler();
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => lab(request),
  );
  const mockModel = `http://127.0.0.1:${server.addr.port}`;
  // Should a request not be diverted, it ends at this server and not on the network.
  await using proxy = await proxyOf({ mockModel, own: [mockModel], proxies: { https: new URL(mockModel) } });
  for (
    const path of ["/openai/v1/chat/completions", "/openai/deployments/m/chat/completions?api-version=1"]
  ) {
    const { text } = await proxy.curl(`https://api.model.test${path}`, "-d", CHAT);
    assert.equal(JSON.parse(text).object, "chat.completion");
  }
  assert.deepEqual(proxy.rows(), []);
});
