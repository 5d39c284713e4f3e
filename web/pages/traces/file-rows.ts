import type { StoredRow } from "../../../store/store.ts";
import type { TraceEntry } from "../../../trace/read/read-trace.ts";
import { type Block, Scratch } from "../../../trace/read/scratch.ts";
import type { ReadableRows } from "./index/source.ts";

type Held = [line: string, origin: string];

const BLOCK_LENGTH = 128 * 1024;

/** The rows of files, in a temporary file, so that none is dropped however many there are. */
export class FileRows implements ReadableRows, Disposable {
  count = 0;
  readonly #scratch = new Scratch();
  readonly #blocks: { block: Block; before: number }[] = [];
  #cached?: { index: number; rows: Held[] };

  async load(entries: AsyncIterable<TraceEntry>): Promise<void> {
    let lines: string[] = [];
    let length = 0;
    const flush = (): void => {
      const block = this.#scratch.append(new TextEncoder().encode(lines.join("\n")));
      this.#blocks.push({ block, before: this.count });
      this.count += lines.length;
      [lines, length] = [[], 0];
    };
    for await (const { row, source, position } of entries) {
      // JSON text has no raw tab or newline.
      const line = `${JSON.stringify(row)}\t${JSON.stringify(`${source}:${position}`)}`;
      lines.push(line);
      if ((length += line.length) >= BLOCK_LENGTH) flush();
    }
    if (lines.length > 0) flush();
  }

  async *read(scope: string, after = 0): AsyncIterable<StoredRow> {
    if (scope !== "") return;
    for (let position = Math.max(after, 0) + 1; position <= this.count; position++) {
      yield { position, line: this.#at(position)[0] };
    }
  }

  dropped(): Promise<number> {
    return Promise.resolve(0);
  }

  originOf(position: number): string {
    return JSON.parse(this.#at(position)[1]);
  }

  [Symbol.dispose](): void {
    this.#scratch[Symbol.dispose]();
  }

  #at(position: number): Held {
    const held = this.#cached?.rows[position - 1 - this.#blocks[this.#cached.index]!.before];
    if (held) return held;
    const index = this.#blocks.findLastIndex(({ before }) => before < position);
    const { block, before } = this.#blocks[index]!;
    const rows = new TextDecoder().decode(this.#scratch.read(block)).split("\n")
      .map((line) => line.split("\t") as Held);
    this.#cached = { index, rows };
    return rows[position - 1 - before]!;
  }
}
