import { DatabaseSync } from "node:sqlite";
import type { StoredRow } from "../../../store/store.ts";
import type { TraceEntry } from "../../../trace/read/read-trace.ts";
import { explainSqlite } from "../../../trace/read/sort.ts";
import type { ReadableRows } from "./index/source.ts";

/** The rows of files. What outgrows SQLite's cache goes to a file with no name, so none is ever dropped. */
export class FileRows implements ReadableRows, Disposable {
  count = 0;
  readonly #db = new DatabaseSync(":memory:");

  async load(entries: AsyncIterable<TraceEntry>): Promise<void> {
    try {
      this.#db.exec("pragma temp_store = file; create temp table rows (line text, origin text); begin");
      const insert = this.#db.prepare("insert into rows (rowid, line, origin) values (?, ?, ?)");
      for await (const { row, source, position } of entries) {
        insert.run(++this.count, JSON.stringify(row), `${source}:${position}`);
      }
    } catch (error) {
      throw explainSqlite(error);
    }
  }

  async *read(scope: string, after = 0): AsyncIterable<StoredRow> {
    if (scope !== "") return;
    const select = this.#db.prepare("select line from rows where rowid = ?");
    for (let position = Math.max(after, 0) + 1; position <= this.count; position++) {
      yield { position, line: select.get(position)!.line as string };
    }
  }

  dropped(): Promise<number> {
    return Promise.resolve(0);
  }

  originOf(position: number): string {
    return this.#db.prepare("select origin from rows where rowid = ?").get(position)!.origin as string;
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}
