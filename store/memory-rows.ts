import { Buffer } from "node:buffer";
import { LRUCache } from "lru-cache";
import { holdMemoryDownAfter } from "../base/memory.ts";
import { type Piece, PiecePool, textOf } from "./pieces.ts";
import type { Rows, StoredRow } from "./store.ts";

const SEGMENT_BYTES = 256 * 1024;
/** Of a row this long, what other rows have too is kept once. */
const SHARED_FROM_LENGTH = 16 * 1024;
/** Written out whole, those rows take at most this many times the store's limit. That bounds the time to read them. */
const MAX_EXPANSION = 64;
const PIECE_LENGTH = 4096;
/** Pieces are on the JavaScript heap, whose own limit may be below the store's. */
const MAX_POOL_BYTES = 512 * 2 ** 20;
/** Holds a long row's place in its segment, and so pays for its entries there. */
const STAND_IN = " ".repeat(128);

interface Segment {
  bytes: Buffer;
  firstPosition: number;
  ends: number[];
  /** Null marks a row that was cleared or dropped. */
  scopes: (string | null)[];
  /** The long rows, by their index. */
  shared: Map<number, { piece: Piece; length: number }>;
}

/**
 * The newest rows that fit a byte limit. Short ones are kept as UTF-8 outside the JavaScript heap, where the garbage
 * collector never walks them. Long ones are kept as pieces, so what they repeat counts once.
 */
export class MemoryRows implements Rows {
  readonly #segments: Segment[] = [];
  readonly #pool = new PiecePool(PIECE_LENGTH);
  readonly #dropped = new LRUCache<string, number>({ maxSize: 100_000, sizeCalculation: () => 1 });
  readonly #segmentBytes: number;
  #heldBytes = 0;
  #sharedLength = 0;
  #nextPosition = 1;

  constructor(private readonly maxBytes: number) {
    this.#segmentBytes = Math.min(SEGMENT_BYTES, Math.ceil(maxBytes / 8));
  }

  append(scope: string, line: string): void {
    const piece = line.length >= SHARED_FROM_LENGTH ? this.#share(line) : undefined;
    if (!piece) return this.#write(scope, line);
    this.#write(scope, STAND_IN);
    const { shared, ends } = this.#segments.at(-1)!;
    shared.set(ends.length - 1, { piece, length: line.length });
    this.#sharedLength += line.length;
    this.#makeRoom(0);
  }

  async *read(scope: string, after = 0): AsyncIterable<StoredRow> {
    const last = this.#nextPosition - 1;
    for (const { bytes, firstPosition, ends, scopes, shared } of [...this.#segments]) {
      for (
        let i = Math.max(0, after + 1 - firstPosition);
        i < ends.length && firstPosition + i <= last;
        i++
      ) {
        if (scopes[i] !== scope) continue;
        const piece = shared.get(i)?.piece;
        const line = piece ? textOf(piece) : bytes.toString("utf8", ends[i - 1] ?? 0, ends[i]);
        holdMemoryDownAfter(line);
        yield { position: firstPosition + i, line };
      }
    }
  }

  clear(scope: string): Promise<void> {
    for (const segment of this.#segments) {
      const { scopes } = segment;
      for (let i = scopes.indexOf(scope); i !== -1; i = scopes.indexOf(scope, i)) this.#remove(segment, i);
    }
    this.#dropped.delete(scope);
    return Promise.resolve();
  }

  dropped(scope: string): Promise<number> {
    return Promise.resolve(this.#dropped.get(scope) ?? 0);
  }

  /** Undefined where the row would fit only as bytes, if at all. */
  #share(line: string): Piece | undefined {
    const room = this.maxBytes - this.#segmentBytes;
    if (line.length * 1.05 > room || this.#pool.bytes > MAX_POOL_BYTES) return undefined;
    const piece = this.#pool.add(line);
    if (piece.weight <= room) return piece;
    this.#pool.release(piece);
  }

  #write(scope: string, line: string): void {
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

  #addSegment(size: number): Segment {
    const bytes = this.#makeRoom(size) ?? Buffer.alloc(size);
    const segment = { bytes, firstPosition: this.#nextPosition, ends: [], scopes: [], shared: new Map() };
    this.#segments.push(segment);
    this.#heldBytes += size;
    return segment;
  }

  /** Drops the oldest rows until `size` more bytes fit. Returns a buffer of that size, where one fell free. */
  #makeRoom(size: number): Buffer | undefined {
    let spare: Buffer | undefined;
    while (
      this.#heldBytes + this.#pool.bytes + size > this.maxBytes ||
      this.#sharedLength > this.maxBytes * MAX_EXPANSION
    ) {
      const oldest = this.#segments[0]!;
      // One segment may stand for all that is held, so its long rows go one at a time.
      const firstLong: number | undefined = oldest.shared.keys().next().value;
      for (let i = firstLong ?? oldest.scopes.length - 1; i >= 0; i--) {
        if (oldest.scopes[i] === null) continue;
        this.#countDropped(oldest.scopes[i]!);
        this.#remove(oldest, i);
      }
      if (firstLong !== undefined) continue;
      this.#segments.shift();
      this.#heldBytes -= oldest.bytes.length;
      if (oldest.bytes.length === size) spare = oldest.bytes;
    }
    return spare;
  }

  /** A reader that still holds the segment passes over the row from now on. */
  #remove({ scopes, shared }: Segment, index: number): void {
    scopes[index] = null;
    const long = shared.get(index);
    if (!long) return;
    shared.delete(index);
    this.#sharedLength -= long.length;
    this.#pool.release(long.piece);
  }

  #countDropped(scope: string): void {
    this.#dropped.set(scope, (this.#dropped.get(scope) ?? 0) + 1);
  }
}
