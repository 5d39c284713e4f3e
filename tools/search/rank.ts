import { asArray, asObject, asString } from "../../base/json.ts";
import { Bm25 } from "./bm25.ts";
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
