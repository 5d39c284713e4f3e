import { UserError } from "../../base/errors.ts";
import { mintId } from "../../base/ids.ts";
import { quote } from "../../base/text.ts";
import { TEMPLATE_MARKERS } from "../../clients/templates.ts";
import { within } from "../../mcp/client/link.ts";
import { type Exchange, preciseNow, type Watcher } from "../../mcp/exchange.ts";
import { rowsOf } from "../../trace/model-rows.ts";
import { Recorder, type Sink } from "../../trace/recorder.ts";
import type { Row } from "../../trace/row.ts";

/** A reply is acted on as soon as it is read, which is a moment before its stream ends. */
const STREAM_END_MS = 250;

export interface TapeOptions {
  /** Minted where absent. */
  chatId?: string;
  /** Gets each row once, as it is made. */
  sink?: Sink;
  warn?: (message: string) => void;
  omitUserText?: boolean;
}

/** The rows of one stretch of a client's work: its handshake, or a turn. */
export class Tape implements Watcher {
  readonly chatId: string;
  readonly #rows: Row[] = [];
  readonly #recorder: Recorder;
  readonly #open = new Map<Exchange, PromiseWithResolvers<void>>();

  constructor(readonly options: TapeOptions = {}) {
    const { chatId = mintId("chat_"), sink, warn = () => {}, omitUserText } = options;
    if (!/^[!-~]{1,200}$/.test(chatId)) {
      const rule = "It goes in a header, so it is 1 to 200 characters of ASCII without spaces.";
      throw new UserError(`Cannot use the chat id ${quote(chatId)}. ${rule}`);
    }
    this.chatId = chatId;
    const keep: Sink = (line, row) => {
      if (row.event !== "pending") this.#rows.push(JSON.parse(line));
    };
    const markers = omitUserText ? TEMPLATE_MARKERS : undefined;
    this.#recorder = new Recorder(sink ? [keep, sink] : [keep], warn, (one) => rowsOf(one, markers));
  }

  /** The finished exchanges, in the order in which they began. */
  get rows(): Row[] {
    return this.#rows.toSorted((a, b) => a.at.localeCompare(b.at));
  }

  lingering(exchange: Exchange): void {
    this.#open.set(exchange, Promise.withResolvers());
    this.#recorder.lingering(exchange);
  }

  async finished(exchange: Exchange): Promise<void> {
    const open = this.#open.get(exchange);
    if (!this.#open.delete(exchange)) return;
    await this.#recorder.finished(exchange);
    open?.resolve();
  }

  /** Puts every exchange on record. One that stays open is recorded as far as it came. */
  async settle(): Promise<void> {
    if (this.#open.size === 0) return;
    await within(STREAM_END_MS, Promise.all([...this.#open.values()].map((open) => open.promise)));
    for (const exchange of [...this.#open.keys()]) {
      Object.assign(exchange, { cut: "client_closed", durationMs: preciseNow() - exchange.startedAt });
      await this.finished(exchange);
    }
  }
}
