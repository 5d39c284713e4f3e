import { flat } from "../base/flat.ts";
import type { JsonObject } from "../base/json.ts";
import type { ChatId } from "../mcp/chat-id.ts";
import type { Exchange, Frame, WireRequest, WireResponse } from "../mcp/exchange.ts";

/** One exchange, as a line of a trace. docs/trace.md describes each field. */
export interface Row {
  v: 1;
  at: string;
  event: string;
  tool?: string;
  arguments?: unknown;
  outcome?: "success" | "empty" | "error" | "pending";
  duration_ms?: number;
  meta?: JsonObject;
  result?: unknown;
  error?: string;
  debug?: RowIds;
  chat_id?: string;
  /** Shared by a `pending` row and the row that ends the same exchange. */
  id?: string;
  wire?: Exchange["wire"];
  scope?: string;
  server?: string;
  cut?: Exchange["cut"];
  stderr?: Exchange["stderr"];
  unflushed?: Exchange["unflushed"];
  rewritten?: Exchange["rewritten"];
  /** On a `pending` row, the event that is still open. On a `lost` row, the event that it had. */
  awaiting?: string;
  batch?: { index: number; size: number };
  arguments_valid?: boolean;
  /** The rule or fixture that answered: `file:line`, or `override:ID`. */
  rule?: string;
  /** The tool has rules or fixtures, and none answered. */
  miss?: boolean;
  /** How the arguments differ from those of the fixture that answered. */
  near_miss?: string;
  /** The name of the planted fault. */
  fault?: string;
  model?: string;
  stream?: boolean;
  /** The tools offered to the model. */
  tool_names?: string[];
  /** The start of the last user message. */
  user?: string;
  /** The names of the tools that the model called. */
  called?: string[];
  call_ids?: string[];
  /** The call ids in the history that the model was sent. */
  inbound_call_ids?: string[];
  /** Users' messages hold placeholders, so nothing can be concluded from their words. */
  user_text_omitted?: boolean;
  /** What answered a judge's question: `mock`, `fixture`, `typesafe` or `model`. */
  backend?: string;
  /** The id of the labelled case, and the name and kind of its question. */
  case?: string;
  name?: string;
  kind?: string;
  question?: unknown;
  /** As it came, even where it is malformed. Absent where the back end failed. */
  answer?: unknown;
  ground_truth?: unknown;
  request?: WireRequest;
  response?: WireResponse;
  frames?: Frame[];
}

/** The event of one answer, or failure, of a judge's back end. The Python lab's rows have the same. */
export const JUDGE_ANSWER = "jev/backend_answer";

/** The event of the row that a reader gives in place of a compact row which it cannot make whole. */
export const LOST = "lost";

export interface RowIds {
  chat_id?: string;
  chat_id_source?: ChatId["source"];
  session_id?: string;
  message_id?: string;
  call_id?: string;
  call_id_source?: "meta" | "minted";
  completion_id?: string;
  trace_id?: string;
  traceparent?: string;
  source?: string;
  request_id?: string;
  result_n?: number;
}

let cachedSecond = NaN;
let cachedPrefix = "";

/** ISO 8601 in UTC with microseconds. Formatting a date is slow, so it is done once a second. */
export function timestamp(ms: number): string {
  const second = Math.floor(ms / 1000);
  if (second !== cachedSecond) {
    [cachedSecond, cachedPrefix] = [second, new Date(ms).toISOString().slice(0, 20)];
  }
  return flat(cachedPrefix, String(Math.floor((ms - second * 1000) * 1000)).padStart(6, "0"), "Z");
}

export function roundMs(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : Math.round(ms * 1000) / 1000;
}

/** Why an exchange failed, where no reply says so. */
export function failureOf({ failure, cut, response }: Exchange): string | undefined {
  if (failure) return failure;
  if ((response?.status ?? 0) >= 300) {
    return `HTTP ${response!.status} ${response!.body?.slice(0, 300) ?? ""}`.trim();
  }
  return cut && CUT_REASONS[cut];
}

const CUT_REASONS = {
  client_closed: "The client hung up before the reply.",
  cancelled: "The client cancelled the request.",
  server_closed: "The server closed the stream before the reply.",
  unreachable: "The upstream could not be reached.",
};
