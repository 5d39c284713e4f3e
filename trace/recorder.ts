import { reasonOf } from "../base/errors.ts";
import { flat } from "../base/flat.ts";
import { dropCopiesOf, holdMemoryDownAfter } from "../base/memory.ts";
import { type Exchange, preciseNow, type Watcher } from "../mcp/exchange.ts";
import { type Redacted, redacted } from "./redact.ts";
import type { Row } from "./row.ts";

const PENDING_AFTER_MS = 1000;

/** Takes each redacted row, along with its JSON text. */
export type Sink = (line: string, row: Row, bytes?: Redacted["bytes"]) => void | Promise<void>;

/** Turns exchanges into redacted rows, and hands them to the sinks. It never fails an exchange. */
export class Recorder implements Watcher {
  readonly #lingering = new Map<Exchange, { id: string; timer: ReturnType<typeof setTimeout> }>();
  readonly #idPrefix = `${crypto.randomUUID().slice(0, 8)}-`;
  #count = 0;

  constructor(
    private readonly sinks: Sink[],
    private readonly warn: (text: string) => void,
    private readonly rowsOf: (exchange: Exchange) => Row[],
  ) {}

  lingering(exchange: Exchange): void {
    const id = this.#nextId();
    const wait = PENDING_AFTER_MS - (preciseNow() - exchange.startedAt);
    const timer = setTimeout(() => this.#record(exchange, id, true), Math.max(0, wait));
    this.#lingering.set(exchange, { id, timer });
  }

  finished(exchange: Exchange): void | Promise<void> {
    const open = this.#lingering.get(exchange);
    if (open) {
      clearTimeout(open.timer);
      this.#lingering.delete(exchange);
    }
    return this.#record(exchange, open?.id ?? this.#nextId(), false);
  }

  #nextId(): string {
    return flat(this.#idPrefix, ++this.#count);
  }

  #record(exchange: Exchange, id: string, pending: boolean): void | Promise<void> {
    const failed = (error: unknown): void => this.warn(`Cannot record an exchange: ${reasonOf(error)}`);
    const writes: Promise<void>[] = [];
    try {
      dropCopiesOf(exchange.request.body);
      for (const row of this.rowsOf(exchange)) {
        row.id = row.batch ? `${id}.${row.batch.index}` : id;
        if (pending) markPending(row);
        const { line, row: clean, bytes } = redacted(row);
        for (const sink of this.sinks) {
          dropCopiesOf(line);
          const write = sink(line, clean, bytes);
          if (write) writes.push(write.catch(failed));
        }
        holdMemoryDownAfter(line);
      }
    } catch (error) {
      failed(error);
    }
    if (writes.length > 0) return Promise.all(writes).then(() => {});
  }
}

function markPending(row: Row): void {
  Object.assign(row, { awaiting: row.event, event: "pending", outcome: "pending", error: undefined });
  // The last row will mint an id of its own.
  if (row.debug?.call_id_source === "minted") row.debug.call_id = row.debug.call_id_source = undefined;
}
