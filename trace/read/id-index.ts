import type { Row } from "../row.ts";
import { type Id, idsOf, mentions, MIN_RANDOM_LENGTH, statedChatOf } from "./ids.ts";
import type { Block, Scratch } from "./scratch.ts";

/** How a row holds what is searched for. */
export const MATCH = { none: 0, mention: 1, weak: 2, own: 3 } as const;

/** The bits of a link's `flags`. */
export const SESSION = 1;
export const LOCAL = 2;
/** Too short to be unique by chance. */
export const SHORT = 4;
export const ISSUED = 8;
export const SENT = 16;

const ROLE_FLAGS: Record<Id["role"], number> = {
  issued: ISSUED,
  sent: SENT,
  named: 0,
  session: SESSION,
  local: LOCAL,
};
const MIN_MENTION_LENGTH = 4;
const BLOCK_NUMBERS = 2 ** 13;

/** A row as far as joining needs it. Ids are hashes, and 0 is none. */
export interface Indexed {
  /** Counts the rows of all sources, from 0. */
  number: number;
  source: number;
  chat: number;
  match: number;
  isCall: boolean;
  links: { key: number; flags: number }[];
}

/**
 * The ids of every row, kept on disk, so that a pass over them is quick and costs no memory. `trace find` makes many
 * passes, and in `node:sqlite` each takes over ten times as long.
 */
export class IdIndex {
  size = 0;
  bestMatch: number = MATCH.none;
  readonly #blocks: Block[] = [];
  #numbers: number[] = [];

  constructor(private readonly scratch: Scratch, private readonly terms: string[]) {}

  add(row: Row, source: number): void {
    const ids = idsOf(row);
    const match = this.#matchOf(row, ids);
    const links = ids.filter(({ role, value }) => role !== "local" || this.terms.includes(value));
    const chat = statedChatOf(row);
    const isCall = (row.awaiting ?? row.event) === "tools/call" || row.wire !== "mcp";
    this.#numbers.push(source, chat === undefined ? 0 : hashOf(chat), match, Number(isCall), links.length);
    for (const { value, role } of links) {
      this.#numbers.push(hashOf(value), ROLE_FLAGS[role] | (value.length < MIN_RANDOM_LENGTH ? SHORT : 0));
    }
    this.size++;
    this.bestMatch = Math.max(this.bestMatch, match);
    if (this.#numbers.length < BLOCK_NUMBERS) return;
    this.#blocks.push(this.scratch.append(new Uint8Array(Float64Array.from(this.#numbers).buffer)));
    this.#numbers = [];
  }

  forEach(visit: (row: Indexed) => void): void {
    let number = 0;
    for (const block of [...this.#blocks, undefined]) {
      const numbers = block
        ? new Float64Array(this.scratch.read(block).buffer)
        : Float64Array.from(this.#numbers);
      let at = 0;
      const next = (): number => numbers[at++]!;
      while (at < numbers.length) {
        const row: Indexed = {
          number,
          source: next(),
          chat: next(),
          match: next(),
          isCall: next() === 1,
          links: [],
        };
        for (let count = next(); count > 0; count--) row.links.push({ key: next(), flags: next() });
        visit(row);
        number++;
      }
    }
  }

  #matchOf(row: Row, ids: Id[]): number {
    const held = ids.filter(({ value }) => this.terms.includes(value));
    if (held.some(({ role }) => role !== "session" && role !== "local")) return MATCH.own;
    if (held.length > 0) return MATCH.weak;
    if (this.bestMatch > MATCH.mention) return MATCH.none;
    const isMentioned = (term: string): boolean => looksLikeId(term) && mentions(row, term);
    return this.terms.some(isMentioned) ? MATCH.mention : MATCH.none;
  }
}

function looksLikeId(term: string): boolean {
  return term.length >= MIN_MENTION_LENGTH && /[\d_-]/.test(term);
}

/** Two multiplicative hashes side by side, for 53 bits. Never 0. */
export function hashOf(text: string): number {
  let high = 0x811c9dc5;
  let low = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    const char = text.charCodeAt(i);
    high = Math.imul(high ^ char, 0x85ebca6b);
    high ^= high >>> 13;
    low = Math.imul(low ^ char, 0xc2b2ae35);
    low ^= low >>> 16;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}
