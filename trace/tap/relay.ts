import type { Buffer } from "node:buffer";
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { reasonOf } from "../../base/errors.ts";
import { sleep } from "../../base/sleep.ts";
import { within } from "../../mcp/client/link.ts";
import type { Channel } from "./channel.ts";
import { causeOf, type Dialer } from "./dial.ts";
import { mappingEndpoint } from "./endpoint-event.ts";
import { endToEnd, recordOf } from "./headers.ts";
import type { HttpLog } from "./http-log.ts";
import { pump } from "./pump.ts";
import { answerWith } from "./refusal.ts";
import type { Refusal } from "../../base/refusal.ts";
import type { Destination } from "./router.ts";
import { SocketLog } from "./socket-log.ts";
import type { Ending } from "./stretches.ts";
import { tunnel } from "./tunnel.ts";
import { displayUrl } from "./upstreams.ts";

/** How long an answer that comes before the end of its request waits, so that the row has the request whole. */
export const EARLY_ANSWER_MS = 250;

export interface Limit {
  bytes: number;
  refusal: Refusal;
}

/** A request, where it goes, and what becomes of the addresses in the answer. */
export interface Passage {
  request: IncomingMessage;
  destination: Destination;
  mapLocation(location: string): string;
  mapChallenge?(challenge: string): string;
  mapEndpoint?(address: string): string;
  followEndpoint(address: string, channel: Channel): void;
}

/** One request on its way to an upstream, and the answer on its way back. */
export class Relay {
  #outgoing?: ClientRequest;
  #sent?: Promise<void>;
  #connected = false;
  /** Someone has begun to answer the client: the upstream, or the tap. */
  #answering = false;
  #socket?: { log: SocketLog; server: Socket };

  constructor(
    private readonly passage: Passage,
    private readonly response: ServerResponse,
    private readonly log: HttpLog,
  ) {}

  get awaitsReply(): boolean {
    return !this.#socket && this.log.awaitsReply;
  }

