import { type IdIndex, type Indexed, ISSUED, LOCAL, MATCH, SENT, SESSION, SHORT } from "./id-index.ts";

/** What the rows that hold one id say about it. */
interface Usage {
  chat: number;
  severalChats: boolean;
  /** It is a chat's own id, or a long one that a model made: unique even where the wires name its chat differently. */
  firm: boolean;
  reused: boolean;
  /** A bit for each way in which it may be used just once. */
  uses: number;
}

export interface Joined {
  has(rowNumber: number): boolean;
  /** What was searched for is not unique, so its rows were not followed. */
  ambiguous: boolean;
  /** A limit was reached, so rows may be missing. */
  cutShort: boolean;
}

export const MAX_IDS = 200_000;
export const MAX_STEPS = 500;

/** The rows that hold the terms, and those that unique ids lead to from there. */
export function join(index: IdIndex, terms: number[]): Joined {
  const search = new Search(index);
  const ambiguous = search.start(terms);
  search.follow();
  search.addSessions();
  return { has: (number) => search.found[number] === 1, ambiguous, cutShort: search.cutShort };
}

class Search {
  /** By row number: 1 for a row that belongs. */
  readonly found: Uint8Array;
  cutShort = false;
  readonly #seen = new Set<number>();
  readonly #chats = new Set<number>();
  readonly #sessions = new Set<number>();
  #frontier: number[] = [];

  constructor(private readonly index: IdIndex) {
    this.found = new Uint8Array(index.size);
  }

  /** A mere mention counts only where no row has the term as its own. */
  start(terms: number[]): boolean {
    const { bestMatch } = this.index;
    const unique = new Set(this.#uniqueOf(terms));
    let ambiguous = false;
    let mentions = 0;
    this.index.forEach(({ match }) => mentions += Number(match === MATCH.mention));
    this.index.forEach((row) => {
      if (row.match === MATCH.none || (row.match === MATCH.mention && bestMatch > MATCH.mention)) return;
      this.found[row.number] = 1;
      if (row.match < bestMatch) return;
      const leads = row.match === MATCH.mention
        ? mentions === 1 || row.chat !== 0
        : row.links.some(({ key }) => unique.has(key));
      if (leads) this.#expand(row);
      else ambiguous ||= row.match !== MATCH.mention;
    });
    return ambiguous;
  }

  follow(): void {
    for (let step = 0; this.#frontier.length > 0; step++) {
      if (step === MAX_STEPS) return void (this.cutShort = true);
      const keys = new Set(this.#uniqueOf(this.#frontier));
      this.#frontier = [];
      this.index.forEach((row) => {
        if (row.links.some((link) => joins(link) && keys.has(link.key))) this.#expand(row);
      });
    }
  }

  /** A session gives its handshake, and its calls too unless another chat uses it. Nothing is followed from there. */
  addSessions(): void {
    const inSession = (row: Indexed): boolean => row.links.some(({ key }) => this.#sessions.has(key));
    const keys = new Set<number>();
    this.index.forEach((row) => {
      if (!inSession(row) || this.found[row.number]) return;
      for (const link of row.links) if (joins(link)) this.#keep(keys, link.key);
    });
    const usages = this.#survey(keys);
    const isOther = (chat = 0): boolean => chat !== 0 && !this.#chats.has(chat);
    const isForeign = (row: Indexed): boolean =>
      isOther(row.chat) || row.links.some(({ key }) => isOther(usages.get(key)?.chat));
    const shared = new Set<number>();
    this.index.forEach((row) => {
      if (!inSession(row) || !isForeign(row)) return;
      for (const { key, flags } of row.links) if (flags & SESSION && this.#sessions.has(key)) shared.add(key);
    });
    this.index.forEach((row) => {
      if (!inSession(row) || isForeign(row)) return;
      if (!row.isCall || !row.links.some(({ key }) => shared.has(key))) this.found[row.number] = 1;
    });
  }

  #expand(row: Indexed): void {
    this.found[row.number] = 1;
    if (row.chat !== 0) this.#keep(this.#chats, row.chat);
    for (const link of row.links) {
      if (link.flags & SESSION) this.#keep(this.#sessions, link.key);
      else if (joins(link) && !this.#seen.has(link.key) && this.#keep(this.#seen, link.key)) {
        this.#frontier.push(link.key);
      }
    }
  }

  #keep(set: Set<number>, key: number): boolean {
    if (set.size < MAX_IDS) set.add(key);
    else this.cutShort ||= !set.has(key);
    return set.has(key);
  }

  #uniqueOf(keys: number[]): number[] {
    const usages = this.#survey(keys);
    return keys.filter((key) => {
      const { reused, severalChats, firm } = usages.get(key)!;
      return !reused && (!severalChats || firm);
    });
  }

  #survey(keys: Iterable<number>): Map<number, Usage> {
    const usages = new Map<number, Usage>();
    for (const key of keys) {
      usages.set(key, { chat: 0, severalChats: false, firm: false, reused: false, uses: 0 });
    }
    this.index.forEach((row) => {
      for (const { key, flags } of row.links) {
        const usage = usages.get(key);
        if (!usage) continue;
        usage.chat ||= row.chat;
        usage.severalChats ||= row.chat !== 0 && row.chat !== usage.chat;
        usage.firm ||= key === row.chat || (flags & (ISSUED | SHORT)) === ISSUED;
        const use = useOf(flags, row.source);
        usage.reused ||= (usage.uses & use) !== 0;
        usage.uses |= use;
      }
    });
    return usages;
  }
}

function joins({ flags }: { flags: number }): boolean {
  return (flags & (SESSION | LOCAL)) === 0;
}

/** A long id may be issued once in each source, since a tap and a lab can both record one exchange. */
function useOf(flags: number, source: number): number {
  if (flags & SHORT) return flags & (ISSUED | SENT | LOCAL);
  return flags & ISSUED ? 32 << source % 24 : 0;
}
