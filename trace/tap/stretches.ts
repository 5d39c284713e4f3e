import { type Exchange, preciseNow, type Watcher } from "../../mcp/exchange.ts";

/** A stretch ends once it holds this much. */
export const STRETCH_CHARACTERS = 2 ** 20;

export type Ending = Pick<Exchange, "cut" | "failure">;

/** Puts an exchange on record. */
export function finish(
  watcher: Watcher,
  exchange: Exchange,
  ending: Ending = {},
  at = preciseNow(),
): void | Promise<void> {
  exchange.cut = ending.cut;
  exchange.failure ??= ending.failure;
  exchange.durationMs = at - exchange.startedAt;
  return watcher.finished(exchange);
}

/** A connection that may live for ever, put on record as a series of exchanges so that none grows without end. */
export class Stretches {
  /** What is not yet on record. */
  open?: Exchange;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(readonly watcher: Watcher, readonly first: Exchange) {
    this.open = first;
    watcher.lingering(first);
  }

  /** The open stretch, or a new one with the first's headers and no bodies. */
  current(): Exchange {
    const { wire, scope, server, sessionId, request: { method, url, headers }, response } = this.first;
    return this.open ??= {
      wire,
      scope,
      server,
      sessionId,
      startedAt: preciseNow(),
      request: { method, url, headers },
      response: response && { status: response.status, headers: response.headers },
    };
  }

  /** Runs `flush` after a wait, unless the stretch ends first. A later call does not put that off. */
  flushAfter(ms: number, flush: () => void): void {
    this.#timer ??= setTimeout(flush, ms);
  }

  cancelFlush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  flush(ending?: Ending): void | Promise<void> {
    const exchange = this.release();
    if (exchange) return finish(this.watcher, exchange, ending);
  }

  /** Gives up the open stretch without a record. */
  release(): Exchange | undefined {
    const { open } = this;
    this.cancelFlush();
    this.open = undefined;
    return open;
  }
}
