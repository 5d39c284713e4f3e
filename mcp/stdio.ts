import { mintId } from "../base/ids.ts";
import { readLines } from "../base/lines.ts";
import { formatBytes } from "../base/text.ts";
import type { Call, Link } from "./call.ts";
import { ConnectionPeer } from "./connection-peer.ts";
import { damagedCall, halfOfReplies } from "./damage.ts";
import { type Exchange, type Handled, keepChunk, preciseNow, type Watcher } from "./exchange.ts";
import { idOf, invalidRequest, parseJson, RpcError, type RpcNotification } from "./jsonrpc.ts";
import type { McpServer } from "./server.ts";

/** The process is the session, so it does not expire. */
const SESSION_TTL_MS = 10 * 365 * 86_400_000;

/** The stdio transport: one JSON message a line, each way. */
export class StdioConnection {
  readonly #channel = mintId("stdio_");
  readonly #unanswered = new Set<Promise<void>>();
  readonly #dropping = Promise.withResolvers<void>();
  #dropped = false;
  readonly #peer: ConnectionPeer;

  constructor(
    private readonly server: McpServer,
    private readonly watcher: Watcher,
    private readonly write: (line: string) => void,
  ) {
    this.#peer = new ConnectionPeer(server, (message) => this.#announce(message), SESSION_TTL_MS);
  }

  /** Serves until the input ends, or a fault drops the connection. Calls may still be running then. */
  read(input: AsyncIterable<Uint8Array>): Promise<void> {
    return Promise.race([this.#readAll(input), this.#dropping.promise]);
  }

  /** Resolves once every request that was read has had its reply written. */
  async drained(): Promise<void> {
    await Promise.all(this.#unanswered);
    this.#peer.close();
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
      await this.#peer.take(body, this.#linkFor(exchange), calls);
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

  #linkFor(exchange: Exchange): Link & { channel: string } {
    const send = (message: unknown): boolean => {
      const line = `${JSON.stringify(message)}\n`;
      keepChunk(exchange, line);
      this.write(line);
      return true;
    };
    return { scope: "", address: "stdio", headers: {}, channel: this.#channel, send };
  }
}
