// A text kept as its difference from a later one. Each request of an agent is the one before it with a little more.
import { detached } from "../../base/flat.ts";

type Piece = string | [from: number, to: number];

/** A text that is held whole until `follow` gives it a later one that repeats most of it. */
export class OverlappingText {
  /** The whole text, or else what lies between the start and the end that `#later` repeats. */
  #own: string;
  #later?: { text: OverlappingText; head: number; tail: number };
  readonly length: number;

  constructor(text: string) {
    this.#own = text;
    this.length = text.length;
  }

  /** The characters that it holds itself. */
  get held(): number {
    return this.#own.length;
  }

  /** Gives up what a later text repeats. Both have to be whole. */
  follow(text: OverlappingText): void {
    const [a, b] = [this.#own, text.#own];
    const shorter = Math.min(a.length, b.length);
    const head = longest(shorter, (from, to) => a.slice(from, to) === b.slice(from, to));
    const tail = longest(
      shorter - head,
      (from, to) => a.slice(a.length - to, a.length - from) === b.slice(b.length - to, b.length - from),
    );
    this.#later = { text, head, tail };
    this.#own = detached(a.slice(head, a.length - tail));
  }

  toString(): string {
    let pieces: Piece[] = [[0, this.length]];
    for (let text: OverlappingText | undefined = this as OverlappingText; text; text = text.#later?.text) {
      const known = text;
      pieces = pieces.flatMap((piece) => typeof piece === "string" ? [piece] : known.#resolve(...piece));
    }
    return pieces.join("");
  }

  /** A range of this text, as its own characters and ranges of the later one. */
  #resolve(from: number, to: number): Piece[] {
    if (!this.#later) return [this.#own.slice(from, to)];
    const { text, head, tail } = this.#later;
    const [ownEnd, shift] = [this.length - tail, text.length - this.length];
    const pieces: Piece[] = [];
    if (from < head) pieces.push([from, Math.min(to, head)]);
    const own = this.#own.slice(Math.max(from - head, 0), Math.max(to - head, 0));
    if (own) pieces.push(own);
    if (to > ownEnd) pieces.push([Math.max(from, ownEnd) + shift, to + shift]);
    return pieces;
  }
}

/** How far two texts agree. Comparing blocks is many times faster than comparing characters. */
function longest(limit: number, agree: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let block = 2 ** 16; block >= 1; block /= 4) {
    while (length + block <= limit && agree(length, length + block)) length += block;
  }
  return length;
}
