// Requests of a model API that no decoder reads.
import { clip } from "../../base/text.ts";
import { pathOf } from "../../wires/request-parts.ts";
import { mayAskForReply, unreadApiOf } from "../../wires/unread.ts";
import type { ModelExchange } from "./exchanges.ts";
import type { TimedRow } from "./timed-row.ts";
import type { Step } from "./turn.ts";

/** Requests and calls this close in time are taken as one turn, since nothing else can cut them. */
export const NEAR_MS = 60_000;

/** Names a request that may ask for a reply, given that no decoder took it. */
export function unreadRequestOf({ row: { request, response, frames } }: TimedRow): string | undefined {
  if (!request) return undefined;
  const api = unreadApiOf(request);
  const isSocket = frames !== undefined || response?.status === 101 ||
    (api !== undefined && request.headers?.upgrade !== undefined);
  if (!isSocket && !mayAskForReply(request)) return undefined;
  const kind = api ?? (isSocket ? "a WebSocket" : undefined);
  return `${request.method ?? "GET"} ${clip(pathOf(request.url) || "/", 200)}${kind ? ` (${kind})` : ""}`;
}

/** A client may change its model in mid-turn, and a request that is not read still shows the ids of calls. */
export function followsUnread({ exchange: last, calls }: Step, exchange: ModelExchange): boolean {
  // The start of a request shows nothing of its turn, and one that awaits a follow-up must not be blamed for lacking it.
  if (exchange.arriving && calls.length > 0 && exchange.start >= last.start) return true;
  if (exchange.unread && calls.some(({ id }) => id && exchange.row.request?.body?.includes(id))) return true;
  return last.unread === exchange.unread && !(exchange.start - last.end > NEAR_MS);
}
