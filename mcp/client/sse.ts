// The HTTP+SSE transport of 2024-11-05, as a fetch that gives each reply as the body of its request's receipt.
// So one transport, one set of explanations and one way of recording serve both.
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { asObject, spelled, tryParse } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import { ConnectionError } from "./errors.ts";
import { type Fetch, labelOf, networkFault } from "./http-faults.ts";
import { MAX_REPLY_BYTES, requestId, tooLarge } from "./link.ts";

const MAX_REDIRECTS = 3;
const encoder = new TextEncoder();

export class SseSession {
  readonly #stop = new AbortController();
  /** The bodies of the requests that await a reply, by id. */
  readonly #awaiting = new Map<string, ReadableStreamDefaultController<Uint8Array>>();
  readonly #label: string;
  #endpoint?: URL;
  #ended?: ConnectionError;

  /** Unlike the user's own credentials, the token of a login follows no redirect to another path. */
  constructor(url: URL, private readonly send: Fetch, private readonly hasOwnCredentials: boolean) {
    this.#label = labelOf(url);
  }

  readonly fetch: Fetch = async (request) => {
    if (request.method !== "POST") return await this.send(request);
    const body = await request.text();
    const endpoint = this.#endpoint ?? await this.#open(request);
    if (endpoint instanceof Response) return endpoint;
    if (this.#ended) throw this.#ended;
    const sent = asObject(tryParse(body));
    const id = requestId(sent);
    if (sent.method === "notifications/cancelled") this.#finish(spelled(asObject(sent.params).requestId));
    const post = (): Promise<Response> =>
      this.#follow(endpoint, { method: "POST", headers: request.headers, body, signal: request.signal });
    if (id === undefined) return await post();
    // The reply may come before the receipt.
    const replies = new ReadableStream<Uint8Array>({
      start: (controller) => void this.#awaiting.set(String(id), controller),
      cancel: () => void this.#awaiting.delete(String(id)),
    });
    let receipt: Response | undefined;
    try {
      receipt = await post();
    } finally {
      if (!receipt?.ok) this.#finish(String(id));
    }
    const isLost = sent.method === "initialize" && [404, 405].includes(receipt.status);
    if (!receipt.ok && !isLost) return receipt;
    receipt.body?.cancel().catch(() => {});
    if (isLost) {
      throw new ConnectionError(
        "status",
        `${this.#label} speaks the old HTTP+SSE transport, and the address in its endpoint event ` +
          `(${
            oneLine(endpoint.pathname, 200)
          }) answered with HTTP ${receipt.status}. Behind a proxy, that path needs ` +
          "the proxy's prefix, and has to reach the instance that holds the stream.",
      );
    }
    return new Response(replies, { status: 202, headers: { "content-type": "text/event-stream" } });
  };

  close(): void {
    this.#stop.abort();
  }

  /** Gives where to post, or the response with which the server asks for a login. */
  async #open({ url, headers: given }: Request): Promise<URL | Response> {
    const headers = new Headers(given);
    headers.set("accept", "text/event-stream");
    headers.delete("content-type");
    const response = await this.#follow(new URL(url), { headers, signal: this.#stop.signal });
    if ([401, 403].includes(response.status)) return response;
    const greeting = Promise.withResolvers<string | undefined>();
    if (response.ok && response.body) this.#read(response.body, greeting.resolve);
    else greeting.resolve(response.body?.cancel().then(() => undefined));
    const address = await greeting.promise;
    if (address === undefined) {
      throw new ConnectionError(
        "old_transport",
        `${this.#label} answered the GET of the old HTTP+SSE transport with HTTP ${response.status} and no ` +
          'endpoint event. Check the URL. For a server of Streamable HTTP, a config entry has the type "http".',
      );
    }
    const endpoint = URL.parse(address, url);
    if (endpoint?.origin === new URL(url).origin) return this.#endpoint = endpoint;
    throw new ConnectionError(
      "old_transport",
      `${this.#label} speaks the old HTTP+SSE transport, and its endpoint event names another origin ` +
        `(${oneLine(endpoint?.origin ?? address, 200)}), which clients refuse. Have it send a path.`,
    );
  }

  /** Any other redirect would drop the body, or carry the headers to another server. */
  async #follow(url: URL, init: RequestInit, left = MAX_REDIRECTS): Promise<Response> {
    const response = await this.send(new Request(url, { ...init, redirect: "manual" }));
    const next = URL.parse(response.headers.get("location") ?? "", url);
    if (![307, 308].includes(response.status) || next?.origin !== url.origin || left === 0) return response;
    await response.body?.cancel();
    const headers = new Headers(init.headers);
    const isSamePath = next.pathname.replace(/\/$/, "") === url.pathname.replace(/\/$/, "");
    if (!isSamePath && !this.hasOwnCredentials) headers.delete("authorization");
    return await this.#follow(next, { ...init, headers }, left - 1);
  }

  async #read(body: ReadableStream<Uint8Array>, greet: (address?: string) => void): Promise<void> {
    const parser = createParser({
      maxBufferSize: MAX_REPLY_BYTES,
      onEvent: (event) => event.event === "endpoint" ? greet(event.data) : this.#deliver(event),
      onError: ({ type }) => {
        if (type === "max-buffer-size-exceeded") throw tooLarge(this.#label);
      },
    });
    const decoder = new TextDecoder();
    const feed = new WritableStream<Uint8Array>({
      write: (bytes) => parser.feed(decoder.decode(bytes, { stream: true })),
    });
    const error = await body.pipeTo(feed, { signal: this.#stop.signal }).catch((error) => error);
    this.#ended = error instanceof ConnectionError ? error : error ? networkFault(this.#label, error) : (
      new ConnectionError(
        "reply",
        `${this.#label} ended its event stream, and so the session. Check its log.`,
      )
    );
    greet();
    for (const id of this.#awaiting.keys()) this.#finish(id);
  }

  /** What is no reply goes with the newest request, since the client listens for nothing outside its own. */
  #deliver({ event = "message", data }: EventSourceMessage): void {
    if (event !== "message" || data.trim() === "") return;
    const message = tryParse(data);
    const { id, method } = asObject(message);
    const isReply = method === undefined && id != null;
    const to = isReply ? spelled(id) : [...this.#awaiting.keys()].at(-1);
    if (to === undefined) return;
    this.#awaiting.get(to)?.enqueue(encoder.encode(`data: ${data.replaceAll("\n", "\ndata: ")}\n\n`));
    // Broken JSON can only be the reply where one request is open.
    const isBroken = message === undefined && data.startsWith("{") && this.#awaiting.size === 1;
    if (isReply || isBroken) this.#finish(to);
  }

  #finish(id: string): void {
    this.#awaiting.get(id)?.close();
    this.#awaiting.delete(id);
  }
}
