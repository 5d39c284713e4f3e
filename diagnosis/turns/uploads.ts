import { LRUCache } from "lru-cache";
import { clip } from "../../base/text.ts";
import { parseCaptured } from "../../base/captured.ts";
import { pathOf } from "../../wires/request-parts.ts";
import type { ModelExchange } from "./exchanges.ts";

const UPLOAD_MS = 5 * 60_000;

/** The requests to a model that were still arriving when their rows were made. Half of one fits no turn. */
export class Uploads {
  readonly #byId = new LRUCache<string, ModelExchange>({ max: 1000 });

  /** When the oldest began. */
  get since(): number {
    return Math.min(...[...this.#byId.values()].map(({ start }) => start).filter(Number.isFinite));
  }

  /** Whether it is such a request, which is then held. Its end, or another try, may yet carry a turn on. */
  holds(exchange: ModelExchange): boolean {
    const { row: { id = "", request, response, cut }, round, pending, unread } = exchange;
    this.#byId.delete(id);
    if (unread || round.continues || round.messages.length + round.tools.length > 0) return false;
    if (!pending && (cut !== "client_closed" || !request?.body || request.omitted)) return false;
    if (response || parseCaptured(request?.body) !== undefined) return pending;
    // Nothing is read from half a body, which may be huge.
    this.#byId.set(id, { ...exchange, row: { ...exchange.row, request: { ...request, body: undefined } } });
    return true;
  }

  /** Those that had not ended long before a time, or that the client broke off, as requests that cannot be read. */
  giveUp(time: number, waitingMs = 0): ModelExchange[] {
    const stalled = [...this.#byId.entries()].reverse()
      .filter(([, { start, end, pending }]) =>
        time === Infinity || time - start >= UPLOAD_MS || (!pending && time - end > waitingMs)
      );
    return stalled.map(([id, exchange]) => {
      this.#byId.delete(id);
      const { method = "POST", url } = exchange.row.request!;
      return {
        ...exchange,
        blind: true,
        arriving: true,
        unread: `${method} ${clip(pathOf(url) || "/", 200)}`,
      };
    });
  }
}
