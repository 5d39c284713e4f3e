import { type Spelled, textOf } from "../../store/pieces.ts";
import type { Compact } from "../compactor.ts";

/** The pieces of one line. */
type Batch = Pick<Compact, "first" | "pieces"> & { position: number };

interface ReadPiece extends Spelled {
  length: number;
  stretches: number;
  depth: number;
  /** The text of a group that was asked for twice, and that each later row then shares. */
  text?: string;
  asked?: true;
}

/** Far above what a writer makes of the longest row, and low enough that no line can ask for endless work. */
const MAX_DEPTH = 40;
const MAX_STRETCHES = 2 ** 21;
const OVERHEAD_BYTES = 100;
const MAX_WHOLE_LENGTH = 8 * 2 ** 20;

/** The pieces that one writer's lines have brought so far. */
export class Series {
  /** Roughly the memory that it takes. */
  bytes = 0;
  readonly batches: Batch[] = [];
  /** A string says why that piece cannot be had. */
  readonly #pieces = new Map<number, ReadPiece | string>();
  /** Where the line belongs that should have brought a piece, by the numbers that it skipped to. */
  readonly #gaps: { below: number; reason: string }[] = [];
  #count = 0;
  #position = 0;
  #wholeLength = 0;

  add(batch: Batch): void {
    const { first, pieces, position } = batch;
    this.batches.push(batch);
    this.bytes += OVERHEAD_BYTES;
    if (first > this.#count) this.#gaps.push({ below: first, reason: this.#missing(position) });
    for (const [index, piece] of pieces.entries()) {
      const read = typeof piece === "string"
        ? { key: piece, length: piece.length, stretches: 1, depth: 0 }
        : this.#group(piece);
      this.#pieces.set(first + index, read);
      this.bytes += OVERHEAD_BYTES + piece.length;
    }
    this.#count = Math.max(this.#count, first + pieces.length);
    this.#position = position;
  }

  /** The text of a piece, or why it cannot be had. */
  spell(id: number, maxLength: number): { text: string } | { fault: string } {
    const piece = this.#find(id);
    if (typeof piece === "string") return { fault: piece };
    if (piece.length > maxLength) return { fault: "written out, it is longer than the limit of a line" };
    const text = piece.text ?? textOf(piece);
    if (piece.asked && !piece.text && this.#wholeLength + text.length <= MAX_WHOLE_LENGTH) {
      piece.text = text;
      this.#wholeLength += text.length;
      this.bytes += text.length;
    }
    piece.asked = true;
    return { text };
  }

  #group(ids: number[]): ReadPiece | string {
    const group = { key: "", parts: [] as ReadPiece[], length: 0, stretches: 0, depth: 0 };
    for (const id of ids) {
      const part = this.#find(id);
      if (typeof part === "string") return part;
      group.parts.push(part);
      group.length += part.length;
      group.stretches += part.stretches;
      group.depth = Math.max(group.depth, part.depth + 1);
    }
    const isSound = ids.length > 1 && group.depth <= MAX_DEPTH && group.stretches <= MAX_STRETCHES;
    return isSound ? group : "its pieces are not grouped as the lab groups them";
  }

  #find(id: number): ReadPiece | string {
    return this.#pieces.get(id) ?? this.#gaps.find(({ below }) => id < below)?.reason ??
      "it names a piece that no line before it holds";
  }

  #missing(position: number): string {
    const place = this.#position === 0 ? `before line ${position}` : `after line ${this.#position}`;
    return `it repeats content of a missing or damaged line ${place}`;
  }
}
