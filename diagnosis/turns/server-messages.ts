import { asObject, asString, type JsonObject, spelled } from "../../base/json.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import type { TimedRow } from "./timed-row.ts";

/** A request of the server's to the client. */
export interface ServerRequest {
  id: string;
  method: string;
  message?: string;
  timed: TimedRow;
}

const MAX_KEPT = 16;
const OF_INTEREST = /list_changed|elicitation\\?\/create|sampling\\?\/createMessage|roots\\?\/list/;

/** What a server sent on one connection besides timely replies. Only the latest of each kind are kept. */
export class ServerMessages {
  /** The rows that hold a `notifications/tools/list_changed`. */
  readonly listChanges: TimedRow[] = [];
  readonly requests: ServerRequest[] = [];
  /** The client's answers to those requests. */
  readonly answers: TimedRow[] = [];
  /** Lines on stdout that are not JSON-RPC. */
  readonly noise: TimedRow[] = [];
  /** Replies that came only as the server's process ended. */
  readonly unflushed: TimedRow[] = [];
  /** A failing exit with no request open. */
  exit?: TimedRow;

  take(timed: TimedRow): void {
    const { row, event } = timed;
    if (event === "response") keep(this.answers, timed);
    if (row.unflushed) keep(this.unflushed, timed);
    if (event === "stream" && isStdio(timed)) {
      if (row.cut === "server_closed") this.exit = timed;
      if (row.error?.startsWith("The server sent what is not JSON-RPC")) return this.#takeNoise(timed);
    }
    const body = row.response?.body ?? "";
    if (!body.includes("method") || !OF_INTEREST.test(body)) return;
    for (const message of messagesIn(body)) this.#takeMessage(message, timed);
  }

  #takeNoise(timed: TimedRow): void {
    // A line that spoils a reply must outlast the chatter after it.
    if (this.noise.length < MAX_KEPT || spoilsReply(timed)) keep(this.noise, timed);
  }

  #takeMessage({ id, method, params }: JsonObject, timed: TimedRow): void {
    if (method === "notifications/tools/list_changed") {
      keep(this.listChanges, narrowed(timed, "list_changed"));
    } else if (typeof method === "string" && id !== undefined && method !== "ping") {
      keep(this.requests, { id: spelled(id), method, message: asString(asObject(params).message), timed });
    }
  }
}

export function isStdio({ row }: TimedRow): boolean {
  return row.debug?.session_id?.startsWith("stdio") ?? false;
}

/** Text that shares its line with a message, or a message that is spread over lines. */
export function spoilsReply({ row }: TimedRow): boolean {
  return /"jsonrpc"\s*:/.test(row.response?.body ?? "");
}

/** A line that opens as a message does, so that no other text came before it. */
export function isHalfMessage(timed: TimedRow): boolean {
  return spoilsReply(timed) && /^\{"(?:jsonrpc|id|result)"/.test(timed.row.response!.body!);
}

/** A row of a stream, narrowed to the moment at which some text came, where the capture has the times of its chunks. */
function narrowed(timed: TimedRow, text: string): TimedRow {
  const { body = "", chunks = [] } = timed.row.response ?? {};
  let rest = body.lastIndexOf(text);
  const ms = chunks.find(([, length]) => (rest -= length) < 0)?.[0];
  // The times are rounded to a millisecond.
  return ms === undefined
    ? timed
    : { ...timed, start: timed.start + Math.max(0, ms - 1), end: timed.start + ms };
}

function keep<T>(list: T[], item: T): void {
  if (list.push(item) > MAX_KEPT) list.shift();
}
