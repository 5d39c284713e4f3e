import type { Call, Link } from "../call.ts";
import { damagedCall, halfOfReplies } from "../damage.ts";
import { CODE, isRequest, RpcError, type RpcMessage } from "../jsonrpc.ts";
import { allowsPolling } from "../revisions.ts";
import type { Session } from "../sessions.ts";
import { type EventStream, frame } from "./event-stream.ts";
import type { SessionStreams } from "./session-streams.ts";
import { type IncomingRequest, JSON_HEADERS, SSE_HEADERS } from "./incoming-request.ts";

/** A whole body needs no advice for caches, and Deno is quicker to send a lone header. */
const WHOLE_SSE_HEADERS: Record<string, string> = { "content-type": "text/event-stream" };

/**
 * Carries the answers to one POST. A quick answer goes out as one body. The response becomes a stream only when
 * something has to be sent first, since until then an error can still choose the status.
 */
export class PostLink implements Link {
  readonly scope: string;
  readonly headers: Record<string, string>;
  readonly channel?: string;
  readonly calls: Call[] = [];
  #streaming = false;
  /** Only a session's stream can be resumed. */
  #resumable?: EventStream;

  constructor(
    private readonly incoming: IncomingRequest,
    private readonly sse: boolean,
    private readonly streams: SessionStreams,
    private readonly session?: Session,
  ) {
    this.scope = incoming.scope;
    this.headers = incoming.headers;
    this.channel = session?.key;
    incoming.exchange.handled = this.calls;
    // Not arrow functions: V8 puts one that is assigned to a property in the old heap, with the whole request.
    incoming.onQuiet = this.#onQuiet.bind(this);
    incoming.onGone = this.#onGone.bind(this);
  }

  get address(): string {
    return this.incoming.address;
  }

  get gone(): boolean {
    return this.incoming.exchange.cut === "client_closed";
  }

  send(message: RpcMessage): boolean {
    if (!this.sse) {
      // Questions and their withdrawals can take the GET stream. Progress and logs belong to the request's own.
      const asking = isRequest(message) ||
        ("method" in message && message.method === "notifications/cancelled");
      return asking && this.session !== undefined && this.streams.send(this.session, message);
    }
    this.#stream();
    if (this.#resumable) this.#resumable.send(message);
    else this.incoming.write(frame(message));
    return true;
  }

  disconnect(): void {
    if (!this.sse || !this.session || !allowsPolling(this.session.revision)) return;
    this.#stream();
    this.#resumable?.detach();
  }

  /** Waits for the calls, and sends their replies. */
  async finish(batch: boolean): Promise<void> {
    const { calls, incoming } = this;
    for (const call of calls) await call.ended;
    const damaged = damagedCall(calls);
    if (damaged && await this.#sendDamaged(damaged, batch)) return;
    const replies = calls.map((call) => call.reply).filter((reply) => reply !== undefined);
    if (replies.length < calls.length) incoming.exchange.cut ??= "cancelled";
    if (this.#resumable) {
      this.#resumable.end(replies);
      return await incoming.record();
    }
    if (this.#streaming) {
      return await incoming.close(this.sse ? frames(replies) : this.#json(batch));
    }

    const status = batch ? 200 : calls[0]!.status;
    if (this.sse && status === 200) {
      return await incoming.reply(200, this.#headers(WHOLE_SSE_HEADERS), frames(replies));
    }
    await incoming.reply(status, this.#headers(JSON_HEADERS), this.#json(batch));
  }

  #json(batch: boolean): string {
    // Plain JSON has no way to send no reply.
    const bodies = this.calls.map(({ reply, request }) =>
      reply ?? new RpcError(CODE.cancelled, "The request was cancelled.").replyTo(request.id)
    );
    return JSON.stringify(batch ? bodies : bodies[0]);
  }

  /** False where the replies have to go out as usual, since the status has been sent already. */
  async #sendDamaged(call: Call, batch: boolean): Promise<boolean> {
    const damage = call.damage!;
    if (damage.kind === "truncate" || damage.kind === "drop") {
      await this.#sendHalf(batch, damage.kind === "drop");
      return true;
    }
    if (damage.kind === "expiry" && this.session) this.streams.endSession(this.session.key);
    if (this.#streaming) return false;
    for (const other of this.calls) if (other !== call) other.reply = undefined;
    const headers = { ...JSON_HEADERS, ...damage.kind === "status" ? damage.headers : {} };
    await this.incoming.reply(call.status, headers, JSON.stringify(call.reply));
    return true;
  }

  async #sendHalf(batch: boolean, drop: boolean): Promise<void> {
    const { incoming, sse } = this;
    const headers = this.#headers(sse ? SSE_HEADERS : JSON_HEADERS);
    const half = halfOfReplies(this.calls, batch);
    const text = sse ? `event: message\ndata: ${half}${drop ? "" : "\n\n"}` : half;
    if (!this.#streaming && !drop) return await incoming.reply(200, headers, text);
    if (!this.#streaming) incoming.open(headers);
    await (drop ? incoming.break(text) : incoming.close(text));
    this.#resumable?.end();
  }

  #onQuiet(): void {
    const { calls, incoming, sse } = this;
    if (this.#streaming || incoming.exchange.cut) return;
    if (calls.some((call) => call.damage?.kind === "silence")) {
      // Where a request's body came after its head, Deno notices a hang-up only once the response has begun.
      this.#streaming = incoming.silent = true;
      incoming.open(sse ? SSE_HEADERS : JSON_HEADERS);
    } else if (sse && !damagedCall(calls)) this.#stream();
  }

  /** Hanging up cancels a stateless request. With a session the call goes on, and can be resumed. */
  #onGone(): void {
    if (this.session) this.#resumable?.detach(this.incoming);
    for (const call of this.calls) if (!this.session || call.damage?.kind === "silence") call.abort();
  }

  #stream(): void {
    if (this.#streaming) return;
    this.#streaming = true;
    if (this.session) {
      this.#resumable = this.streams.open(this.session, this.incoming, false, this.#headers(SSE_HEADERS));
    } else this.incoming.open();
  }

  #headers(base: Record<string, string>): Record<string, string> {
    const [call] = this.calls;
    const opens = this.session && call?.request.method === "initialize" && !call.reply?.error;
    return opens ? { ...base, "mcp-session-id": this.session.id } : base;
  }
}

function frames(replies: RpcMessage[]): string {
  return replies.length === 1 ? frame(replies[0]!) : replies.map((reply) => frame(reply)).join("");
}
