import { cite } from "../finding.ts";
import type { TimedRow } from "./timed-row.ts";

/** What shows that a proxy held back an event stream of which nothing came. */
export function bufferingSign({ row: { request, response, cut } }: TimedRow): string | undefined {
  if (response?.body) return;
  const headers = response?.headers ?? {};
  const isStream = response?.status === 200 && /event-stream/.test(headers["content-type"] ?? "");
  const encoding = headers["content-encoding"] ?? "identity";
  const proxy = headers.via ?? headers.server;
  const from = proxy ? ` It came through ${cite(proxy, 60)}.` : "";
  if (isStream && encoding !== "identity") {
    return `The event stream was compressed with ${cite(encoding, 20)}, and no event came.${from}`;
  }
  // A server of the older transport sends its endpoint event at once.
  const owesEvent = request?.method === "GET" && /\/sse\/?(?:\?|$)/.test(request.url ?? "");
  if (owesEvent && (isStream || (!response && cut === "client_closed"))) {
    return `The SSE stream stayed silent, where a server sends its endpoint event at once.${from}`;
  }
}
