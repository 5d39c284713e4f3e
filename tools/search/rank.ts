import { UserError } from "../../base/errors.ts";
import { asArray, asObject, asString } from "../../base/json.ts";
import { Bm25 } from "./bm25.ts";
import type { Meaning } from "./meaning.ts";
import { searchTerms } from "./words.ts";

/** A tool as a server lists it, or as a model is offered it. */
export interface Searchable {
  name: string;
  title?: unknown;
  description?: unknown;
  inputSchema?: unknown;
  parameters?: unknown;
}

export interface Ranked<Tool> {
  tool: Tool;
  score: number;
}

const FIELDS: [boost: number, text: (tool: Searchable) => string][] = [
  [1, (tool) => `${tool.name} ${asString(tool.title) ?? ""}`],
  [1, (tool) => asString(tool.description) ?? ""],
  [0.3, (tool) => parameterText(tool.inputSchema ?? tool.parameters)],
];
const WHOLE_NAME_BOOST = 3;
/** Of the best match by words, where the best by meaning gets 1. */
const WORDS_WEIGHT = 0.5;
const MAX_FIELD_LENGTH = 4000;
const MAX_QUERY_LENGTH = 4000;

/** Ranks tools against a text by BM25 over their names, descriptions and parameters. */
export class ToolIndex<Tool extends Searchable> {
  readonly #index: Bm25;

  constructor(private readonly tools: readonly Tool[]) {
    // Stemming is most of the work, and a catalog repeats its words.
    const known = new Map<string, string[]>();
    const termsOf = (text: string): string[] =>
      text.slice(0, MAX_FIELD_LENGTH).split(/[\s_]+/).flatMap((word) => {
        if (!known.has(word)) known.set(word, searchTerms(word));
        return known.get(word)!;
      });
    const fields = FIELDS.map(([boost, textOf]) => ({
      boost,
      terms: tools.values().map((tool) => termsOf(textOf(tool))),
    }));
    const names = tools.map(({ name }) => [wholeName(name, termsOf(name))]);
    this.#index = new Bm25(tools.length, [...fields, { boost: WHOLE_NAME_BOOST, terms: names }]);
  }

  /** The best `limit` of the tools that share a term with the query. Equals keep the catalog's order. */
  search(query: string, limit: number): Ranked<Tool>[] {
    const text = query.slice(0, MAX_QUERY_LENGTH);
    const terms = searchTerms(text);
    return this.#index.best(new Set([...terms, wholeName(text, terms)]), limit)
      .map(({ document, score }) => ({ tool: this.tools[document]!, score }));
  }

  /** The best `limit` by words and meaning together. Where the embeddings fail, words decide, and `failure` says so. */
  async blended(
    query: string,
    limit: number,
    meaning: Meaning | undefined,
  ): Promise<{ ranked: Ranked<Tool>[]; failure?: string }> {
    if (!meaning) return { ranked: this.search(query, limit) };
    try {
      const near = standingOut(await meaning.similarities(query, this.tools));
      const byWords = this.search(query, this.tools.length);
      const words = new Map(byWords.map(({ tool, score }) => [tool, score / byWords[0]!.score]));
      const all = this.tools.map((tool, at) => ({
        tool,
        score: near[at]! + WORDS_WEIGHT * (words.get(tool) ?? 0),
      }));
      return { ranked: all.sort((a, b) => b.score - a.score).slice(0, limit) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ranked: this.search(query, limit), failure: byWordsAlone(error) };
    }
  }
}

export function byWordsAlone({ message }: UserError): string {
  return `The embeddings failed, so search goes by words alone. ${message}`;
}

/** 0 for the average and 1 for the best, since each model has its own range of cosines. */
function standingOut(cosines: number[]): number[] {
  const mean = cosines.reduce((sum, cosine) => sum + cosine, 0) / cosines.length;
  const spread = cosines.reduce((best, cosine) => Math.max(best, cosine), -1) - mean;
  return cosines.map((cosine) => spread > 1e-6 ? (cosine - mean) / spread : 0);
}

/** One term for all of a name, so that "create a pull request" puts that tool before those that extend its name. */
function wholeName(text: string, terms: string[]): string {
  return `=${terms.join(" ") || text.trim()}`;
}

function parameterText(schema: unknown): string {
  return Object.entries(asObject(asObject(schema).properties)).map(([name, held]) => {
    const { description, enum: values } = asObject(held);
    return [name, description, ...asArray(values)].filter(asString).join(" ");
  }).join(" ");
}
