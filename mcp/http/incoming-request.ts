import { type Place, Roster } from "../../base/roster.ts";
import { sleep } from "../../base/sleep.ts";
import {
  type Exchange,
  headerRecord,
  keepChunk,
  preciseNow,
  type Watcher,
  type WireResponse,
} from "../exchange.ts";

export const JSON_HEADERS: Record<string, string> = { "content-type": "application/json" };
export const SSE_HEADERS: Record<string, string> = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
};

/** Deno Deploy may stop an instance that has sent nothing for five seconds. */
const KEEP_ALIVE_MS = 3000;
const LINGER_MS = 25;
/** A client that leaves this much unread has stalled, and is dropped. */
const MAX_UNREAD_BYTES = 32 * 2 ** 20;

/** How long a connection that is to be broken waits for the client to take its last bytes. */
const BREAK_WAIT_MS = 1000;

const encoder = new TextEncoder();

/** What the host knows of a connection. */
export interface ConnectionInfo {
  remoteAddr?: { hostname?: string; transport: string };
}

/** One HTTP request to the lab's own servers. Whatever is sent through it is put on record first. */
export class IncomingRequest {
  /** The requests that have neither ended nor lingered. One timer serves them all. */
  static readonly #young = new Roster<IncomingRequest>();
  static #sweeper?: ReturnType<typeof setTimeout>;

  readonly headers: Record<string, string>;
  readonly exchange: Exchange;
  /** Resolves with the first of `reply` and `open`. */
  readonly response: Promise<Response>;
  /** The client went away. */
  onGone?: () => void;
  /** The response has not begun in the time that a keep-alive is due. */
  onQuiet?: () => void;
  /** Sends no keep-alives. */
  silent = false;
  #respond!: (response: Response) => void;
  #stream?: ReadableStreamDefaultController<Uint8Array>;
  readonly #place: Place<IncomingRequest>;
  #timer?: ReturnType<typeof setInterval>;
  #finished = false;

  constructor(
    readonly request: Request,
    wire: Exchange["wire"],
    readonly scope: string,
    private readonly watcher: Watcher,
    private readonly info?: ConnectionInfo,
  ) {
    const headers = this.headers = headerRecord(request.headers);
    this.exchange = {
      wire,
      startedAt: preciseNow(),
      scope: scope || undefined,
      request: { method: request.method, url: request.url, headers },
    };
    this.response = new Promise((resolve) => this.#respond = resolve);
    this.#place = IncomingRequest.#young.join(this);
    IncomingRequest.#sweeper ??= IncomingRequest.#sweepLater();
  }

  get address(): string {
    return this.info?.remoteAddr?.hostname ?? "local";
  }

  /** Sends a whole response. */
  async reply(status: number, headers: Record<string, string>, body?: string): Promise<void> {
    this.exchange.response = { status, headers, body };
    const recorded = this.record();
    if (recorded) await recorded;
    this.#respond(new Response(body, { status, headers }));
  }

  /** Sends a whole response that is no text. `kept` is what the record holds of it. */
  async replyBytes(kept: WireResponse, bytes: Uint8Array): Promise<void> {
    this.exchange.response = kept;
    await this.record();
    this.#respond(new Response(new Uint8Array(bytes), { status: kept.status, headers: kept.headers }));
  }

  /** Sends a 202, once, and leaves the exchange open for a reply that takes another way. */
  acknowledge(): void {
    if (this.exchange.response) return;
    this.exchange.response = { status: 202, headers: {} };
    this.#respond(new Response(null, { status: 202 }));
  }

  /** Begins a streamed response. */
  open(headers: Record<string, string> = SSE_HEADERS): void {
    headers = { ...headers, "x-accel-buffering": "no" };
    this.exchange.response = { status: 200, headers };
    const body = new ReadableStream<Uint8Array>(
      { start: (controller) => void (this.#stream = controller), cancel: () => this.#gone() },
      new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNREAD_BYTES }),
    );
    this.#respond(new Response(body, { headers }));
  }

  write(text: string): void {
    if (!this.#stream || this.#finished) return;
    keepChunk(this.exchange, text);
    this.#enqueue(text);
  }

  /** Writes what another exchange has on record. */
  pass(text: string): void {
    this.#enqueue(text);
  }

  /** Ends a streamed response, with its last text. */
  async close(last = ""): Promise<void> {
    if (this.#stream && last) keepChunk(this.exchange, last);
    await this.record();
    if (last) this.#enqueue(last);
    this.endStream();
  }

  /** Breaks the connection of a streamed response, after its last text. */
  async break(last: string): Promise<void> {
    if (this.#stream) keepChunk(this.exchange, last);
    this.exchange.cut ??= "server_closed";
    await this.record();
    this.#enqueue(last);
    // An error discards whatever the stream still holds.
    const deadline = performance.now() + BREAK_WAIT_MS;
    do await sleep(5); while (
      this.#stream && this.#stream.desiredSize! < MAX_UNREAD_BYTES && performance.now() < deadline
    );
    this.#stream?.error(new Error("The lab broke this connection, as a planted fault."));
    this.#stream = undefined;
  }

  /** Ends a streamed response, and leaves the exchange to be put on record later. */
  endStream(): void {
    this.#stream?.close();
    this.#stream = undefined;
  }

  /** Puts the exchange on record, once. */
  record(): void | Promise<void> {
    if (this.#finished) return;
    this.#finished = true;
    this.#place.leave();
    if (this.#timer) clearInterval(this.#timer);
    this.exchange.durationMs = preciseNow() - this.exchange.startedAt;
    return this.watcher.finished(this.exchange);
  }

  #enqueue(text: string): void {
    if (!this.#stream) return;
    if (this.#stream.desiredSize! > 0) return this.#stream.enqueue(encoder.encode(text));
    this.#stream.close();
    this.#gone();
  }

  static #sweepLater(): ReturnType<typeof setTimeout> {
    return setTimeout(() => {
      IncomingRequest.#sweeper = undefined;
      for (const incoming of IncomingRequest.#young.members()) incoming.#linger();
    }, LINGER_MS);
  }

  /** Nearly every exchange is over before this runs, and so never pays for a signal or a timer. */
  #linger(): void {
    this.#place.leave();
    this.watcher.lingering(this.exchange);
    this.#timer = setInterval(
      () => this.#stream && !this.silent ? this.#enqueue(": keep-alive\n\n") : this.onQuiet?.(),
      KEEP_ALIVE_MS,
    );
    const { signal } = this.request;
    if (signal.aborted) this.#gone();
    else signal.addEventListener("abort", () => this.#gone(), { once: true });
  }

  #gone(): void {
    this.#stream = undefined;
    if (this.#finished || this.exchange.cut || this.exchange.response?.status === 202) return;
    this.exchange.cut = "client_closed";
    this.onGone?.();
  }
}
