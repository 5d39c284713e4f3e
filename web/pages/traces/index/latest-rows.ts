import { LRUCache } from "lru-cache";
import type { TimedRow } from "../../../../diagnosis/turns/timed-row.ts";
import type { TraceEntry } from "../../../../trace/read/read-trace.ts";

const LIMITS = { max: 600, maxSize: 16 * 2 ** 20 };

/** The newest rows, and the handshakes that are still in use: enough to judge the turns that are still open. */
export class LatestRows {
  /** A turn from before this time may have lost a row. */
  horizon = -Infinity;
  readonly #traffic = new LRUCache<number, TimedRow>({ ...LIMITS, dispose: (timed) => this.#lose(timed) });
  readonly #grounds = new LRUCache<number, TimedRow>({
    ...LIMITS,
    dispose: (timed) => timed.row.outcome === "error" && this.#lose(timed),
  });

  add(timed: TimedRow, size: number): void {
    const { row, event, place } = timed;
    if (event === "ping" && row.outcome !== "error") return;
    const isGround = event === "realtime" || (row.wire === "mcp" && event !== "tools/call");
    (isGround ? this.#grounds : this.#traffic).set(place.position, timed, {
      size: Math.min(size, LIMITS.maxSize / 4),
    });
  }

  /** Keeps these for longer. */
  use(positions: number[]): void {
    for (const position of positions) this.#grounds.get(position);
  }

  entries(): TraceEntry[] {
    return [...this.#grounds.values(), ...this.#traffic.values()].map(({ row, place }) => ({ row, ...place }))
      .sort((a, b) => a.position - b.position);
  }

  #lose({ end }: TimedRow): void {
    if (end > this.horizon) this.horizon = end;
  }
}
