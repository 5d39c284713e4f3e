import { Buffer } from "node:buffer";

export interface Workload {
  port: number;
  headers: Record<string, string>;
  /** The request's JSON, which holds the string `ID` where a unique id goes. */
  body: string;
}

const HEADERS = { "content-type": "application/json", "accept": "application/json, text/event-stream" };
const CALL = { name: "find_municipalities", arguments: { query: "Yokohama" } };
const STATELESS_META = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
/** Ids keep their width, so that one request buffer can be patched in place. */
const FIRST_ID = 1_000_000_000;
let nextId = FIRST_ID;

/** Does the handshake, where the era has one, and returns the call to repeat. */
export async function prepare(port: number, stateless = false): Promise<Workload> {
  const message = (params: unknown): string =>
    JSON.stringify({ jsonrpc: "2.0", id: "ID", method: "tools/call", params });
  if (stateless) {
    const headers = {
      ...HEADERS,
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": CALL.name,
    };
    return { port, headers, body: message({ ...CALL, _meta: STATELESS_META }) };
  }
  const params = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  };
  const opened = await post(
    port,
    HEADERS,
    JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params }),
  );
  const headers = {
    ...HEADERS,
    "mcp-session-id": opened.headers.get("mcp-session-id") ?? "none",
    "mcp-protocol-version": /"protocolVersion":"([\d-]+)"/.exec(opened.text)?.[1] ?? params.protocolVersion,
  };
  await post(port, headers, JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" }));
  return { port, headers, body: message(CALL) };
}

export async function callOnce({ port, headers, body }: Workload): Promise<void> {
  const id = String(nextId++);
  checkReply(`HTTP/1.1 200 ${(await post(port, headers, body.replace('"ID"', id))).text}`, id);
}

/**
 * Keeps one call in flight on each connection, until the time or the count is reached, and returns each call's
 * latency in ms. It speaks HTTP on raw sockets, because `fetch` is slower than the servers that it would measure.
 */
export async function load(
  work: Workload,
  connections: number,
  until: { ms?: number; calls?: number },
): Promise<number[]> {
  const body = work.body.replace('"ID"', String(FIRST_ID));
  const headers = Object.entries({
    host: `127.0.0.1:${work.port}`,
    ...work.headers,
    "content-length": body.length,
  });
  const text = `POST /mcp HTTP/1.1\r\n${
    headers.map(([name, value]) => `${name}: ${value}\r\n`).join("")
  }\r\n${body}`;
  const idAt = text.lastIndexOf(String(FIRST_ID));
  const deadline = performance.now() + (until.ms ?? Infinity);
  const latencies: number[] = [];
  await Promise.all(Array.from({ length: connections }, async () => {
    using connection = await Deno.connect({ hostname: "127.0.0.1", port: work.port });
    connection.setNoDelay(true);
    const [request, buffer] = [Buffer.from(text), Buffer.alloc(16_384)];
    for (let sent = performance.now(); sent < deadline && latencies.length < (until.calls ?? Infinity);) {
      const id = String(nextId++);
      request.write(id, idAt, "latin1");
      await connection.write(request);
      let reply = "";
      do {
        const size = await connection.read(buffer);
        if (size === null) throw new Error(`The server hung up after: ${reply}`);
        reply += buffer.toString("latin1", 0, size);
      } while (!isWhole(reply));
      checkReply(reply, id);
      const now = performance.now();
      latencies.push(now - sent);
      sent = now;
    }
  }));
  return latencies;
}

function isWhole(reply: string): boolean {
  const length = /content-length: (\d+)\r/i.exec(reply);
  const headEnd = reply.indexOf("\r\n\r\n");
  return length
    ? headEnd !== -1 && reply.length >= headEnd + 4 + Number(length[1])
    : reply.endsWith("0\r\n\r\n") && headEnd < reply.length - 4;
}

function checkReply(reply: string, id: string): void {
  if (reply.startsWith("HTTP/1.1 200") && reply.includes(id) && reply.includes("Kanagawa")) return;
  throw new Error(`A wrong reply to request ${id}: ${reply}`);
}

async function post(
  port: number,
  headers: HeadersInit,
  body: string,
): Promise<{ headers: Headers; text: string }> {
  const response = await fetch(`http://127.0.0.1:${port}/mcp`, { method: "POST", headers, body });
  const text = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status}: ${text}`);
  return { headers: response.headers, text };
}
