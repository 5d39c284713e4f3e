import { asString, type JsonObject, spelled } from "../../base/json.ts";
import { connect } from "../../mcp/client/connect.ts";
import type { Connection, ConnectOptions, Target } from "../../mcp/client/connection.ts";
import { ConnectionError, ServerError } from "../../mcp/client/errors.ts";
import type { Listing } from "../../mcp/client/pages.ts";
import type { StdioListener } from "../../mcp/client/stdio.ts";
import type { Exchange } from "../../mcp/exchange.ts";
import { capturing } from "../../mcp/capture.ts";
import { hasOutcome } from "../../mcp/jsonrpc.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";

/** One connection to a server: a handshake and a listing, with all that was said. It is closed. */
export interface Meeting {
  /** Absent where the handshake failed. */
  connection?: Connection;
  listing?: Listing;
  failure?: ConnectionError | ServerError;
  heard: Heard[];
  /** What a stdio server wrote that is no message. */
  noise?: string;
}

/** A request, and its reply as it was sent. */
export interface Heard {
  method: string;
  reply?: JsonObject;
  http?: Exchange;
}

export async function meet(target: Target, options: ConnectOptions): Promise<Meeting> {
  const meeting: Meeting = { heard: [] };
  const exchanges: Exchange[] = [];
  const watcher = { lingering: (exchange: Exchange) => void exchanges.push(exchange), finished(): void {} };
  try {
    meeting.connection = await connect(target, {
      ...options,
      capture: (send) => capturing(watcher, { wire: "mcp" }, send),
      listen: () => listenerFor(meeting.heard),
      warn: (message) => meeting.noise ??= message.split("\n")[0],
    });
    meeting.listing = await meeting.connection.listTools();
  } catch (error) {
    if (!(error instanceof ConnectionError || error instanceof ServerError)) throw error;
    meeting.failure = error;
  } finally {
    await meeting.connection?.close();
  }
  options.signal?.throwIfAborted();
  meeting.heard.push(...exchanges.map(heardOverHttp));
  return meeting;
}

function heardOverHttp(http: Exchange): Heard {
  const [sent] = messagesIn(http.request.body);
  const reply = messagesIn(http.response?.body).find(hasOutcome);
  return { method: asString(sent?.method) ?? http.request.method!, reply, http };
}

function listenerFor(heard: Heard[]): StdioListener {
  const open = new Map<string, Heard>();
  return {
    sent(line): void {
      const { id, method } = messagesIn(line)[0] ?? {};
      if (id === undefined || typeof method !== "string") return;
      open.set(String(id), { method });
      heard.push(open.get(String(id))!);
    },
    received(line): void {
      for (const reply of messagesIn(line).filter(hasOutcome)) {
        const asked = open.get(spelled(reply.id));
        if (asked) asked.reply ??= reply;
      }
    },
    failed(): void {},
  };
}
