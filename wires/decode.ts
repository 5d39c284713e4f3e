import { parseCaptured } from "../base/captured.ts";
import { asObject, asString, type JsonObject } from "../base/json.ts";
import { itemize } from "../base/list-items.ts";
import { percentDecoded } from "../base/text.ts";
import type { WireRequest, WireResponse } from "../mcp/exchange.ts";
import { detectWire } from "./detect.ts";
import { decodeReply } from "./reply-parts.ts";
import { pathOf } from "./request-parts.ts";
import type { Reply, Round } from "./round.ts";
import type { Wire } from "./wire.ts";
import { WIRES } from "./wires.ts";

/** The round in a row or an exchange. Undefined for other traffic, and for a socket: see `SocketWire`. */
export function decodeRound(exchange: { request?: WireRequest; response?: WireResponse }): Round | undefined {
  const { request, response } = exchange;
  if (!request) return undefined;
  const body = bodyOf(request);
  const replyText = asString(response?.body);
  const wire = detectWire(request, body, response);
  if (!wire) return undefined;
  const round = wire.decodeRequest(body, request);
  // Azure names the model in the path, and so does AWS where it takes a model's own API.
  const path = pathOf(request.url);
  const [, invoked, streamed] = /(?<!\/)\/model\/(.+)\/invoke(-with-response-stream)?$/.exec(path) ?? [];
  round.model ??= invoked ? percentDecoded(invoked) : /\/deployments\/([^/]+)/.exec(path)?.[1];
  if (streamed) round.stream = true;
  round.reply = decodeReply({ status: response?.status, body: replyText }, wire.readReply);
  return round;
}

/** What a GET fetched of a reply that was `queued`. It has the id of that reply. */
export function decodeFetched(
  { request, response }: { request?: WireRequest; response?: WireResponse },
): Reply | undefined {
  if (request?.method !== "GET") return undefined;
  const path = pathOf(request.url);
  const wire = WIRES.find(({ fetchPath }) => fetchPath?.test(path));
  const body = asString(response?.body) ?? "";
  if (!wire?.replySign.test(body.slice(0, 4000))) return undefined;
  const reply = decodeReply({ status: response?.status, body }, wire.readReply);
  return reply && { ...reply, id: wire.fetchPath!.exec(path)![1] };
}

/** The model API that a request speaks, if any. */
export function wireOf(request: WireRequest, response?: WireResponse): Wire | undefined {
  return detectWire(request, bodyOf(request), response);
}

function bodyOf({ body }: WireRequest): JsonObject {
  const text = asString(body) ?? "";
  return itemize(text)?.value ?? asObject(parseCaptured(text.trimStart()));
}
