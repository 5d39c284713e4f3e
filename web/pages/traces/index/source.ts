import type { Rows, StoredRow } from "../../../../store/store.ts";
import type { DiagnoseOptions } from "../../../../diagnosis/diagnoser.ts";
import type { TraceEntry } from "../../../../trace/read/read-trace.ts";
import { inSlices } from "./slices.ts";

export type ReadableRows = Pick<Rows, "read" | "dropped">;

/** Says that the rows came from files, so that no more will come. */
export interface Files extends DiagnoseOptions {
  names: string[];
  /** Only this chat's turns are listed. */
  chat?: string;
  /** The file and line of a row. */
  originOf(position: number): string;
}

/** The rows of one scope. */
export class Source {
  constructor(private readonly rows: ReadableRows, private readonly scope: string, readonly files?: Files) {}

  read(after: number): AsyncIterable<StoredRow> {
    return this.rows.read(this.scope, after);
  }

  dropped(): Promise<number> {
    return this.rows.dropped(this.scope);
  }

  async next(after: number): Promise<number | undefined> {
    for await (const { position } of this.read(after)) return position;
  }

  /** The position of the newest row, given one that is not past it. The store reads only forwards. */
  async last(known: number): Promise<number> {
    let stride = 1024;
    let beyond = Infinity;
    while (known < beyond) {
      const probe = beyond === Infinity ? known + (stride *= 4) : Math.floor((known + beyond) / 2);
      const found = await this.next(probe);
      if (found === undefined) beyond = probe;
      else known = found;
    }
    return known;
  }

  /** Those of the rows that are still there, in order. */
  async *pick(positions: number[]): AsyncGenerator<TraceEntry> {
    const wanted = [...new Set(positions)].sort((a, b) => b - a);
    while (wanted.length > 0) {
      const before = wanted.length;
      for await (const stored of inSlices(this.read(wanted.at(-1)! - 1))) {
        while (wanted.at(-1)! < stored.position) wanted.pop();
        if (wanted.at(-1) === stored.position) {
          wanted.pop();
          yield entryOf(stored);
        }
        // Reading on through a short gap is cheaper than a new query.
        if (!(wanted.at(-1)! - stored.position < 50)) break;
      }
      if (wanted.length === before) break;
    }
  }
}

export function entryOf({ line, position }: StoredRow): TraceEntry {
  return { row: JSON.parse(line), source: "rows", position };
}
