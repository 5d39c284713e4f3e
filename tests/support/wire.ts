// MCP by raw fetch, with no SDK between a test and the wire.
import { EventSourceParserStream } from "eventsource-parser/stream";
import { jsonLines } from "./process.ts";

export const BOTH = "application/json, text/event-stream";

export function rpc(method, params, id = 1) {
  return { jsonrpc: "2.0", id, method, params };
}

/** POSTs a message, or text as it is. A header set to null is left out. */
export function send(url, body, headers = {}, init = {}) {
  const all = Object.entries({ "content-type": "application/json", accept: BOTH, ...headers });
  return fetch(url, {
    method: "POST",
    headers: all.filter(([, value]) => value !== null),
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });
}

/** POSTs and reads the whole response. `result` and `error` are those of the last message. */
export async function post(url, body, headers, init) {
  const response = await send(url, body, headers, init);
  const text = await response.text();
  const messages = response.headers.get("content-type") === "text/event-stream"
    ? text.split("\n").filter((line) => /^data: ./.test(line)).map((line) => JSON.parse(line.slice(6)))
    : [text ? JSON.parse(text) : []].flat();
  const { result, error } = messages.at(-1) ?? {};
  return { status: response.status, headers: response.headers, text, messages, result, error };
}

export async function handshake(url, { revision = "2025-11-25", capabilities = {}, headers: own = {} } = {}) {
  const params = { protocolVersion: revision, capabilities, clientInfo: { name: "test", version: "1" } };
  const opened = await post(url, rpc("initialize", params), own);
  const id = opened.headers.get("mcp-session-id");
  const headers = { ...own, "mcp-session-id": id, "mcp-protocol-version": opened.result.protocolVersion };
  const initialized = await post(url, { jsonrpc: "2.0", method: "notifications/initialized" }, headers);
  let count = 1;
  const request = (method, params, more) => post(url, rpc(method, params, ++count), { ...headers, ...more });
  return {
    id,
    headers,
    opened,
    initialized,
    request,
    call: (name, args, { meta, headers } = {}) =>
      request("tools/call", { name, arguments: args, _meta: meta }, headers),
    listen: async (more) =>
      events(await fetch(url, { headers: { ...headers, accept: "text/event-stream", ...more } })),
    async end() {
      const response = await fetch(url, { method: "DELETE", headers });
      await response.body?.cancel();
      return response.status;
    },
  };
}

/** The body and headers of a 2026-07-28 request, to spread into `post` or `send`. */
export function stateless(method, params = {}, { capabilities = {}, headers = {}, id = 1 } = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    ...params._meta,
  };
  const mirrored = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": method,
    "mcp-name": params.name ?? params.uri ?? null,
  };
  return [rpc(method, { ...params, _meta }, id), { ...mirrored, ...headers }];
}

/** Reads a stream one event at a time. `next` skips priming events, and gives undefined at the end. */
export function events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
    .getReader();
  const stream = {
    status: response.status,
    lastId: undefined,
    async next() {
      const { value } = await reader.read();
      stream.lastId = value?.id ?? stream.lastId;
      return value && (value.data ? JSON.parse(value.data) : await stream.next());
    },
    close: () => reader.cancel(),
  };
  return stream;
}

/** The rows that a running lab holds in memory. */
export async function traceOf(url, headers) {
  return jsonLines(await (await fetch(`${url}/_lab/trace`, { headers })).text());
}