  /** Resolves once the exchange is over and on record. */
  async run(dialer: Dialer, limit: Limit): Promise<void> {
    const { request, destination } = this.passage;
    const over = Promise.withResolvers<void>();
    const step = (work: Promise<void>): void => {
      work.catch((error) => this.abort({ failure: `The tap cannot pass this on: ${reasonOf(error)}.` }));
    };
    this.response.on("close", () => this.#socket || over.resolve(this.#clientClosed()));
    try {
      const outgoing = this.#outgoing = dialer.open(request, destination, () => this.#connected = true);
      outgoing.on("response", (answer) => step(this.#passResponse(answer)))
        .on("upgrade", (answer, socket, head) => over.resolve(this.#passSocket(answer, socket, head)))
        .on("continue", () => request.headers.expect && this.response.writeContinue())
        .on("error", (error) => step(this.#failed(error)));
      step(this.#sent = this.#passRequest(outgoing, limit));
    } catch (error) {
      step(
        this.#refuse({ status: 400, message: `The tap cannot pass this request on: ${reasonOf(error)}.` }),
      );
    }
    await over.promise;
  }

  /** Breaks off both sides, after what has been written to the client. */
  async abort(ending: Ending): Promise<void> {
    this.#answering = true;
    await (this.#socket?.log ?? this.log).end(ending);
    this.#outgoing?.destroy();
    this.#socket?.server.destroy();
    const { socket, httpVersion } = this.passage.request;
    // Without chunks, a close is how a body ends.
    if (httpVersion === "1.0" && !socket.destroyed) socket.resetAndDestroy();
    else socket.destroySoon();
  }

  async #clientClosed(): Promise<void> {
    this.#answering = true;
    const ended = this.log.end({ cut: "client_closed" });
    // This does nothing to a request that has run to its end.
    this.#outgoing?.destroy();
    await ended;
  }

  async #passRequest(outgoing: ClientRequest, limit: Limit): Promise<void> {
    const { request } = this.passage;
    if (request.headers.expect) outgoing.flushHeaders();
    let size = 0;
    const whole = await pump(request, outgoing, async (bytes) => {
      size += bytes.length;
      if (size <= limit.bytes) return await this.log.requestChunk(bytes);
      if (!this.#answering) this.#refuse(limit.refusal).catch(() => {});
      outgoing.destroy();
    });
    if (!whole) return void outgoing.destroy();
    await this.log.requestEnd();
    outgoing.end(() => this.log.catchUp());
  }

  async #passResponse(answer: IncomingMessage): Promise<void> {
    const { passage, response, log } = this;
    this.#answering = true;
    const status = answer.statusCode!;
    const bodiless = passage.request.method === "HEAD" || status === 204 || status === 304;
    let remaining = bodiless ? 0 : Number(answer.headers["content-length"] ?? Infinity);
    const headers = endToEnd(
      answer.rawHeaders,
      answer.headers.connection,
      (name, value) => {
        if (name === "location") return passage.mapLocation(value);
        const to = name === "www-authenticate" && passage.mapChallenge ? passage.mapChallenge(value) : value;
        if (to !== value) log.exchange.rewritten = [{ field: name, from: value, to }];
        return to;
      },
    );
    response.sendDate = false;
    response.writeHead(status, answer.statusMessage, headers);
    const begun = this.#requestRead().then(() => {
      log.begin(status, recordOf(answer.rawHeaders), passage.followEndpoint);
      if (remaining > 0 && !answer.complete) response.flushHeaders();
    });
    const mayNameEndpoint = passage.request.method === "GET" && remaining === Infinity &&
      /^text\/event-stream/i.test(answer.headers["content-type"] ?? "");
    const sink = mayNameEndpoint && passage.mapEndpoint
      ? mappingEndpoint(response, passage.mapEndpoint)
      : response;
    const whole = await pump(answer, sink, async (bytes) => {
      await log.responseChunk(bytes);
      remaining -= bytes.length;
      // With a stated length, these bytes are the end that the client sees.
      if (remaining <= 0) await log.end();
    }, begun);
    if (!whole) {
      return await this.abort({ cut: "server_closed", failure: "The upstream broke off its response." });
    }
    await log.end();
    response.addTrailers(answer.trailers);
    response.end();
  }

  async #passSocket(answer: IncomingMessage, server: Socket, head: Buffer): Promise<void> {
    this.#answering = true;
    const client = this.passage.request.socket;
    this.response.detachSocket(client);
    if (head.length > 0) server.unshift(head);
    server.setTimeout(0);
    this.log.begin(answer.statusCode!, recordOf(answer.rawHeaders));
    this.#socket = { server, log: new SocketLog(this.log.stretches) };
    await tunnel(client, server, answer, this.#socket.log);
  }

  async #failed(error: Error & { code?: string }): Promise<void> {
    if (this.#answering) return;
    this.#answering = true;
    await this.#requestRead();
    const url = displayUrl(this.passage.destination.upstream);
    if (this.#connected && !error.code?.startsWith("HPE_")) {
      return await this.abort({
        cut: "server_closed",
        failure: `${url} closed the connection without an answer.`,
      });
    }
    const message = `The tap cannot reach ${url}: ${causeOf(error)}`;
    await this.#refuse({ status: 502, message }, { cut: "unreachable", failure: message });
  }

  #refuse(refusal: Refusal, ending?: Ending): Promise<void> {
    this.#answering = true;
    return answerWith(refusal, this.response, this.log, ending);
  }

  async #requestRead(): Promise<void> {
    if (!this.#outgoing?.writableEnded) await within(EARLY_ANSWER_MS, this.#sent!.catch(() => {}));
  }
}

/** Gives calls that await a reply some time, and then breaks off all that is open. */
export async function endRelays(running: Set<Relay>, graceMs: number): Promise<void> {
  const deadline = performance.now() + graceMs;
  while (performance.now() < deadline && [...running].some((relay) => relay.awaitsReply)) await sleep(20);
  await Promise.all([...running].map((relay) => {
    return relay.abort({
      cut: "server_closed",
      failure: relay.awaitsReply ? "The tap was stopped." : undefined,
    });
  }));
}
