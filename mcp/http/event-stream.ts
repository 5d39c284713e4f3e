import { flat } from "../../base/flat.ts";
import type { RpcMessage } from "../jsonrpc.ts";
import type { IncomingRequest } from "./incoming-request.ts";

const MAX_REPLAY_LENGTH = 4 * 2 ** 20;
const RETRY_MS = 500;
const STANDALONE = "get-";

/** Whether an event was on a stream that carried no request's reply. */
export function wasStandalone(eventId: string): boolean {
  return eventId.startsWith(STANDALONE);
}

export function frame(message: RpcMessage, id?: string): string {
  return flat("event: message\n", id ? `id: ${id}\n` : "", "data: ", JSON.stringify(message), "\n\n");
}

/** A session's stream of events. It outlives the HTTP response that carries it, so that a client can resume it. */
export class EventStream {
  readonly id: string;
  /** The length of what is kept for replay. */
  size = 0;
  #events: string[] = [];
  #sent = 0;
  #visit?: IncomingRequest;
  #ended = false;

  /** `onChange` runs whenever the stream gains or loses its connection, or grows without one. */
  constructor(readonly standalone: boolean, private readonly onChange: (stream: EventStream) => void) {
    this.id = (standalone ? STANDALONE : "") + crypto.randomUUID().slice(0, 13);
  }

  get connected(): boolean {
    return this.#visit !== undefined;
  }

  /** How many events it has sent. That is also the number of the last. */
  get sent(): number {
    return this.#sent;
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Moves the stream to a response that has just been opened, replaying the events after the given one. */
  attach(incoming: IncomingRequest, start: { after: number } | { prime: boolean }): void {
    if (this.#visit) release(this.#visit, "client_closed");
    this.#visit = incoming;
    if ("after" in start) {
      const missed = this.#sent - start.after;
      for (const event of this.#events.slice(Math.max(0, this.#events.length - missed))) {
        incoming.write(event);
      }
    } else if (start.prime) incoming.write(`id: ${this.id}_0\nretry: ${RETRY_MS}\ndata: \n\n`);
    if (this.#ended) this.detach(incoming);
    else this.onChange(this);
  }

  /** Lets go of a response. The stream goes on without it. */
  detach(incoming = this.#visit): void {
    if (incoming) release(incoming, "server_closed");
    if (incoming === this.#visit) this.#visit = undefined;
    this.onChange(this);
  }

  send(message: RpcMessage): void {
    const event = this.#keep(message);
    if (this.#visit) this.#visit.write(event);
    else this.onChange(this);
  }

  end(last: RpcMessage[] = []): void {
    this.#ended = true;
    const text = last.map((message) => this.#keep(message)).join("");
    this.#visit?.close(text);
    this.#visit = undefined;
    this.onChange(this);
  }

  #keep(message: RpcMessage): string {
    const event = frame(message, `${this.id}_${++this.#sent}`);
    this.#events.push(event);
    this.size += event.length;
    while (this.size > MAX_REPLAY_LENGTH && this.#events.length > 1) {
      this.size -= this.#events.shift()!.length;
    }
    return event;
  }
}

/** Ends a response. The row of a POST stays open, so that it holds the reply when that comes. */
function release(incoming: IncomingRequest, cut: "client_closed" | "server_closed"): void {
  if (incoming.request.method !== "POST") return void incoming.close();
  incoming.exchange.cut ??= cut;
  incoming.endStream();
}
