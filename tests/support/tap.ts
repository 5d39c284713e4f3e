// A tap in this process, and the raw sockets that show what it really sends.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { checkSettings } from "../../app/settings.ts";
import { startTap, TAP_SETTINGS } from "../../app/tap.ts";
import { parseUpstreams } from "../../trace/tap/upstreams.ts";
import { eventually } from "./process.ts";

/** `rows` holds the rows that end an exchange. `slow` delays each, as a database would. */
export async function tapOf({ mcp = [], model, slow = false, ...options }) {
  const rows = [];
  const settings = checkSettings(TAP_SETTINGS, { port: 0, quiet: true, ...options });
  const tap = await startTap(parseUpstreams([mcp].flat(), model), settings, [async (_, row) => {
    if (slow) await new Promise((resolve) => setTimeout(resolve, 40));
    if (row.event !== "pending") rows.push(row);
  }]);
  return { ...tap, rows, row: (check = () => true) => eventually(() => rows.find(check)) };
}

/** Collects what a socket receives, as Latin-1 so that each byte is one character. */
function peerOn(socket) {
  const peer = {
    socket,
    text: "",
    closed: false,
    write: (text) => socket.write(typeof text === "string" ? Buffer.from(text, "latin1") : text),
    until: (part) => eventually(() => peer.text.includes(part) && peer.text),
    untilClosed: () => eventually(() => peer.closed),
    [Symbol.dispose]: () => void socket.destroy(),
  };
  socket.on("data", (bytes) => peer.text += bytes.toString("latin1"));
  socket.on("close", () => peer.closed = true).on("error", () => {});
  return peer;
}

/** A TCP server. With `answer` it replies to each request head, and closes. */
export async function rawUpstream(answer) {
  const peers = [];
  const server = createServer((socket) => {
    const peer = peerOn(socket);
    peers.push(peer);
    if (!answer) return;
    socket.on("data", () => {
      if (!peer.text.includes("\r\n\r\n") || socket.writableEnded) return;
      peer.write(answer(peer.text.split(" ")[1]));
      socket.end();
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const host = `127.0.0.1:${server.address().port}`;
  let taken = 0;
  return {
    host,
    url: `http://${host}`,
    peers,
    next: () => eventually(() => peers[taken] && peers[taken++]),
    [Symbol.dispose]() {
      server.close();
      for (const { socket } of peers) socket.destroy();
    },
  };
}

export function rawClient(url, text) {
  const peer = peerOn(connect(Number(new URL(url).port), "127.0.0.1"));
  peer.write(text);
  return peer;
}

/** The whole raw response to a request without a body. */
export async function rawGet(url, target, { method = "GET", host = new URL(url).host, headers = [] } = {}) {
  using client = rawClient(
    url,
    head(`${method} ${target} HTTP/1.1`, `Host: ${host}`, ...headers, "Connection: close"),
  );
  await client.untilClosed();
  return client.text;
}

export function head(...lines) {
  return `${lines.join("\r\n")}\r\n\r\n`;
}

export function chunk(text) {
  return `${text.length.toString(16)}\r\n${text}\r\n`;
}

export const SSE_HEAD = head(
  "HTTP/1.1 200 OK",
  "Content-Type: text/event-stream",
  "Transfer-Encoding: chunked",
);

export function rawPost(target, body, ...headers) {
  return head(`POST ${target} HTTP/1.1`, "Host: localhost", ...headers, `Content-Length: ${body.length}`) +
    body;
}

export function withoutHopByHop(text) {
  return text.replace(/^(Connection|Keep-Alive): .*\r\n/gim, "");
}
