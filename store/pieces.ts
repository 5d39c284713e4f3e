/** A stretch of text, or a group of other pieces. */
export interface Piece {
  /** Counts from 0, so a group's is above those of its parts. */
  readonly id: number;
  /** The text. For a group, the ids of its parts. */
  key: string;
  readonly parts?: Piece[];
  /** The memory that it would take if it shared nothing. */
  readonly weight: number;
  holders: number;
  /** The stretch that last followed this one. */
  next?: Piece;
}

/** For the object, its entry in a map, and its place in a group. */
const OVERHEAD_BYTES = 160;
/** V8 hashes a longer string by its length alone. */
const MAX_LENGTH = 16_000;
const MAX_GROUP = 32;
const GEAR = Int32Array.from({ length: 256 }, (_, n) => scramble(n + 1));

/**
 * Holds texts so that what they share is kept once, whatever their format. This is content-defined chunking: where a
 * text is cut depends only on the characters before the cut, so a repeated stretch falls into the same pieces wherever
 * it stands. Pieces are grouped by the same rule, level on level, so a text that extends another adds only a few groups.
 */
export class PiecePool {
  /** The memory that its pieces take. */
  bytes = 0;
  readonly #stretches = new Map<string, Piece>();
  readonly #groups = new Map<string, Piece>();
  #count = 0;

  /** Short pieces find more repeats, and long ones cost less to keep. */
  constructor(private readonly usualLength: number, private readonly onNew?: (piece: Piece) => void) {}

  /** The one piece that stands for a text, which is not empty. It is held until it is released. */
  add(text: string): Piece {
    let level = this.#cut(text);
    while (level.length > 1) level = this.#grouped(level);
    level[0]!.holders++;
    return level[0]!;
  }

  release(piece: Piece): void {
    if (--piece.holders > 0) return;
    (piece.parts ? this.#groups : this.#stretches).delete(piece.key);
    this.bytes -= bytesOf(piece.key);
    // The piece before it may still point here.
    piece.key = "";
    piece.next = undefined;
    piece.parts?.forEach((part) => this.release(part));
  }

  #cut(text: string): Piece[] {
    const pieces: Piece[] = [];
    for (let start = 0, last: Piece | undefined; start < text.length; start += last.key.length) {
      // Most text goes on as it did last time, and comparing is far quicker than cutting and hashing.
      let piece = last?.next;
      if (!piece?.key || text.slice(start, start + piece.key.length) !== piece.key) {
        const end = nextCut(text, start, this.usualLength);
        const stretch = text.slice(start, end);
        piece = this.#stretches.get(stretch) ?? this.#make(detached(stretch));
        if (last && end < text.length) last.next = piece;
      }
      pieces.push(last = piece);
    }
    return pieces;
  }

  #grouped(pieces: Piece[]): Piece[] {
    const groups: Piece[] = [];
    let start = 0;
    for (let end = 1; end <= pieces.length; end++) {
      const size = end - start;
      const endsGroup = size === MAX_GROUP || (size > 1 && scramble(pieces[end - 1]!.id) % 8 === 0);
      if (!endsGroup && end < pieces.length) continue;
      const parts = pieces.slice(start, end);
      const key = parts.map(({ id }) => id).join();
      groups.push(size === 1 ? parts[0]! : this.#groups.get(key) ?? this.#make(key, parts));
      start = end;
    }
    return groups;
  }

  #make(key: string, parts?: Piece[]): Piece {
    let weight = bytesOf(key);
    this.bytes += weight;
    for (const part of parts ?? []) {
      part.holders++;
      weight += part.weight;
    }
    const piece: Piece = { id: this.#count++, key, parts, weight, holders: 0, next: undefined };
    (parts ? this.#groups : this.#stretches).set(key, piece);
    this.onNew?.(piece);
    return piece;
  }
}

/** The text that a piece stands for. */
export function textOf(piece: Spelled): string {
  const stretches: string[] = [];
  const collect = ({ key, parts }: Spelled): void =>
    parts ? parts.forEach(collect) : void stretches.push(key);
  collect(piece);
  return stretches.join("");
}

/** All that it takes to spell a piece out. */
export interface Spelled {
  key: string;
  readonly parts?: Spelled[];
}

/** A gear hash, which depends on the last 32 characters. A cut never parts a surrogate pair. */
function nextCut(text: string, start: number, usualLength: number): number {
  const limit = Math.min(text.length, start + MAX_LENGTH);
  const rare = Math.floor(2 ** 30 / (usualLength * 2));
  const earliest = start + (usualLength >> 2);
  const late = start + usualLength;
  let end = earliest - 32;
  for (let hash = 0; end < limit;) {
    hash = ((hash << 1) + GEAR[text.charCodeAt(end++) & 255]!) | 0;
    // A piece that runs long is cut more readily, since each change inside it costs the whole of it.
    if (hash >>> 2 < (end < late ? rare : 4 * rare) && end >= earliest) break;
  }
  if (end >= text.length) return text.length;
  return (text.charCodeAt(end - 1) & 0xfc00) === 0xd800 ? end + 1 : end;
}

/** A slice keeps the whole of its source alive. This copy also takes one byte a character where it can. */
function detached(text: string): string {
  return JSON.parse(JSON.stringify(text));
}

function bytesOf(key: string): number {
  return OVERHEAD_BYTES + key.length * (/[\u0100-\uffff]/.test(key) ? 2 : 1);
}

function scramble(n: number): number {
  n = Math.imul(n ^ (n >>> 16), 0x85ebca6b);
  n = Math.imul(n ^ (n >>> 13), 0xc2b2ae35);
  return n ^ (n >>> 16);
}
