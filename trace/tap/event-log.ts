import { createParser, type EventSourceMessage } from "eventsource-parser";
import { mintId } from "../../base/ids.ts";
import type { JsonObject } from "../../base/json.ts";
import { keepChunk } from "../../mcp/exchange.ts";
import { isReply, type RpcReply } from "../../mcp/jsonrpc.ts";
import { awaitedIds, Channel, rpcMessages } from "./channel.ts";
import { type Ending, STRETCH_CHARACTERS, type Stretches } from "./stretches.ts";

const STRETCH_MS = 250;
const MAX_EVENT_CHARACTERS = 16 * 2 ** 20;
const LAST_MODEL_EVENT = /^(message_stop|response\.(completed|failed|incomplete))$/;
const EVENT_END = /^[^]*(?:\n\r?\n|\r\r)/;

/**
 * Decides when an SSE response goes on record, since its end may never come. One that owes a reply is recorded as
 * soon as it has it. Whatever else an MCP server streams is recorded in stretches.
 */
export class EventLog {
  readonly #events: EventSourceMessage[] = [];
  readonly #parser = createParser({
    onEvent: (event) => this.#events.push(event),
    onError: (error) => this.#overlong ||= error.type === "max-buffer-size-exceeded",
    maxBufferSize: MAX_EVENT_CHARACTERS,
  });
  readonly #sent: JsonObject[];
  readonly #awaited: Set<unknown>;
  #overlong = false;
  #hasEvents = false;
  /** Only on the old SSE transport. */
  #channel?: Channel;

  constructor(
    private readonly stretches: Stretches,
    private readonly onEndpoint: (address: string, channel: Channel) => void,
  ) {
    const { wire, request } = stretches.first;
    this.#sent = wire === "mcp" ? rpcMessages(request.body) : [];
    this.#awaited = awaitedIds(this.#sent.filter(({ method }) => method !== "subscriptions/listen"));
  }

  get awaitsReply(): boolean {
    const { first, open } = this.stretches;
    return first.wire === "model" ? open !== undefined : this.#awaited.size > 0 || !!this.#channel?.busy;
  }

  async add(text: string): Promise<void> {
    const { stretches } = this;
    if (stretches.first.wire === "model") {
      if (!stretches.open) return;
      keepChunk(stretches.open, text);
      if (this.#parse(text).some(endsModelReply)) await stretches.flush();
      return;
    }
    const exchange = stretches.current();
    keepChunk(exchange, text);
    let answered = false;
    for (const event of this.#parse(text)) answered = await this.#readMcpEvent(event) || answered;
    if (this.#awaited.size > 0) return;
    if (answered || exchange.response!.body!.length > STRETCH_CHARACTERS) await this.#flush();
    else if (this.#hasEvents) stretches.flushAfter(STRETCH_MS, () => this.#flush());
  }

  async end(ending: Ending): Promise<void> {
    const { stretches } = this;
    const { wire, request } = stretches.first;
    // How a listening stream ended is worth a row. That a finished reply ended is not.
    if (wire === "mcp" && request.method === "GET") stretches.current();
    else if (stretches.open !== stretches.first && !this.#hasEvents) stretches.release();
    await stretches.flush(ending);
    await this.#channel?.close({ ...ending, cut: ending.cut ?? "server_closed" });
  }

  #parse(text: string): EventSourceMessage[] {
    if (this.#overlong) this.#parser.reset();
    this.#overlong = false;
    this.#parser.feed(text);
    return this.#events.splice(0);
  }

  /** True for a reply that only this stream's rows will hold. */
  async #readMcpEvent({ event, data }: EventSourceMessage): Promise<boolean> {
    this.#hasEvents ||= data !== "";
    if (event === "endpoint") {
      const { first, watcher } = this.stretches;
      const sessionId = this.stretches.current().sessionId = first.sessionId ??= mintId("sse_");
      this.#channel ??= new Channel(watcher, { scope: first.scope, server: first.server, sessionId });
      this.onEndpoint(data, this.#channel);
      return false;
    }
    const messages = rpcMessages(data);
    if (await this.#channel?.claim(data, messages)) return false;
    const replies = messages.filter(isReply);
    for (const reply of replies) if (this.#awaited.delete(reply.id)) this.#noteReply(reply);
    return replies.length > 0;
  }

  /** Spares the row a second parse of both bodies. */
  #noteReply(reply: JsonObject): void {
    const { first } = this.stretches;
    if (this.#sent.length > 1 || first.response?.omitted || "method" in reply) return;
    first.handled = [{ request: this.#sent[0]!, reply: reply as unknown as RpcReply }];
  }

  /** An event that has only begun moves to the next stretch, so that no message or secret is cut in two. */
  #flush(): void | Promise<void> {
    const { stretches } = this;
    const response = stretches.open?.response;
    if (!response?.body) return;
    const whole = response.omitted ? response.body : EVENT_END.exec(response.body)?.[0];
    if (whole === undefined) return stretches.cancelFlush();
    const rest = response.body.slice(whole.length);
    response.body = whole;
    for (let excess = rest.length; excess > 0 && response.chunks?.length;) {
      const [ms, length] = response.chunks.pop()!;
      if (length > excess) response.chunks.push([ms, length - excess]);
      excess -= length;
    }
    this.#hasEvents = false;
    const recorded = stretches.flush();
    if (rest) keepChunk(stretches.current(), rest);
    return recorded;
  }
}

function endsModelReply({ event, data }: EventSourceMessage): boolean {
  return data === "[DONE]" || LAST_MODEL_EVENT.test(event ?? "");
}
