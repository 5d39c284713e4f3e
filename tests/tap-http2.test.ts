import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { converseStream } from "../wires/bedrock/render.ts";
import { head, rawClient, rawUpstream, tapOf } from "./support/tap.ts";

const PATH = "/model/m/converse-stream";

function frame(type, flags, stream, payload = "") {
  return String.fromCharCode(0, 0, payload.length, type, flags, 0, 0, 0, stream) + payload;
}

/** The preface, no settings, and a POST with no body. */
const REQUEST = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0) +
  frame(1, 5, 1, `\x83\x86\x04${String.fromCharCode(PATH.length)}${PATH}\x01\x09localhost`);

Deno.test("an HTTP/2 client gets a stream as it comes, and its leaving reaches the upstream and the row", async () => {
  using upstream = await rawUpstream();
  await using tap = await tapOf({ model: upstream.url });
  using client = rawClient(tap.url, REQUEST);
  const peer = await upstream.next();
  await peer.until(`POST ${PATH} HTTP/1.1`);
  const torn = converseStream({ text: "Hello", calls: [], finish: "stop" }, 1).subarray(0, 300);
  peer.write(head("HTTP/1.1 200 OK", "Content-Type: application/vnd.amazon.eventstream"));
  peer.write(torn);
  await client.until("Hello");
  client.socket.destroy();
  await peer.untilClosed();
  const { cut, response } = await tap.row();
  assert.deepEqual([cut, Buffer.from(response.base64, "base64")], ["client_closed", torn]);
  assert.match(response.body, /"text":"Hello".*\[not a whole message\]/s);
});

Deno.test("an HTTP/2 client that leaves before any answer is not waited for", async () => {
  using upstream = await rawUpstream();
  await using tap = await tapOf({ model: upstream.url });
  using client = rawClient(tap.url, REQUEST);
  await (await upstream.next()).until("POST");
  client.socket.destroy();
  assert.equal((await tap.row()).cut, "client_closed");
});
