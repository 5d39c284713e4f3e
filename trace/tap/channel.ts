import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type Exchange, keepChunk, preciseNow, type Watcher } from "../../mcp/exchange.ts";
import { isReply, isRequest } from "../../mcp/jsonrpc.ts";
import { parseMessage } from "../mcp-messages.ts";
import { type Ending, finish } from "./stretches.ts";

const MAX_OPEN_REQUESTS = 1000;
const MAX_OPEN_CHARACTERS = 64 * 2 ** 20;

type Place = Pick<Exchange, "scope" | "server" | "sessionId">;

interface Waiting {
  exchange: Exchange;
  ids: Set<unknown>;
  progressToken: unknown;
}

/** The JSON-RPC messages in a text: one, or a batch. Anything else gives none. */
export function rpcMessages(text: string | undefined): JsonObject[] {
  const value = parseMessage(text?.startsWith("\uFEFF") ? text.slice(1) : text);
  return (Array.isArray(value) ? value : [value]).filter(isObject)
    .filter((message) => "method" in message || isReply(message));
}

/** The ids that a reply is owed for. */
export function awaitedIds(messages: JsonObject[]): Set<unknown> {
  return new Set(messages.filter(isRequest).map(({ id }) => id));
}

/** Pairs MCP requests with their replies, where the transport does not: on stdio, a WebSocket or the old SSE. */
export class Channel {
  readonly #waiting: Waiting[] = [];
  #characters = 0;
  #ending?: Ending;

  constructor(
    private readonly watcher: Watcher,
    private readonly place: Place,
    private readonly now: () => number = preciseNow,
  ) {}

  get busy(): boolean {
    return this.#waiting.length > 0;
  }

  async fromClient(text: string): Promise<void> {
    const exchange = this.#exchange({ body: text });
    const messages = rpcMessages(text);
    if (messages.length === 0) exchange.failure = `The client sent what is not JSON-RPC: ${quote(text)}`;
    this.watcher.lingering(exchange);
    if (!await this.adopt(exchange, messages)) await finish(this.watcher, exchange, {}, this.now());
  }

  /** Takes over an exchange that awaits a reply. Where it awaits none, the result is false. */
  async adopt(exchange: Exchange, messages: JsonObject[]): Promise<boolean> {
    const ids = awaitedIds(messages);
    exchange.sessionId = this.place.sessionId;
    if (ids.size > 0) {
      const { progressToken } = asObject(asObject(messages[0]!.params)._meta);
      this.#waiting.push({ exchange, ids, progressToken });
      this.#characters += exchange.request.body?.length ?? 0;
    }
    for (const { method, params } of messages) {
      const cancelled = method === "notifications/cancelled" && this.#awaiting(asObject(params).requestId);
      if (cancelled) await this.end(cancelled.exchange, { cut: "cancelled" });
    }
    while (this.#waiting.length > MAX_OPEN_REQUESTS || this.#characters > MAX_OPEN_CHARACTERS) {
      const failure = "The tap stopped waiting for this reply, since too many requests were open.";
      await this.end(this.#waiting[0]!.exchange, { failure });
    }
    if (this.#ending) await this.close(this.#ending);
    return ids.size > 0;
  }

  /** Gives a message a row of its own unless it belongs to a request. */
  async fromServer(text: string): Promise<void> {
    const messages = rpcMessages(text);
    if (await this.claim(text, messages)) return;
    const junk = messages.length === 0;
    await this.note(
      text,
      junk ? `The server sent what is not JSON-RPC: ${quote(text)}` : strayReply(messages),
    );
  }

  /** Adds replies and progress to the requests that they belong to. False where there is none. */
  async claim(text: string, messages: JsonObject[]): Promise<boolean> {
    const owners = new Set<Waiting>();
    for (const message of messages) {
      const owner = isReply(message) ? this.#awaiting(message.id) : this.#progressing(message);
      if (!owner) continue;
      owners.add(owner);
      if (isReply(message)) owner.ids.delete(message.id);
    }
    for (const { exchange, ids } of owners) {
      // The body is read as JSON Lines, and a WebSocket message may span lines.
      keepChunk(exchange, `${text.replaceAll("\n", " ")}\n`, this.now());
      if (ids.size === 0) await this.end(exchange);
    }
    return owners.size > 0;
  }

  /** A row for what belongs to no request. */
  async note(body: string | undefined, failure: string | undefined, cut?: Exchange["cut"]): Promise<void> {
    const exchange = this.#exchange({});
    exchange.handled = [{ request: {}, notes: { event: "stream" } }];
    if (body !== undefined) keepChunk(exchange, body, this.now());
    await finish(this.watcher, exchange, { cut, failure }, this.now());
  }

  async end(exchange: Exchange, ending?: Ending): Promise<void> {
    const at = this.#waiting.findIndex((waiting) => waiting.exchange === exchange);
    if (at === -1) return;
    this.#waiting.splice(at, 1);
    this.#characters -= exchange.request.body?.length ?? 0;
    await finish(this.watcher, exchange, ending, this.now());
  }

  /** Ends every request that is open, and any that comes later. */
  async close(ending: Ending): Promise<void> {
    this.#ending = ending;
    while (this.#waiting[0]) await this.end(this.#waiting[0].exchange, ending);
  }

  #awaiting(id: unknown): Waiting | undefined {
    return this.#waiting.find(({ ids }) => ids.has(id));
  }

  #progressing({ method, params }: JsonObject): Waiting | undefined {
    const token = asObject(params).progressToken;
    if (method !== "notifications/progress" || token === undefined) return;
    return this.#waiting.find(({ progressToken }) => progressToken === token);
  }

  #exchange(request: Exchange["request"]): Exchange {
    return { wire: "mcp", ...this.place, startedAt: this.now(), request };
  }
}

function strayReply(messages: JsonObject[]): string | undefined {
  const reply = messages.find(isReply);
  if (reply) return `The server replied with the id ${quote(reply.id)}, which no open request has.`;
}
