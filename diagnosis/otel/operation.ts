import { type Attributes, SpanKind } from "@opentelemetry/api";
import type { Place } from "../finding.ts";
import type { TimedRow } from "../turns/timed-row.ts";

/** One operation of a turn, before it has its place in a trace. Times are in ms since the epoch. */
export interface Operation {
  name: string;
  kind: SpanKind;
  start: number;
  end: number;
  /** `error.type` makes it a failure. */
  attributes: Attributes;
  /** The words of a failure. They may quote what was sent, so they count as content. */
  error?: string;
  /** Called only where content is asked for. */
  content?(): Attributes;
  traceparent?: string;
  places: Place[];
}

/** What a request to either side has in common. */
export function requestOperation(
  timed: TimedRow,
  own: Pick<Operation, "name" | "attributes" | "error" | "content">,
): Operation {
  const { row, start, end, place } = timed;
  const attributes = { ...addressOf(row.request?.url), ...own.attributes };
  return {
    ...own,
    kind: SpanKind.CLIENT,
    start,
    end,
    attributes,
    traceparent: traceparentOf(timed),
    places: [place],
  };
}

function traceparentOf({ row }: TimedRow): string | undefined {
  return row.debug?.traceparent ?? row.request?.headers?.traceparent;
}

export function addressOf(address: string | undefined): Attributes {
  const url = URL.parse(address ?? "");
  if (!url?.hostname) return {};
  return {
    "server.address": url.hostname.replace(/^\[|\]$/g, ""),
    "server.port": Number(url.port) || (/^(?:https|wss):/.test(url.protocol) ? 443 : 80),
  };
}

/** The class of a failure that no reply names. */
export function transportError({ row, pending }: TimedRow): string | undefined {
  if (pending) return "no_reply";
  const status = row.response?.status ?? 0;
  return status >= 300 && row.cut !== "unreachable" ? String(status) : row.cut;
}
