import { Buffer } from "node:buffer";
import type { Rows, StoredRow } from "../store.ts";
import type { Database } from "./database.ts";
import { RowWriter } from "./row-writer.ts";
import type { Sweeper } from "./sweeper.ts";

const PAGE_ROWS = 1000;
const PAGE_BYTES = 4 * 2 ** 20;

/** The rows of all instances, in the order of their commits. */
export class PostgresRows implements Rows {
  readonly #writer: RowWriter;

  constructor(private readonly database: Database, private readonly sweeper: Sweeper) {
    this.#writer = new RowWriter(database, (bytes) => sweeper.grewBy(bytes));
  }

  append(scope: string, line: string): Promise<void> {
    const size = Buffer.byteLength(line);
    if (size <= this.sweeper.limits.maxBytes) return this.#writer.add(scope, line, size);
    this.#writer.lose(scope);
    return this.#writer.flush();
  }

  async *read(scope: string, after = 0): AsyncIterable<StoredRow> {
    const [shared] = await this.database.run((sql) => sql`select last_position from toolcall_lab.shared`);
    const last = Number(shared!.last_position);
    while (after < last) {
      const page = await this.#page(scope, after, last);
      yield* page;
      after = page.at(-1)?.position ?? last;
    }
  }

  async clear(scope: string): Promise<void> {
    await this.#writer.flush();
    await this.database.run((sql) =>
      sql`
        with forgotten as (delete from toolcall_lab.dropped where scope = ${scope})
        delete from toolcall_lab.rows where scope = ${scope}`
    );
  }

  async dropped(scope: string): Promise<number> {
    const [found] = await this.database.run((sql) =>
      sql`select count from toolcall_lab.dropped where scope = ${scope}`
    );
    return Number(found?.count ?? 0);
  }

  close(): Promise<void> {
    return this.#writer.close();
  }

  async #page(scope: string, after: number, last: number): Promise<StoredRow[]> {
    const rows = await this.database.run((sql) =>
      sql`
        select position, line from (
          select position, line, sum(octet_length(line)) over (order by position) - octet_length(line) as before
          from toolcall_lab.rows where scope = ${scope} and position > ${after} and position <= ${last}
          order by position limit ${PAGE_ROWS}
        ) as page where before < ${PAGE_BYTES} order by position`
    );
    return rows.map(({ position, line }) => ({ position: Number(position), line }));
  }
}
