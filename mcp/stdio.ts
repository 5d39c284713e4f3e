import { mintId } from "../base/ids.ts";
import { asObject } from "../base/json.ts";
import { readLines } from "../base/lines.ts";
import { formatBytes } from "../base/text.ts";
import { checkBatch, noBatches } from "./batch.ts";
import type { Call, Link, Peer } from "./call.ts";
import { damagedCall, halfOfReplies } from "./damage.ts";
import { type Exchange, type Handled, keepChunk, preciseNow, type Watcher } from "./exchange.ts";
import {
  checkMessage,
  idOf,
  invalidRequest,
  isRequest,
  parseJson,
  RpcError,
  type RpcNotification,
  type RpcRequest,
} from "./jsonrpc.ts";
import type { McpServer } from "./server.ts";
import { claimedRevision, statelessPeer } from "./stateless.ts";

/** The process is the session, so it does not expire. */
const SESSION_TTL_MS = 10 * 365 * 86_400_000;

/** The stdio transport: one JSON message a line, each way. */
export class StdioConnection {
  readonly #channel = mintId("stdio_");
  readonly #unanswered = new Set<Promise<void>>();
  readonly #dropping = Promise.withResolvers<void>();
  #dropped = false;
  #peer?: Peer;
  #stopWatching?: () => void;

  constructor(
    private readonly server: McpServer,
    private readonly watcher: Watcher,
    private readonly write: (line: string) => void,
  ) {}

  /** Serves until the input ends, or a fault drops the connection. Calls may still be running then. */
  read(input: AsyncIterable<Uint8Array>): Promise<void> {
    return Promise.race([this.#readAll(input), this.#dropping.promise]);
  }

  /** Resolves once every request that was read has had its reply written. */
  async drained(): Promise<void> {
    await Promise.all(this.#unanswered);
    this.#stopWatching?.();
  }

  async #readAll(input: AsyncIterable<Uint8Array>): Promise<void> {
    for await (const line of readLines(input, this.server.settings.maxRequestBytes)) {
      if (this.#dropped) return;
      if (line === null || line.trim()) await this.#receive(line);
    }
  }

  async #receive(line: string | null): Promise<void> {
    const { maxRequestBytes, maxDepth } = this.server.settings;
    const calls: Call[] = [];
    const exchange = this.#exchange(line ?? undefined, calls);
    let body: unknown;
    try {
      if (line === null) {
        throw invalidRequest(
          `The message is past the limit of ${formatBytes(maxRequestBytes)} (--max-request-mb).`,
        );
      }
      body = parseJson(line, maxDepth);
      const link = this.#linkFor(exchange);
      const batch = Array.isArray(body) ? body : undefined;
      const batchPeer = batch && await this.#batchPeer();
      for (const message of batchPeer ? checkBatch(batch, batchPeer.revision) : [checkMessage(body)]) {
        if (isRequest(message)) {
          calls.push(this.server.start(message, batchPeer ?? await this.#peerOf(message), link));
        } else this.server.accept(message, this.#channel);
      }
    } catch (error) {
      return await this.#finish(exchange, RpcError.from(error).replyTo(idOf(body)));
    }
    const answering = this.#answer(exchange, calls, Array.isArray(body));
    this.#unanswered.add(answering);
    answering.then(() => this.#unanswered.delete(answering));
  }

  async #answer(exchange: Exchange, calls: Call[], batch: boolean): Promise<void> {
    this.watcher.lingering(exchange);
    for (const call of calls) await call.ended;
    const damage = damagedCall(calls)?.damage?.kind;
    if (this.#dropped || damage === "drop") return await this.#drop(exchange, calls, batch);
    if (damage === "truncate") return await this.#send(exchange, `${halfOfReplies(calls, batch)}\n`);
    const replies = calls.flatMap((call) => call.reply ?? []);
    if (replies.length < calls.length) exchange.cut = "cancelled";
    await this.#finish(exchange, batch && replies.length > 0 ? replies : replies[0]);
  }

  /** The first exchange to come here gets half a line. The others that were open get nothing. */
  async #drop(exchange: Exchange, calls: Call[], batch: boolean): Promise<void> {
    const half = this.#dropped ? undefined : halfOfReplies(calls, batch);
    for (const call of calls) call.reply = undefined;
    exchange.cut = "server_closed";
    this.#dropped = true;
    this.server.abandon(this.#channel);
    await this.#send(exchange, half);
    this.#dropping.resolve();
  }

  #finish(exchange: Exchange, reply: unknown): Promise<void> {
    return this.#send(exchange, reply === undefined ? undefined : `${JSON.stringify(reply)}\n`);
  }

  async #send(exchange: Exchange, line: string | undefined): Promise<void> {
    if (line) keepChunk(exchange, line);
    exchange.durationMs = preciseNow() - exchange.startedAt;
    await this.watcher.finished(exchange);
    if (line) this.write(line);
  }

  /** No request carries such a message, so it is an exchange of its own. */
  #announce(message: RpcNotification): Promise<void> {
    return this.#finish(this.#exchange(undefined, [{ request: message }]), message);
  }

  #exchange(body: string | undefined, handled: Handled[]): Exchange {
    return { wire: "mcp", startedAt: preciseNow(), sessionId: this.#channel, request: { body }, handled };
  }

  #linkFor(exchange: Exchange): Link {
    const send = (message: unknown): boolean => {
      const line = `${JSON.stringify(message)}\n`;
      keepChunk(exchange, line);
      this.write(line);
      return true;
    };
    return { scope: "", address: "stdio", headers: {}, channel: this.#channel, send };
  }

  async #peerOf(request: RpcRequest): Promise<Peer> {
    const { server } = this;
    const opening = request.method === "initialize";
    const onlyStateless = server.sessionRevisions.length === 0 && !opening;
    if (server.speaksStateless && (claimedRevision(request) !== undefined || onlyStateless)) {
      return statelessPeer(asObject(request.params?._meta), server.settings.revisions);
    }
    if (opening) {
      const peer = this.#peer = server.negotiate(request, SESSION_TTL_MS);
      this.#stopWatching?.();
      this.#stopWatching = server.changes.watchSession(
        peer.session!,
        "",
        (message) => this.#announce(message),
      );
      return peer;
    }
    // A client may ping before the handshake.
    if (request.method === "ping" && !this.#peer) {
      return { revision: server.sessionRevisions.at(-1)!, capabilities: {}, state: {} };
    }
    return await this.#session();
  }

  /** Only a session can send a batch, so all its members are that session's. */
  #batchPeer(): Promise<Peer> {
    const { sessionRevisions, settings } = this.server;
    if (sessionRevisions.length === 0) throw noBatches(settings.revisions.at(-1)!);
    return this.#session();
  }

  async #session(): Promise<Peer> {
    if (!this.#peer) throw invalidRequest("There is no session yet. Send initialize first.");
    return { ...this.#peer, state: await this.server.sessions.stateOf(this.#peer.session!) };
  }
}
