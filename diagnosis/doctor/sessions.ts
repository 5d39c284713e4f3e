import { quote } from "../../base/text.ts";
import type { WireRequest } from "../../mcp/exchange.ts";
import { initializeRequest, type ServerOptions } from "./eras.ts";
import { type DoctorFinding, found } from "./finding.ts";
import { type Head, probe, ProbeError } from "./probe.ts";

type Send = (path: string, method: string, session: string | null, message?: object) => Promise<Head>;

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
/** Some frameworks send a stream's headers only with its first event. */
const STREAM_WAIT_MS = 2000;

/** Takes a session of its own through its life. `opening` is an `initialize` that the server accepted. */
export async function* checkSession(
  opening: WireRequest,
  revision: string,
  options: ServerOptions,
): AsyncGenerator<DoctorFinding> {
  const send: Send = (path, method, session, message) => {
    const headers = new Headers(opening.headers);
    if (path !== "initialize") headers.set("mcp-protocol-version", revision);
    if (session !== null) headers.set("mcp-session-id", session);
    if (!message) headers.delete("content-type");
    if (method === "GET") headers.set("accept", "text/event-stream");
    const timeoutMs = Math.min(options.timeoutMs, method === "GET" ? STREAM_WAIT_MS : Infinity);
    const body = message && JSON.stringify(message);
    return probe(path, opening.url!, { method, headers, body }, { ...options, timeoutMs });
  };
  const opened = await send("initialize", "POST", null, initializeRequest(revision));
  if (!opened.ok) {
    return yield found("probe_failed", "initialize", `A further initialize got HTTP ${opened.status}.`);
  }
  const session = opened.headers.get("mcp-session-id");
  const method = "notifications/initialized";
  await send(method, "POST", session, { jsonrpc: "2.0", method });
  yield* await checkStream(send, session);
  if (session === null) return;

  yield* wants404("an unknown", await send("Mcp-Session-Id", "POST", crypto.randomUUID(), PING));
  const { status, ok } = await send("DELETE", "DELETE", session);
  if (ok) yield* wants404("an ended", await send("Mcp-Session-Id", "POST", session, PING));
  else if (status !== 405) yield found("session_not_ended", "DELETE", `Ending a session got HTTP ${status}.`);
}

async function checkStream(send: Send, session: string | null): Promise<DoctorFinding[]> {
  try {
    const { status, ok, headers } = await send("GET", "GET", session);
    const type = headers.get("content-type") ?? "";
    if (status === 405 || (ok && /^text\/event-stream/i.test(type))) return [];
    return [
      found("stream_status", "GET", `The stream got HTTP ${status}${ok ? ` with ${quote(type)}` : ""}.`),
    ];
  } catch (error) {
    if (!(error instanceof ProbeError)) throw error;
    return [found("stream_status", "GET", error.message, { severity: "note" })];
  }
}

function wants404(which: string, { status }: Head): DoctorFinding[] {
  if (status === 404) return [];
  return [found("session_status", "Mcp-Session-Id", `A ping with ${which} session id got HTTP ${status}.`)];
}
