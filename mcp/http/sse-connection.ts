import { mintId } from "../../base/ids.ts";
import type { Call } from "../call.ts";
import { ConnectionPeer } from "../connection-peer.ts";
import { damagedCall, halfOfReplies } from "../damage.ts";
import { keepChunk } from "../exchange.ts";
import type { RpcMessage } from "../jsonrpc.ts";
import type { McpServer } from "../server.ts";
import { frame } from "./event-stream.ts";
import { type IncomingRequest, JSON_HEADERS } from "./incoming-request.ts";

/** How long the 202 waits for a planted fault that needs the status. Some clients post one message at a time. */
const RECEIPT_MS = 250;

/** One stream of the HTTP+SSE transport. What it carries for a request is in that request's row, as in the tap's. */
export class SseConnection {
  readonly id: string = mintId("sse_");
  readonly #peer: ConnectionPeer;
  #cut?: "client_closed" | "server_closed";

  constructor(
    private readonly server: McpServer,
    readonly stream: IncomingRequest,
    path: string,
    private readonly onClose: () => void,
  ) {
    this.#peer = new ConnectionPeer(server, (message) => stream.write(frame(message)));
    stream.exchange.sessionId = this.id;
    stream.onGone = (): void => this.close("client_closed");
    stream.open();
    stream.write(`event: endpoint\ndata: ${path}?sessionId=${this.id}\n\n`);
  }

  /** Throws, before it has answered, where the body cannot be taken. */
  async post(incoming: IncomingRequest, body: unknown): Promise<void> {
    const { exchange, scope, address, headers } = incoming;
    const calls: Call[] = [];
    exchange.sessionId = this.id;
    exchange.handled = calls;
    const send = (message: RpcMessage): boolean => {
      this.stream.pass(eventFor(incoming, JSON.stringify(message)));
      return true;
    };
    await this.#peer.take(body, { scope, address, headers, channel: this.id, send }, calls);
    if (calls.length === 0) return await incoming.reply(202, {});
    const timer = setTimeout(() => incoming.acknowledge(), RECEIPT_MS);
    for (const call of calls) await call.ended;
    clearTimeout(timer);
    await this.#answer(incoming, calls, Array.isArray(body));
  }

  /** Ends the session, and cancels its calls: nothing could carry their replies. */
  close(cut: "client_closed" | "server_closed" = "server_closed"): void {
    this.#cut ??= cut;
    this.onClose();
    this.#peer.close();
    this.server.abandon(this.id);
    this.stream.close();
  }

  async #answer(incoming: IncomingRequest, calls: Call[], batch: boolean): Promise<void> {
    const damaged = damagedCall(calls);
    const damage = damaged?.damage;
    if ((damage?.kind === "status" || damage?.kind === "expiry") && !incoming.exchange.response) {
      for (const other of calls) if (other !== damaged) other.reply = undefined;
      const headers = { ...JSON_HEADERS, ...damage.kind === "status" ? damage.headers : {} };
      await incoming.reply(damaged!.status, headers, JSON.stringify(damaged!.reply));
    } else if (damage?.kind === "drop") {
      const event = eventFor(incoming, halfOfReplies(calls, batch));
      incoming.exchange.cut = "server_closed";
      await incoming.record();
      await this.stream.break(event.trimEnd());
    } else {
      if (this.#cut) { for (const call of calls) call.reply = undefined; }
      const replies = calls.flatMap((call) => call.reply ?? []);
      if (replies.length < calls.length) incoming.exchange.cut ??= this.#cut ?? "cancelled";
      incoming.acknowledge();
      const text = damage?.kind === "truncate"
        ? halfOfReplies(calls, batch)
        : JSON.stringify(batch ? replies : replies[0]);
      const event = replies.length > 0 && eventFor(incoming, text);
      await incoming.record();
      if (event) this.stream.pass(event);
    }
    if (damage?.kind === "drop" || damage?.kind === "expiry") this.close();
  }
}

/** The event for a message, which is added to its request's row. */
function eventFor(incoming: IncomingRequest, text: string): string {
  incoming.acknowledge();
  keepChunk(incoming.exchange, `${text}\n`);
  return `event: message\ndata: ${text}\n\n`;
}
