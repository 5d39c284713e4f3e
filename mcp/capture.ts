import { reasonOf } from "../base/errors.ts";
import { type Exchange, headerRecord, keepChunk, preciseNow, type Watcher } from "./exchange.ts";

export type Fetch = (request: Request) => Response | Promise<Response>;

/** Where a captured exchange belongs. */
export type Origin = Pick<Exchange, "wire" | "scope" | "server">;

/** A `fetch` that reports each exchange. The response passes through unchanged, chunk by chunk. */
export function capturing(watcher: Watcher, origin: Origin, send: Fetch = fetch): Fetch {
  return async (request) => {
    const { method, url, signal } = request;
    const body = request.body ? await request.clone().text() : undefined;
    const capture = new Capture(watcher, origin, {
      method,
      url,
      headers: headerRecord(request.headers),
      body,
    });
    let response: Response;
    try {
      response = await send(request);
    } catch (error) {
      await (signal.aborted ? capture.end("client_closed") : capture.end("unreachable", reasonOf(error)));
      throw error;
    }
    capture.begin(response.status, headerRecord(response.headers));
    if (!response.body) return await capture.end(), response;
    return new Response(capture.watch(response.body, signal), response);
  };
}

/** One exchange between two other parties, while it is under way. */
export class Capture {
  readonly exchange: Exchange;
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #ended = false;
  /** A signal may live as long as a connection, and a listener left on it would keep every exchange. */
  #unlisten?: () => void;

  constructor(private readonly watcher: Watcher, origin: Origin, request: Exchange["request"]) {
    this.exchange = { ...origin, startedAt: preciseNow(), request };
    watcher.lingering(this.exchange);
  }

  begin(status: number, headers: Record<string, string>): void {
    this.exchange.response = { status, headers };
  }

  chunk(bytes: Uint8Array): void {
    if (!this.#ended) keepChunk(this.exchange, this.#decoder.decode(bytes, { stream: true }));
  }

  /** The same bytes, kept as they pass. The exchange is on record before the reader sees the end. */
  watch(body: ReadableStream<Uint8Array>, signal?: AbortSignal): ReadableStream<Uint8Array> {
    const reader = body.getReader();
    // A caller that aborts may never read or cancel the body.
    const abort = (): unknown => this.end("client_closed");
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort);
    this.#unlisten = () => signal?.removeEventListener("abort", abort);
    return new ReadableStream({
      pull: async (controller) => {
        const { done, value } = await reader.read().catch(async (error) => {
          await this.end("server_closed", `The response broke off: ${reasonOf(error)}`);
          throw error;
        });
        if (done) return await this.end(), controller.close();
        this.chunk(value);
        controller.enqueue(value);
      },
      cancel: async (reason) => {
        await this.end("client_closed");
        await reader.cancel(reason);
      },
    });
  }

  /** Puts the exchange on record. Only the first ending counts. */
  end(cut?: Exchange["cut"], failure?: string): void | Promise<void> {
    if (this.#ended) return;
    this.#ended = true;
    this.#unlisten?.();
    Object.assign(this.exchange, { cut, failure, durationMs: preciseNow() - this.exchange.startedAt });
    return this.watcher.finished(this.exchange);
  }
}
