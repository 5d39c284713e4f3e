import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";
import { eventually } from "./support/process.ts";
import { head, rawClient, rawUpstream, tapOf, withoutHopByHop } from "./support/tap.ts";
import { rpc } from "./support/wire.ts";

const KEY = "planted-4f9a77c1";
const UPGRADE = ["Host: localhost", "Connection: Upgrade", "Upgrade: websocket"];

async function connected(path, { perMessageDeflate = false } = {}) {
  const upstream = new WebSocketServer({ host: "127.0.0.1", port: 0, perMessageDeflate });
  await once(upstream, "listening");
  const origin = `http://127.0.0.1:${upstream.address().port}`;
  const tap = await tapOf({ model: `${origin}/v1`, mcp: `${origin}/mcp` });
  const client = new WebSocket(tap.url.replace("http", "ws") + path, ["realtime", `key.${KEY}`], {
    headers: { Authorization: `Bearer ${KEY}` },
  });
  const [[server, request]] = await Promise.all([once(upstream, "connection"), once(client, "open")]);
  return {
    tap,
    client,
    server,
    request,
    async [Symbol.asyncDispose]() {
      await tap.close();
      upstream.close();
    },
  };
}

async function passed(from, to, message) {
  from.send(typeof message === "string" || Buffer.isBuffer(message) ? message : JSON.stringify(message));
  return (await once(to, "message"))[0];
}

for (const perMessageDeflate of [false, true]) {
  Deno.test(`a ${perMessageDeflate ? "compressed" : "plain"} socket passes, with a row for each response`, async () => {
    await using t = await connected("/v1/realtime?model=m", { perMessageDeflate });
    const { tap, client, server, request } = t;
    assert.deepEqual(
      [request.url, request.headers.authorization, client.protocol, client.extensions !== ""],
      ["/v1/realtime?model=m", `Bearer ${KEY}`, "realtime", perMessageDeflate],
    );
    const sound = "UklG".repeat(50_000);
    const binary = Buffer.from([0, 255, 254]);
    for (const round of [1, 2]) {
      const appended = await passed(client, server, { type: "input_audio_buffer.append", audio: sound });
      assert.equal(JSON.parse(appended).audio, sound);
      assert.deepEqual(await passed(client, server, binary), binary);
      await passed(server, client, { type: "response.output_audio.delta", delta: sound });
      await passed(server, client, { type: "response.done" });
      assert.equal(tap.rows.filter(({ frames }) => frames.length > 0).length, round);
    }
    assert.deepEqual(tap.rows.at(-1).frames.map(({ from, text }) => [from, text]), [
      ["client", '{"type":"input_audio_buffer.append","audio":"[200000 characters of audio]"}'],
      ["client", undefined],
      ["server", '{"type":"response.output_audio.delta","delta":"[200000 characters of audio]"}'],
      ["server", '{"type":"response.done"}'],
    ]);
    server.close(4321, "quota");
    const [code, reason] = await once(client, "close");
    assert.deepEqual([code, String(reason)], [4321, "quota"]);
    assert.equal(tap.rows.at(-1).error, "The server closed the socket with code 4321. quota");
    assert.deepEqual([...new Set(tap.rows.map(({ debug }) => debug.session_id.slice(0, 3)))], ["ws_"]);
    assert.equal(new Set(tap.rows.map(({ debug }) => debug.session_id)).size, 1);
    assert.ok(!JSON.stringify(tap.rows).includes(KEY));
  });
}

Deno.test("a socket with no end of response is recorded when it is full, and when it is idle", async () => {
  await using t = await connected("/v1/realtime");
  await passed(t.client, t.server, "x".repeat(2 ** 20 + 1));
  assert.equal(t.tap.rows.at(-1).frames[0].text.length, 2 ** 20 + 1);
  await passed(t.client, t.server, "last");
  await t.tap.row(({ frames }) => frames[0]?.text === "last");
});

Deno.test("a message too large to record still passes, and so do those after it", async () => {
  await using t = await connected("/v1/realtime");
  assert.equal((await passed(t.server, t.client, Buffer.alloc(17 * 2 ** 20))).length, 17 * 2 ** 20);
  assert.equal(String(await passed(t.server, t.client, "next")), "next");
  assert.match(t.tap.rows.at(-1).error, /not recorded/);
});

Deno.test("a dropped socket is dropped on the other side too", async () => {
  for (const [side, other] of [["client", "server"], ["server", "client"]]) {
    await using t = await connected("/v1/realtime");
    t[side].terminate();
    assert.equal((await once(t[other], "close"))[0], 1006);
    await t.tap.row(({ cut }) => cut === `${side}_closed`);
  }
});

Deno.test("MCP on a socket is paired into rows", async () => {
  await using t = await connected("/mcp");
  await passed(t.client, t.server, rpc("tools/call", { name: "t" }, 1));
  await passed(t.client, t.server, rpc("tools/list", {}, 2));
  await passed(
    t.server,
    t.client,
    JSON.stringify({ id: 1, result: { structuredContent: { a: 1 } } }, null, 2),
  );
  assert.deepEqual(t.tap.rows.at(-1).result, { a: 1 });
  t.client.close(1000);
  assert.equal((await t.tap.row(({ event }) => event === "tools/list")).cut, "client_closed");
});

Deno.test("a refused upgrade passes as it is", async () => {
  const answer = head("HTTP/1.1 401 No", "WWW-Authenticate: Bearer", "Content-Length: 7") + "bad key";
  using upstream = await rawUpstream(() => answer);
  await using tap = await tapOf({ model: upstream.url });
  using client = rawClient(tap.url, head("GET /v1/realtime HTTP/1.1", ...UPGRADE));
  await client.untilClosed();
  assert.equal(withoutHopByHop(client.text), answer);
  assert.equal(tap.rows[0].response.body, "bad key");
});

Deno.test("a frame that comes with the handshake is not lost, and leaving during one is passed on", async () => {
  using upstream = await rawUpstream();
  await using tap = await tapOf({ model: upstream.url });
  const answer = head("HTTP/1.1 101 Switching", ...UPGRADE.slice(1)) + "\x81\x02hi";
  using client = rawClient(tap.url, head("GET /v1/realtime HTTP/1.1", ...UPGRADE));
  (await upstream.next()).write(answer);
  assert.equal(await client.until("\x02hi"), answer);
  using leaving = rawClient(tap.url, head("GET /v1/left HTTP/1.1", ...UPGRADE));
  const server = await upstream.next();
  leaving.socket.destroy();
  await server.untilClosed();
  await eventually(() =>
    tap.rows.some(({ cut, request }) => cut === "client_closed" && request.url.endsWith("left"))
  );
});
