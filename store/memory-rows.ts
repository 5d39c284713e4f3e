import { Buffer } from "node:buffer";
import { LRUCache } from "lru-cache";
import type { Rows, StoredRow } from "./store.ts";

const SEGMENT_BYTES = 256 * 1024;

interface Segment {
  bytes: Buffer;
  firstPosition: number;
  ends: number[];
  /** Null marks a cleared row. */
  scopes: (string | null)[];
}

/**
 * The newest rows that fit a byte limit. They are kept as UTF-8 outside the JavaScript heap, so the limit is
 * exact and the garbage collector never walks them.
 */
export class MemoryRows implements Rows {
  readonly #segments: Segment[] = [];
  readonly #dropped = new LRUCache<string, number>({ maxSize: 100_000, sizeCalculation: () => 1 });
  readonly #segmentBytes: number;
  #heldBytes = 0;
  #nextPosition = 1;

  constructor(private readonly maxBytes: number) {
    this.#segmentBytes = Math.min(SEGMENT_BYTES, Math.ceil(maxBytes / 8));
  }

  append(scope: string, line: string): void {
    let segment = this.#segments.at(-1);
    let start = segment?.ends.at(-1) ?? 0;
    const free = (segment?.bytes.length ?? 0) - start;
    // A UTF-16 unit is at most three bytes, which spares measuring most rows.
    if (!segment || (line.length * 3 > free && Buffer.byteLength(line) > free)) {
      const size = Buffer.byteLength(line);
      if (size > this.maxBytes) return this.#countDropped(scope);
      segment = this.#addSegment(Math.max(size, this.#segmentBytes));
      start = 0;
    }
    segment.ends.push(start + segment.bytes.write(line, start));
    segment.scopes.push(scope);
    this.#nextPosition++;
  }

  async *read(scope: string, after = 0): AsyncIterable<StoredRow> {
    const last = this.#nextPosition - 1;
    for (const { bytes, firstPosition, ends, scopes } of [...this.#segments]) {
      for (
        let i = Math.max(0, after + 1 - firstPosition);
        i < ends.length && firstPosition + i <= last;
        i++
      ) {
        if (scopes[i] !== scope) continue;
        yield { position: firstPosition + i, line: bytes.toString("utf8", ends[i - 1] ?? 0, ends[i]) };
      }
    }
  }

  clear(scope: string): Promise<void> {
    for (const { scopes } of this.#segments) {
      for (let i = scopes.indexOf(scope); i !== -1; i = scopes.indexOf(scope, i)) scopes[i] = null;
    }
    this.#dropped.delete(scope);
    return Promise.resolve();
  }

  dropped(scope: string): Promise<number> {
    return Promise.resolve(this.#dropped.get(scope) ?? 0);
  }

  #addSegment(size: number): Segment {
    let spare: Buffer | undefined;
    while (this.#heldBytes + size > this.maxBytes) {
      const oldest = this.#segments.shift()!;
      this.#heldBytes -= oldest.bytes.length;
      for (const scope of oldest.scopes) if (scope !== null) this.#countDropped(scope);
      // A reader that still holds this segment must not see the bytes of its next use.
      oldest.ends.length = 0;
      if (oldest.bytes.length === size) spare = oldest.bytes;
    }
    const segment = {
      bytes: spare ?? Buffer.alloc(size),
      firstPosition: this.#nextPosition,
      ends: [],
      scopes: [],
    };
    this.#segments.push(segment);
    this.#heldBytes += size;
    return segment;
  }

  #countDropped(scope: string): void {
    this.#dropped.set(scope, (this.#dropped.get(scope) ?? 0) + 1);
  }
}
