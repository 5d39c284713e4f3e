import { AsyncLocalStorage } from "node:async_hooks";
import { mintId } from "../../base/ids.ts";
import { asObject, spelled, tryParse } from "../../base/json.ts";
import type { ConnectOptions } from "../../mcp/client/connection.ts";
import type { StdioListener } from "../../mcp/client/stdio.ts";
import { keepChunk } from "../../mcp/exchange.ts";
import { Capture, capturing, type Fetch } from "../../mcp/capture.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import type { Tape } from "./tape.ts";

/** Turns share a connection and may overlap, and the MCP SDK passes nothing of its caller down to the wire. */
const turnTape = new AsyncLocalStorage<Tape>();

/** The MCP requests that the work makes go on this tape, and carry its chat id. */
export function onTape<T>(tape: Tape, work: () => T): T {
  return turnTape.run(tape, work);
}

/** The options that put a connection on record: on the tape of the running turn, else on this one. */
export function captureOptions(
  setup: Tape,
  send?: Fetch,
): Pick<ConnectOptions, "fetch" | "capture" | "listen"> {
  const tape = (): Tape => turnTape.getStore() ?? setup;
  return {
    fetch: send,
    capture: (inner) => (request) => fetchOnTape(tape(), request, inner),
    listen: () => stdioListener(tape),
  };
}

function fetchOnTape(tape: Tape, request: Request, send: Fetch): Response | Promise<Response> {
  request.signal.throwIfAborted();
  request.headers.set("x-chat-id", tape.chatId);
  return capturing(tape, { wire: "mcp" }, send)(request);
}

/** Pairs the lines of a child process into exchanges. A line that answers nothing joins the newest open one. */
function stdioListener(tape: () => Tape): StdioListener {
  const sessionId = mintId("stdio_");
  const open = new Map<string, Capture>();
  const end = (id: unknown, ...how: Parameters<Capture["end"]>): void => {
    open.get(String(id))?.end(...how);
    open.delete(String(id));
  };
  return {
    sent(line): void {
      const { id, method, params } = asObject(tryParse(line));
      const capture = new Capture(tape(), { wire: "mcp" }, { body: line });
      capture.exchange.sessionId = sessionId;
      if (id !== undefined && method !== undefined) open.set(String(id), capture);
      else capture.end();
      if (method === "notifications/cancelled") end(asObject(params).requestId, "cancelled");
    },
    received(line): void {
      const replies = messagesIn(line).filter((message) => message.method === undefined);
      const answered = replies.map((reply) => spelled(reply.id)).filter((id) => open.has(id));
      for (const id of answered.length > 0 ? answered : [...open.keys()].slice(-1)) {
        keepChunk(open.get(id)!.exchange, `${line}\n`);
      }
      for (const id of answered) end(id);
    },
    failed(reason): void {
      for (const id of [...open.keys()]) end(id, "server_closed", reason);
    },
  };
}
