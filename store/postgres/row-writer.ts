import { Buffer } from "node:buffer";
import type { Database } from "./database.ts";

const BATCH_BYTES = 4 * 2 ** 20;
/** What waits in memory during an outage. Past it the oldest rows are given up. */
const MAX_BACKLOG_BYTES = 32 * 2 ** 20;
const MAX_SCOPES_COUNTED = 10_000;
const RETRY_MS = 1000;

interface Unwritten {
  /** Lets a batch whose answer was lost be sent again without doubling its rows. */
  id: string;
  scope: string;
  line: string;
  size: number;
  release(): void;
}

/** Writes rows in batches, one batch at a time. Rows that the database did not take wait, and are sent again. */
export class RowWriter {
  readonly #queue: Unwritten[] = [];
  readonly #lost = new Map<string, number>();
  readonly #idPrefix = `${crypto.randomUUID()}-`;
  #count = 0;
  #writing?: Promise<void>;
  #retry?: ReturnType<typeof setTimeout>;

  /** `written` is told the size of each batch. */
  constructor(private readonly database: Database, private readonly written: (bytes: number) => void) {}

  /** Resolves once the row is committed, or else has joined the backlog. */
  add(scope: string, line: string, size = Buffer.byteLength(line)): Promise<void> {
    return new Promise((release) => {
      this.#queue.push({ id: this.#idPrefix + ++this.#count, scope, line, size, release });
      this.flush();
    });
  }

  /** Counts a row that will never be written. */
  lose(scope: string): void {
    if (this.#lost.size >= MAX_SCOPES_COUNTED && !this.#lost.has(scope)) return;
    this.#lost.set(scope, (this.#lost.get(scope) ?? 0) + 1);
  }

  /** Never rejects. */
  flush(): Promise<void> {
    return this.#writing ??= this.#writeAll();
  }

  async close(): Promise<void> {
    await this.flush();
    clearTimeout(this.#retry);
    if (this.#queue.length > 0) {
      this.database.warn(`Rows that never reached the database: ${this.#queue.length}.`);
    }
  }

  async #writeAll(): Promise<void> {
    clearTimeout(this.#retry);
    // Lets `flush` keep the promise before this can end.
    await undefined;
    try {
      while (this.#queue.length > 0 || this.#lost.size > 0) {
        await (this.#queue.length > 0 ? this.#writeBatch() : this.#writeLost());
      }
    } catch {
      this.#holdBack();
    }
    this.#writing = undefined;
  }

  async #writeBatch(): Promise<void> {
    const batch = [];
    let bytes = 0;
    for (const { id, scope, line, size } of this.#queue) {
      if (bytes >= BATCH_BYTES) break;
      batch.push({ n: batch.length + 1, id, scope, line, before: bytes });
      bytes += size;
    }
    const text = JSON.stringify(batch);
    // The lock on the counter lasts until the commit, so no reader sees a position before all the lower ones.
    await this.database.run((sql) =>
      sql`
        with start as (
          update toolcall_lab.shared
          set last_position = last_position + ${batch.length}, last_byte = last_byte + ${bytes}
          returning last_position - ${batch.length} as position, last_byte - ${bytes} as byte
        )
        insert into toolcall_lab.rows (position, id, scope, first_byte, line)
        select start.position + n, id, scope, start.byte + before, line
        from start, json_to_recordset(${text}::text::json) as batch(n int, id text, scope text, line text, before bigint)
        on conflict (id) do nothing`
    );
    for (const row of this.#queue.splice(0, batch.length)) row.release();
    this.written(bytes);
  }

  async #writeLost(): Promise<void> {
    const [scope, count] = this.#lost.entries().next().value!;
    await this.database.run((sql) =>
      sql`
        insert into toolcall_lab.dropped values (${scope}, ${count})
        on conflict (scope) do update set count = dropped.count + excluded.count, counted_at = now()`
    );
    const since = this.#lost.get(scope)! - count;
    if (since > 0) this.#lost.set(scope, since);
    else this.#lost.delete(scope);
  }

  #holdBack(): void {
    let bytes = 0;
    for (const row of this.#queue) row.release();
    const tooOld = this.#queue.findLastIndex(({ size }) => (bytes += size) > MAX_BACKLOG_BYTES);
    for (const { scope } of this.#queue.splice(0, tooOld + 1)) this.lose(scope);
    this.#retry = setTimeout(() => this.flush(), RETRY_MS);
  }
}
