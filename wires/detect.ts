import { asString, type JsonObject } from "../base/json.ts";
import type { Frame, WireRequest, WireResponse } from "../mcp/exchange.ts";
import { decodeReply } from "./reply-parts.ts";
import { pathOf } from "./request-parts.ts";
import { unreadApiOf } from "./unread.ts";
import type { SocketWire, Wire } from "./wire.ts";
import { DEFAULT_WIRE, SOCKET_WIRES, WIRES } from "./wires.ts";

/** Their bodies look like a round's, yet ask for no reply. */
const OTHER_JOBS =
  /[/:](?:count[-_]tokens|input_tokens|compact|tokenize|apply-template|embed(?:dings)?|moderations|speech)(?::\w+)?$/;

/** By the path, else by the shape of the body, and of the reply where the request could be of several wires. */
export function detectWire(
  request: WireRequest,
  body: JsonObject,
  response?: WireResponse,
): Wire | undefined {
  const path = pathOf(request.url);
  const method = asString(request.method)?.toUpperCase() ?? "POST";
  if (method !== "POST" || "jsonrpc" in body || OTHER_JOBS.test(path)) return undefined;
  const named = WIRES.find((wire) => wire.path.test(path));
  const start = asString(response?.body)?.slice(0, 4000) ?? "";
  if (named) return named.noRoundSign?.test(start) ? undefined : named;
  const shaped = WIRES.find((wire) => wire.hasShape(body, request));
  if (!shaped && body.input === undefined) return undefined;
  const signed = WIRES.findLast((wire) => wire.replySign.test(start));
  // A gateway may serve Chat Completions at a path that is another API's elsewhere.
  if (unreadApiOf(request)) return signed === DEFAULT_WIRE && signed === shaped ? signed : undefined;
  return signed ?? (shaped && !isForeign(response, shaped) ? shaped : undefined);
}

/** Data that reports no error, and in which the wire finds nothing, is the reply of an API that only looks like it. */
function isForeign(response: WireResponse | undefined, wire: Wire): boolean {
  const { status = 200, body } = response ?? {};
  if (status >= 300 || typeof body !== "string" || !/^\s*(?:[[{]|data:|event:)/.test(body)) return false;
  const reply = decodeReply({ status, body }, wire.readReply);
  return !(/"error"\s*:\s*[{"]/.test(body) || reply?.finish || reply?.text || reply?.calls.length);
}

/** The API that a stretch of a WebSocket speaks, if it is a model's. */
export function detectSocketWire(
  request: WireRequest | undefined,
  frames: Pick<Frame, "text">[] = [],
): SocketWire | undefined {
  return SOCKET_WIRES.find((wire) => wire.recognises(request, frames));
}

export function isModelList({ method, url }: WireRequest): boolean {
  return method === "GET" && /\/(?:(?:foundation-)?models(?:\/.+)?|api\/tags)$/.test(pathOf(url));
}
