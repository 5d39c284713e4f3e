import { Buffer } from "node:buffer";
import { EVENT_STREAM_TYPE, startsWithMessage, transcribe } from "../../base/event-stream.ts";
import { asArray, asObject, asString, type JsonObject, spelled } from "../../base/json.ts";
import type { Exchange, Frame, WireRequest, WireResponse } from "../../mcp/exchange.ts";
import { utcTime } from "./time.ts";

/** An exchange whose wire is not known yet. */
export type Captured = Omit<Exchange, "wire"> & { timed: boolean };

/** The errors of Chrome, Firefox and mitmproxy. Any other means that the server hung up. */
const CUTS: [RegExp, Exchange["cut"]][] = [
  [/ERR_ABORTED|NS_BINDING_ABORTED|client (?:dis)?connect|cancel|killed/i, "client_closed"],
  [
    /refused|unreachable|not.resolved|unknown.host|not known|getaddrinfo|connect call|CONNECTION_TIMED|ssl|tls|cert|blocked|ERR_FAILED/i,
    "unreachable",
  ],
];
const BODILESS_STATUS = [101, 202, 204, 205, 304];
/** Firefox cuts a body here, and still gives its whole size. */
const FIREFOX_BODY_BYTES = 2 ** 20;

/** What one entry of a HAR file shows, or undefined where it has no request. */
export function capturedIn(value: unknown): Captured | undefined {
  const entry = asObject(value);
  const [request, response] = [asObject(entry.request), asObject(entry.response)];
  if (typeof request.url !== "string") return undefined;
  const startedAt = epochMs(entry.startedDateTime);
  const status = Number(spelled(response.status ?? 0));
  const error = asString(response._error) || asString(entry._error) || undefined;
  const durationMs = typeof entry.time === "number" && entry.time >= 0 ? entry.time : undefined;
  const cut = cutOf(error, status > 0, durationMs);
  return {
    timed: startedAt !== undefined,
    startedAt: startedAt ?? 0,
    durationMs,
    request: requestOf(request),
    response: status > 0 ? responseOf(response, status) : undefined,
    cut,
    failure: cut === "unreachable" || status <= 0 ? error : undefined,
    frames: Array.isArray(entry._webSocketMessages)
      ? framesOf(entry._webSocketMessages, startedAt)
      : undefined,
  };
}

function epochMs(text: unknown): number | undefined {
  const at = utcTime(text, 6);
  // The half microsecond keeps rounding from taking one off.
  return at === undefined ? undefined : Date.parse(at) + (Number(at.slice(-4, -1)) + 0.5) / 1000;
}

function cutOf(
  error: string | undefined,
  answered: boolean,
  durationMs: number | undefined,
): Exchange["cut"] {
  if (error) return CUTS.find(([pattern]) => pattern.test(error))?.[1] ?? "server_closed";
  if (answered) return undefined;
  return durationMs ? "client_closed" : "unreachable";
}

function requestOf(request: JsonObject): WireRequest {
  const body = textOf(asObject(request.postData));
  const size = Number(spelled(request.bodySize ?? -1));
  return {
    method: asString(request.method)?.toUpperCase() ?? "GET",
    url: asString(request.url),
    headers: headersOf(request.headers),
    body: body || undefined,
    omitted: !body && size > 0 ? size : undefined,
  };
}

function responseOf(response: JsonObject, status: number): WireResponse {
  const content = asObject(response.content);
  const headers = headersOf(response.headers);
  if (typeof content.mimeType === "string" && content.mimeType) headers["content-type"] ??= content.mimeType;
  if (typeof response.redirectURL === "string" && response.redirectURL) {
    headers.location ??= response.redirectURL;
  }
  const stream = eventStreamOf(content, headers["content-type"] ?? "");
  if (stream) return { status, headers, ...stream };
  const body = textOf(content);
  const omitted = BODILESS_STATUS.includes(status)
    ? undefined
    : omittedOf(body, Number(spelled(content.size)) || 0);
  return { status, headers, body: body || undefined, omitted };
}

/** Recorders save a binary body as base64, or as text, which may have lost bytes. */
function eventStreamOf({ text, encoding }: JsonObject, type: string): WireResponse | undefined {
  if (typeof text !== "string") return undefined;
  const codings = encoding === "base64" ? ["base64"] as const : ["utf8", "latin1"] as const;
  const coding = codings.find((coding) => startsWithMessage(Buffer.from(text.slice(0, 16), coding)));
  const isLossy = encoding !== "base64" && (!coding || text.includes("\ufffd"));
  if (coding && !isLossy) return transcribe(Buffer.from(text, coding));
  return type.startsWith(EVENT_STREAM_TYPE) && text.includes(":message-type")
    ? { omitted: text.length }
    : undefined;
}

/** At least 1 where there is no text, since browsers give a stream that they did not keep the size 0. */
function omittedOf(body: string | undefined, size: number): number | undefined {
  if (body === undefined || (body === "" && size > 0)) return Math.max(size, 1);
  const kept = Buffer.byteLength(body);
  return size > kept && Math.abs(kept - FIREFOX_BODY_BYTES) < 4 ? size - kept : undefined;
}

function textOf({ text, encoding }: JsonObject): string | undefined {
  if (typeof text !== "string") return undefined;
  return encoding === "base64" ? Buffer.from(text, "base64").toString() : text;
}

function headersOf(list: unknown): Record<string, string> {
  const headers = new Map<string, string>();
  for (const { name, value } of asArray(list).map(asObject)) {
    // HTTP/2's pseudo-headers repeat the URL, and with it any key in the query.
    if (typeof name !== "string" || typeof value !== "string" || name.startsWith(":")) continue;
    const earlier = headers.get(name.toLowerCase());
    headers.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return Object.fromEntries(headers);
}

function framesOf(messages: unknown[], startedAt: number | undefined): Frame[] {
  return messages.map(asObject).filter(({ type }) => type === "send" || type === "receive").map((
    message,
  ) => ({
    ms: startedAt === undefined
      ? 0
      : Math.max(0, Math.round(Number(spelled(message.time)) * 1000 - startedAt) || 0),
    from: message.type === "send" ? "client" : "server",
    text: (message.opcode ?? 1) === 1 ? asString(message.data) : undefined,
  }));
}
