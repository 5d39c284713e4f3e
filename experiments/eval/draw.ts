import { asString } from "../../base/json.ts";
import { seededRandom } from "../../base/random.ts";
import type { Tool } from "../../mcp/catalog.ts";
import type { SearchOptions } from "../../tools/search/catalog.ts";
import { ToolIndex } from "../../tools/search/rank.ts";

export interface Draw {
  /** Of the suite, the case and the repeat, and of no factor, so that all cells get the same draw. */
  seed: string;
  prompt: string;
  /** The tools that the case expects. */
  needed: readonly string[];
  /** The tools that may be drawn, where a catalog lacks some of the pool. */
  among?: ReadonlyMap<string, unknown>;
  size: number;
  distractors: "random" | "similar";
  position: "random" | "first" | "middle" | "last";
}

/** Draws the catalog of a trial. With one seed, a smaller catalog is part of each larger one, in its order. */
export class Drawer {
  #index?: ToolIndex<Tool["definition"]>;
  /** Kept, so that all cells get the same draw even if the embeddings fail in mid-run. */
  readonly #nearest = new Map<string, Promise<string[]>>();

  constructor(
    private readonly pool: ReadonlyMap<string, Tool>,
    private readonly search: SearchOptions = {},
  ) {}

  async draw(
    { seed, prompt, needed, among = this.pool, size, distractors, position }: Draw,
  ): Promise<Tool[]> {
    const names = [...this.pool.keys()];
    const lacking = this.pool.size - among.size;
    const similar = distractors === "similar" ? await this.#similar(needed, prompt, size + lacking) : [];
    const chosen = new Set(needed);
    for (const name of [...similar, ...shuffled(names, `choice ${seed}`)]) {
      if (chosen.size >= size) break;
      if (among.has(name)) chosen.add(name);
    }
    const ordered = shuffled(names, `order ${seed}`).filter((name) => chosen.has(name));
    const placed = position === "random" ? ordered : place(ordered, needed, position);
    return placed.map((name) => this.pool.get(name)!);
  }

  /** The nearest to each needed tool in turn. Where none is needed, the nearest to the prompt. */
  async #similar(needed: readonly string[], prompt: string, count: number): Promise<string[]> {
    const queries = needed.map((name) =>
      `${name} ${asString(this.pool.get(name)!.definition.description) ?? ""}`
    );
    const lists = await Promise.all((needed.length > 0 ? queries : [prompt]).map((query) => {
      if (!this.#nearest.has(query)) this.#nearest.set(query, this.#rank(query));
      return this.#nearest.get(query)!;
    }));
    return lists.flatMap((names) => names.slice(0, count).map((name, rank) => ({ name, rank })))
      .sort((a, b) => a.rank - b.rank).map(({ name }) => name);
  }

  async #rank(query: string): Promise<string[]> {
    this.#index ??= new ToolIndex(
      Array.from(this.pool, ([name, { definition }]) => ({ ...definition, name })),
    );
    const { ranked, failure } = await this.#index.blended(query, this.pool.size, this.search.meaning);
    if (failure) this.search.warn?.(failure);
    return ranked.map(({ tool }) => tool.name);
  }
}

function place(names: string[], needed: readonly string[], position: "first" | "middle" | "last"): string[] {
  const others = names.filter((name) => !needed.includes(name));
  const at = { first: 0, middle: others.length >> 1, last: others.length }[position];
  return others.toSpliced(at, 0, ...names.filter((name) => needed.includes(name)));
}

function shuffled(names: readonly string[], seed: string): string[] {
  const random = seededRandom(seed);
  const result = [...names];
  for (let i = result.length - 1; i > 0; i--) {
    const j = random.int(0, i);
    [result[i], result[j]] = [result[j]!, result[i]!];
  }
  return result;
}
