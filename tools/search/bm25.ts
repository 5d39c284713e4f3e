// The lab's own BM25, since MiniSearch is too slow for 10,000 tools that share most of their words.

/** BM25+: how fast repeats stop counting, how much length counts, and the least that a match is worth. */
const [K, B, DELTA] = [1.2, 0.7, 0.5];

export interface Field {
  boost: number;
  /** The terms of each document. */
  terms: Iterable<string[]>;
}

interface Postings {
  documents: number[];
  weights: number[];
}

/**
 * An index whose weights are all worked out ahead, so that a search only adds numbers. Search libraries make an
 * object for each document that matches, and among 10,000 tools nearly all match some word.
 */
export class Bm25 {
  readonly #postings = new Map<string, Postings[]>();

  constructor(private readonly size: number, fields: Field[]) {
    for (const field of fields) this.#add(field);
  }

  /** The `limit` best documents that have any of the terms. Equals keep their order. */
  best(terms: Set<string>, limit: number): { document: number; score: number }[] {
    const scores = new Float64Array(this.size);
    for (const term of terms) {
      for (const { documents, weights } of this.#postings.get(term) ?? []) {
        for (let at = 0; at < documents.length; at++) scores[documents[at]!]! += weights[at]!;
      }
    }
    let best: { document: number; score: number }[] = [];
    let floor = 0;
    const cut = (): typeof best => best.sort((a, b) => b.score - a.score).slice(0, limit);
    for (let document = 0; document < scores.length; document++) {
      if (scores[document]! <= floor) continue;
      if (best.push({ document, score: scores[document]! }) < 2 * limit) continue;
      best = cut();
      floor = best.at(-1)?.score ?? Infinity;
    }
    return cut();
  }

  #add({ boost, terms }: Field): void {
    const found = new Map<string, Postings>();
    const lengths: number[] = [];
    for (const held of terms) {
      const counts = new Map<string, number>();
      for (const term of held) counts.set(term, (counts.get(term) ?? 0) + 1);
      for (const [term, count] of counts) {
        const postings = found.get(term) ?? { documents: [], weights: [] };
        postings.documents.push(lengths.length);
        postings.weights.push(count);
        found.set(term, postings);
      }
      lengths.push(counts.size);
    }
    const average = lengths.reduce((sum, length) => sum + length, 0) / this.size;
    for (const [term, { documents, weights: counts }] of found) {
      const rarity = Math.log(1 + (this.size - documents.length + 0.5) / (documents.length + 0.5));
      const weights = counts.map((count, at) => {
        const damping = K * (1 - B + B * lengths[documents[at]!]! / average);
        return boost * rarity * (DELTA + count * (K + 1) / (count + damping));
      });
      this.#postings.set(term, [...this.#postings.get(term) ?? [], { documents, weights }]);
    }
  }
}
