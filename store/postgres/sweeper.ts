import type { Database } from "./database.ts";
import { LAB_LOCK } from "./migrations.ts";

export interface Retention {
  /** Of all rows together. */
  maxBytes: number;
  maxAgeMs: number;
}

const SWEEP_EVERY_MS = 60_000;
/** Keeps each statement within the query timeout, however much has piled up. */
const AT_ONCE = 10_000;

/** Deletes expired state, and the rows that are too old or too many. */
export class Sweeper {
  readonly #timer = setInterval(() => this.sweep(), SWEEP_EVERY_MS);
  #unswept = 0;
  #sweeping?: Promise<void>;
  #again = false;

  constructor(private readonly database: Database, readonly limits: Retention) {
    Deno.unrefTimer(this.#timer);
  }

  grewBy(bytes: number): void {
    this.#unswept += bytes;
    if (this.#unswept > this.limits.maxBytes / 16) this.sweep();
  }

  /** Never rejects. The database has reported a failure, and the next sweep makes up for it. */
  sweep(): Promise<void> {
    this.#again = true;
    return this.#sweeping ??= this.#sweepAll().catch(() => {}).finally(() => this.#sweeping = undefined);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#again = false;
    await this.#sweeping;
  }

  async #sweepAll(): Promise<void> {
    while (this.#again) {
      this.#again = false;
      this.#unswept = 0;
      if (await this.#sweepSome() === AT_ONCE) this.#again = true;
    }
  }

  /** One instance at a time, since two that delete in different orders would deadlock. */
  async #sweepSome(): Promise<number> {
    const { maxBytes, maxAgeMs } = this.limits;
    const [swept] = await this.database.run((sql) =>
      sql`
        with turn as (
          select now() - make_interval(secs => ${
        maxAgeMs / 1000
      }) as oldest, last_byte - ${maxBytes} as lowest
          from toolcall_lab.shared where pg_try_advisory_xact_lock(${LAB_LOCK}::int, 1)
        ), expired as (
          delete from toolcall_lab.state where id in (
            select id from toolcall_lab.state where expires_at <= now() and exists (select from turn)
            limit ${AT_ONCE} for update skip locked
          ) returning 1
        ), gone as (
          delete from toolcall_lab.rows where position in (
            select position from toolcall_lab.rows
            where first_byte < (select lowest from turn) or stored_at < (select oldest from turn)
            limit ${AT_ONCE} for update skip locked
          ) returning scope
        ), counted as (
          insert into toolcall_lab.dropped select scope, count(*) from gone group by scope
          on conflict (scope) do update set count = dropped.count + excluded.count, counted_at = now()
        ), forgotten as (
          delete from toolcall_lab.dropped
          where counted_at < (select oldest from turn) and scope not in (select scope from gone)
        )
        select greatest((select count(*) from expired), (select count(*) from gone))::int as count`
    );
    return swept!.count;
  }
}
