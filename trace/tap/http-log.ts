import type { IncomingMessage } from "node:http";
import { borrowedConcat } from "../../base/borrowed-concat.ts";
import { type Exchange, keepChunk, preciseNow, type Watcher } from "../../mcp/exchange.ts";
import { BodyText } from "./body-text.ts";
import { type Channel, rpcMessages } from "./channel.ts";
import { EventLog } from "./event-log.ts";
import { recordOf } from "./headers.ts";
import { type Ending, Stretches } from "./stretches.ts";

/** Up to here a long request is passed on first and read as text afterwards, while the upstream works on it. */
const MAX_UNREAD_BYTES = 4 * 2 ** 20;
const LONG_CHUNK_BYTES = 16 * 2 ** 10;
/** So that a pending row has what came of a request that stalls. */
const UNREAD_MS = 100;

export interface HttpLogOptions extends Pick<Exchange, "wire" | "scope" | "server"> {
  url: string;
  /** How much of the request's text is kept. */
  maxRequest: number;
  /** Where the reply will come, if not in the response. */
  channel?: Channel;
}

/** The record of one HTTP exchange, made from copies of what passes. Await each step before its bytes go on. */
export class HttpLog {
  readonly exchange: Exchange;
  readonly stretches: Stretches;
  readonly #requestText: BodyText;
  #responseText?: BodyText;
  #events?: EventLog;
  #unread?: { chunks: Uint8Array[]; size: number; timer: ReturnType<typeof setTimeout> };
  #adopted = false;
  #ended?: Promise<void>;

  constructor(watcher: Watcher, { method, rawHeaders }: IncomingMessage, private options: HttpLogOptions) {
    const { wire, scope, server, url } = options;
    const headers = recordOf(rawHeaders);
    this.exchange = { wire, scope, server, startedAt: preciseNow(), request: { method, url, headers } };
    this.stretches = new Stretches(watcher, this.exchange);
    this.#requestText = new BodyText(headers);
  }

  get awaitsReply(): boolean {
    return !this.#ended && (this.#events?.awaitsReply ?? true);
  }

  async requestChunk(bytes: Uint8Array): Promise<void> {
    const { request } = this.exchange;
    // Past the limit a compressed body is not worth inflating.
    if (request.omitted || this.#ended) return void (request.omitted = (request.omitted ?? 0) + bytes.length);
    if (!this.#mayWait(bytes)) return this.#keepRequest(await this.#requestText.read(bytes));
    const unread = this.#unread ??= {
      chunks: [],
      size: 0,
      timer: setTimeout(() => this.catchUp(), UNREAD_MS),
    };
    unread.chunks.push(bytes);
    if ((unread.size += bytes.length) > MAX_UNREAD_BYTES) this.catchUp();
  }

  /** Reads what has passed of the request and was left for later. */
  catchUp(): void {
    if (!this.#unread) return;
    const { chunks, timer } = this.#unread;
    this.#unread = undefined;
    clearTimeout(timer);
    this.#keepRequest(this.#requestText.decode(borrowedConcat(chunks)));
  }

  /** An MCP request is needed at its end, to pair it with its reply. */
  #mayWait(bytes: Uint8Array): boolean {
    const { wire, response } = this.exchange;
    return this.#unread !== undefined ||
      (wire === "model" && !response && bytes.length >= LONG_CHUNK_BYTES && this.#requestText.isPlain &&
        !this.#requestText.transcript);
  }

  #keepRequest(text: string): void {
    const { request } = this.exchange;
    const kept = text.slice(0, this.options.maxRequest - (request.body?.length ?? 0));
    if (kept) request.body = (request.body ?? "") + kept;
    request.omitted = text.length - kept.length + this.#requestText.skipped || undefined;
  }

  async requestEnd(): Promise<void> {
    const { channel } = this.options;
    if (!channel || this.#ended || this.exchange.response) return;
    this.#adopted = await channel.adopt(this.exchange, rpcMessages(this.exchange.request.body));
    if (this.#adopted) this.stretches.release();
  }

  begin(
    status: number,
    headers: Record<string, string>,
    onEndpoint?: (to: string, channel: Channel) => void,
  ): void {
    this.catchUp();
    this.exchange.response = { status, headers, ...this.exchange.response };
    this.#responseText = new BodyText(headers);
    if (onEndpoint && !this.#adopted && /^text\/event-stream/i.test(headers["content-type"] ?? "")) {
      this.#events = new EventLog(this.stretches, onEndpoint);
    }
  }

  async responseChunk(bytes: Uint8Array): Promise<void> {
    if (this.#ended || this.#isAccepted()) return;
    const text = await this.#responseText!.read(bytes);
    if (!text || this.#ended) return;
    if (this.#events) await this.#events.add(text);
    else keepChunk(this.exchange, text);
  }

  /** Only the first ending counts. */
  end(ending: Ending = {}): Promise<void> {
    return this.#ended ??= this.#end(ending);
  }

  async #end({ cut, failure = this.#responseText?.failure }: Ending): Promise<void> {
    this.catchUp();
    this.#requestText.close();
    this.#responseText?.close();
    const transcript = this.#responseText?.transcript;
    const torn = transcript?.end();
    if (torn) keepChunk(this.exchange, torn);
    if (transcript && !this.exchange.response!.omitted) this.exchange.response!.base64 = transcript.base64;
    const skipped = this.#responseText?.skipped;
    if (skipped) this.exchange.response!.omitted = skipped;
    if (this.#events) await this.#events.end({ cut, failure });
    else if (!this.#adopted) await this.stretches.flush({ cut, failure });
    else if (!this.#isAccepted()) await this.options.channel!.end(this.exchange, { cut, failure });
  }

  /** On the old SSE transport the response is only a receipt. */
  #isAccepted(): boolean {
    return this.#adopted && (this.exchange.response?.status ?? Infinity) < 300;
  }
}
