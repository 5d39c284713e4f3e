import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import * as zlib from "node:zlib";
import { sleep } from "../base/sleep.ts";
import { eventually } from "./support/process.ts";
import {
  chunk,
  head,
  rawClient,
  rawGet,
  rawPost,
  rawUpstream,
  SSE_HEAD,
  tapOf,
  withoutHopByHop,
} from "./support/tap.ts";
import { rpc } from "./support/wire.ts";

const CALL = JSON.stringify(rpc("tools/call", { name: "t" }, 7));
const REPLY = JSON.stringify({
  jsonrpc: "2.0",
  id: 7,
  result: { content: [{ type: "text", text: "横浜" }] },
});
const latin1 = (bytes) => Buffer.from(bytes).toString("latin1");
const EVERY_BYTE = latin1(Array.from({ length: 256 }, (_, i) => i));

/** A tap before a raw server, with one request on its way. */
async function opened(request, options) {
  const stack = new AsyncDisposableStack();
  const upstream = stack.use(await rawUpstream());
  const tap = stack.use(await tapOf({ mcp: `${upstream.url}/mcp`, model: upstream.url, ...options }));
  const client = stack.use(rawClient(tap.url, request));
  return {
    upstream,
    tap,
    client,
    server: await upstream.next(),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

Deno.test("only Host, the token and hop-by-hop headers differ, in either direction", async () => {
  const target = `/v1/a/../b%2f?x={'"}&x=%zz&&`;
  const headers = ["x-b: 1", "Cookie: a=1", "X-Odd: \xe9", "X-B: 2", "Cookie: b=2"];
  const dropped = ["X-Lab-Token: own", "Connection: X-Hop, Upgrade", "X-Hop: 1", "Upgrade: h2c"];
  await using t = await opened(rawPost(target, EVERY_BYTE, ...headers, ...dropped));
  assert.equal(
    withoutHopByHop(await t.server.until(EVERY_BYTE)),
    rawPost(target, EVERY_BYTE, ...headers).replace("localhost", t.upstream.host),
  );
  const answer =
    head("HTTP/1.1 299 Odd", "Set-Cookie: a=1", "x-a: \xe9", "Set-Cookie: b=2", "Content-Length: 256") +
    EVERY_BYTE;
  t.server.write(answer);
  assert.equal(withoutHopByHop(await t.client.until(EVERY_BYTE)), answer);
});

Deno.test("a POST that announces no body gains no length", async () => {
  await using t = await opened(head("POST /mcp HTTP/1.1", "Host: localhost"));
  assert.equal(
    withoutHopByHop(await t.server.until("\r\n\r\n")),
    head("POST /mcp HTTP/1.1", `Host: ${t.upstream.host}`),
  );
});

Deno.test("HEAD, 204 and 304 pass with their headers, and are on record first", async () => {
  for (
    const [method, status] of [["HEAD", "200 OK"], ["GET", "204 No Content"], ["GET", "304 Not Modified"]]
  ) {
    const answer = head(
      `HTTP/1.1 ${status}`,
      "ETag: x",
      ...status.startsWith("204") ? [] : ["Content-Length: 12"],
    );
    await using t = await opened(head(`${method} /mcp HTTP/1.1`, "Host: localhost"), { slow: true });
    await t.server.until("\r\n\r\n");
    t.server.write(answer);
    await once(t.client.socket, "data");
    assert.equal(t.tap.rows[0].response.status, parseInt(status));
    assert.equal(withoutHopByHop(t.client.text), answer);
  }
});

Deno.test("compressed bodies stay compressed on the wire, and are read for the row", async () => {
  const codings = [
    ["gzip", zlib.gzipSync],
    ["deflate", zlib.deflateSync],
    ["deflate", zlib.deflateRawSync],
    ["br", zlib.brotliCompressSync],
    ["zstd", zlib.zstdCompressSync],
    ["gzip, br", (text) => zlib.brotliCompressSync(zlib.gzipSync(text))],
  ];
  for (const [coding, compress] of codings) {
    const [call, reply] = [CALL, REPLY + " ".repeat(300_000)].map((text) => latin1(compress(text)));
    await using t = await opened(rawPost("/mcp", call, `Content-Encoding: ${coding}`));
    await t.server.until(call);
    t.server.write(
      head("HTTP/1.1 200 OK", `Content-Encoding: ${coding}`, `Content-Length: ${reply.length}`) + reply,
    );
    await t.client.until(reply);
    const [row] = t.tap.rows;
    assert.deepEqual(
      [row.tool, row.result, row.response.body.length],
      ["t", "横浜", REPLY.length + 300_000],
      coding,
    );
  }
});

Deno.test("a body that is not what its encoding says still passes", async () => {
  await using t = await opened(rawPost("/mcp", CALL));
  t.server.write(head("HTTP/1.1 200 OK", "Content-Encoding: gzip", "Content-Length: 11") + "not gzipped");
  await t.client.until("not gzipped");
  assert.match(t.tap.rows[0].error, /gzip body cannot be decoded/);
});

Deno.test("headers, chunks and trailers pass as they arrive, both ways", async () => {
  const start = head("POST /v1/x HTTP/1.1", "Host: localhost", "Transfer-Encoding: chunked");
  await using t = await opened(start + chunk("one"));
  await t.server.until(chunk("one"));
  t.client.write(chunk("two") + chunk(""));
  await t.server.until(chunk("two") + chunk(""));
  t.server.write(SSE_HEAD);
  await t.client.until("\r\n\r\n");
  for (const part of ["data: \xe6\xa8", "\xaa\n\n"]) {
    t.server.write(chunk(part));
    await t.client.until(chunk(part));
  }
  t.server.write("0\r\nX-Sum: 1\r\n\r\n");
  assert.match(await t.client.until("\r\n0\r\n"), /\r\n0\r\nx-sum: 1\r\n\r\n$/i);
  assert.deepEqual([t.tap.rows[0].request.body, t.tap.rows[0].response.body], ["onetwo", "data: 横\n\n"]);
});

Deno.test("the upstream decides on 100-continue", async () => {
  await using t = await opened(
    head("POST /mcp HTTP/1.1", "Host: localhost", "Expect: 100-continue", "Content-Length: 2"),
  );
  await t.server.until("Expect: 100-continue");
  assert.equal(t.client.text, "");
  t.server.write(head("HTTP/1.1 100 Continue"));
  await t.client.until("100 Continue");
  t.client.write("{}");
  await t.server.until("{}");
  t.server.write(head("HTTP/1.1 202 Accepted", "Content-Length: 0"));
  await t.client.until("202 Accepted");
});

Deno.test("a client that does not read holds the upstream back, and loses nothing", async () => {
  const [size, block] = [96 * 2 ** 20, Buffer.alloc(2 ** 20)];
  await using t = await opened(head("GET /v1/file HTTP/1.1", "Host: localhost"));
  t.client.socket.removeAllListeners("data").pause();
  const start = head("HTTP/1.1 200 OK", "Content-Type: audio/wav", `Content-Length: ${size}`);
  t.server.write(start);
  let [sent, received] = [0, 0];
  (async () => {
    for (; sent < size; sent += block.length) await new Promise((done) => t.server.socket.write(block, done));
  })();
  for (let before = -1; sent !== before; await sleep(200)) before = sent;
  assert.ok(sent < size / 2, `${sent} bytes were taken`);
  t.client.socket.on("data", (bytes) => received += bytes.length).resume();
  await eventually(() => received >= size + start.length);
  assert.equal(t.tap.rows[0].response.omitted, size);
});

Deno.test("an upstream's abort reaches the client as one, after the bytes before it", async () => {
  for (
    const start of ["", SSE_HEAD + chunk("data: 1\n\n"), head("HTTP/1.1 200 OK", "Content-Length: 99") + "{"]
  ) {
    await using t = await opened(rawPost("/mcp", CALL));
    await t.server.until(CALL);
    t.server.socket.end(start);
    await t.client.untilClosed();
    assert.equal(withoutHopByHop(t.client.text), start);
    assert.deepEqual([t.tap.rows[0].cut, t.tap.rows[0].outcome, t.tap.rows[0].tool], [
      "server_closed",
      "error",
      "t",
    ]);
  }
});

Deno.test("a client's abort reaches the upstream: in the request, the wait or the response", async () => {
  const unfinished = head("POST /mcp HTTP/1.1", "Host: localhost", "Transfer-Encoding: chunked") +
    chunk(CALL);
  for (
    const [request, answer] of [[unfinished], [rawPost("/mcp", CALL)], [rawPost("/mcp", CALL), SSE_HEAD]]
  ) {
    await using t = await opened(request);
    const received = await t.server.until(CALL);
    if (answer) t.server.write(answer), await t.client.until("200 OK");
    t.client.socket.destroy();
    await t.server.untilClosed();
    assert.equal(t.server.text, received);
    assert.equal((await t.tap.row()).cut, "client_closed");
  }
});

Deno.test("an answer is on record before the client has its end, even on a stream that stays open", async () => {
  const reply = latin1(REPLY);
  const done = 'data: {"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n';
  for (
    const [request, answer, end] of [
      [rawPost("/mcp", CALL), head("HTTP/1.1 200 OK", `Content-Length: ${reply.length}`) + reply, reply],
      [
        rawPost("/mcp", CALL),
        head("HTTP/1.1 200 OK", "Transfer-Encoding: chunked") + chunk(reply) + chunk(""),
        "\n0\r\n",
      ],
      [rawPost("/mcp", CALL), SSE_HEAD + chunk(`data: ${reply}\r\n\r\n`), reply],
      [head("GET /mcp HTTP/1.1", "Host: localhost"), SSE_HEAD + chunk(`data: ${reply}\n\n`), reply],
      [rawPost("/v1/chat/completions", '{"messages":[]}'), SSE_HEAD + chunk(done), "[DONE]"],
    ]
  ) {
    await using t = await opened(request, { slow: true });
    t.server.write(answer);
    while (!t.client.text.includes(end)) await once(t.client.socket, "data");
    assert.deepEqual(t.tap.rows.map(({ outcome }) => outcome), ["success"], answer);
  }
});

Deno.test("a listening stream is recorded in stretches of whole events, and keep-alives make none", async () => {
  await using t = await opened(head("GET /mcp HTTP/1.1", "Host: localhost"));
  t.server.write(SSE_HEAD + chunk('data: {"method":"a"}\n\ndata: {"me'));
  await t.tap.row();
  t.server.write(chunk('thod":"b"}\n\n'));
  await eventually(() => t.tap.rows[1]);
  t.server.write(chunk(": ping\n\n"));
  await sleep(400);
  assert.deepEqual(t.tap.rows.map(({ event, response }) => [event, response.body]), [
    ["stream", 'data: {"method":"a"}\n\n'],
    ["stream", 'data: {"method":"b"}\n\n'],
  ]);
});

Deno.test("an unreachable upstream is a 502 that names the cause, and a row", async () => {
  const gone = await rawUpstream();
  using junk = await rawUpstream(() => "SSH-2.0\r\n");
  await using tap = await tapOf({ mcp: `${gone.url}/mcp?k=planted`, model: junk.url });
  gone[Symbol.dispose]();
  const response = await fetch(`${tap.url}/mcp`, { method: "POST", body: CALL });
  const { id, error } = await response.json();
  assert.deepEqual([response.status, id], [502, 7]);
  assert.equal(
    error.message,
    `The tap cannot reach ${gone.url}/mcp: the connection was refused. Is it running?`,
  );
  assert.deepEqual([tap.rows[0].cut, tap.rows[0].tool, tap.rows[0].error], [
    "unreachable",
    "t",
    error.message,
  ]);
  assert.doesNotMatch(JSON.stringify(tap.rows), /planted/);
  assert.match(await rawGet(tap.url, "/v1/models"), /^HTTP\/1.1 502[^]*not valid HTTP/);
});

Deno.test("a request past its wire's limit gets 413, whether or not it states its length", async () => {
  using upstream = await rawUpstream();
  await using tap = await tapOf({
    mcp: upstream.url,
    model: upstream.url,
    maxRequestMb: 0.001,
    maxModelRequestMb: 0.01,
  });
  using stated = rawClient(tap.url, head("POST /v1/x HTTP/1.1", "Host: localhost", "Content-Length: 99999"));
  assert.match(await stated.until("}"), /^HTTP\/1.1 413[^]*--max-model-request-mb/);
  assert.equal(upstream.peers.length, 0);
  const start = head("POST /mcp HTTP/1.1", "Host: localhost", "Transfer-Encoding: chunked");
  using streamed = rawClient(tap.url, start + chunk("x".repeat(2000)));
  assert.match(await streamed.until("}"), /^HTTP\/1.1 413[^]*--max-request-mb/);
  assert.deepEqual(tap.rows.map(({ response }) => response.status), [413, 413]);
});

Deno.test("stopping lets a running call finish, and then breaks off streams", async () => {
  await using t = await opened(rawPost("/mcp", CALL));
  using listener = rawClient(t.tap.url, head("GET /mcp HTTP/1.1", "Host: localhost"));
  (await t.upstream.next()).write(SSE_HEAD);
  await listener.until("200 OK");
  const closing = t.tap.close();
  t.server.write(head("HTTP/1.1 200 OK", `Content-Length: ${latin1(REPLY).length}`) + latin1(REPLY));
  await closing;
  await t.client.until(latin1(REPLY));
  await listener.untilClosed();
  assert.deepEqual(t.tap.rows.map(({ event, cut }) => [event, cut]), [
    ["tools/call", undefined],
    ["stream", "server_closed"],
  ]);
});

Deno.test("a long model request is on record whole, and as far as it came where the client leaves", async () => {
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "横浜 ".repeat(40_000) }] });
  const request = rawPost("/v1/chat/completions", latin1(body));
  await using whole = await opened(request);
  await whole.server.until(latin1(body));
  whole.server.write(head("HTTP/1.1 204 No Content"));
  assert.equal((await whole.tap.row()).request.body, body);

  await using cut = await opened(request.slice(0, -4));
  await cut.server.until(latin1(body).slice(0, -4));
  cut.client.socket.destroy();
  assert.equal((await cut.tap.row()).request.body, body.slice(0, -4));
});

Deno.test("a 64-bit integer keeps its digits in the row of a streamed reply", async () => {
  using folder = new DisposableStack();
  const log = folder.adopt(Deno.makeTempFileSync({ suffix: ".jsonl" }), Deno.removeSync);
  const id = '{"id":9007199254740993}';
  await using t = await opened(rawPost("/mcp", CALL.replace('"t"', `"t","arguments":${id}`)), { log });
  t.server.write(SSE_HEAD + chunk(`data: {"jsonrpc":"2.0","id":7,"result":{"structuredContent":${id}}}\n\n`));
  await t.tap.row();
  const text = Deno.readTextFileSync(log);
  assert.ok(text.includes(`"arguments":${id}`) && text.includes(`"result":${id}`), text);
});
