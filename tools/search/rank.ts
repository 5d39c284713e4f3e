import MiniSearch from "minisearch";
import { asArray, asObject, asString } from "../../base/json.ts";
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

const BOOST = { name: 1, description: 1, parameters: 0.3 };
const MAX_FIELD_LENGTH = 4000;
const MAX_QUERY_LENGTH = 4000;

/** Ranks tools against a text by BM25 over their names, descriptions and parameters. */
export class ToolIndex<Tool extends Searchable> {
  readonly #index = new MiniSearch({
    fields: Object.keys(BOOST),
    tokenize: (text) => searchTerms(text.slice(0, MAX_FIELD_LENGTH)),
    processTerm: (term) => term,
  });

  constructor(private readonly tools: readonly Tool[]) {
    this.#index.addAll(tools.map((tool, id) => ({
      id,
      name: `${tool.name} ${asString(tool.title) ?? ""}`,
      description: asString(tool.description) ?? "",
      parameters: parameterText(tool.inputSchema ?? tool.parameters),
    })));
  }

  /** The best `limit` of the tools that share a term with the query. Equals keep the catalog's order. */
  search(query: string, limit: number): Ranked<Tool>[] {
    const terms = [...new Set(searchTerms(query.slice(0, MAX_QUERY_LENGTH)))];
    return this.#index.search(query, { tokenize: () => terms, boost: BOOST })
      // MiniSearch multiplies by the number of terms that matched, which lets common words outweigh a rare one.
      .map(({ id, score, queryTerms }) => ({ id, score: score / queryTerms.length }))
      .sort((a, b) => b.score - a.score || a.id - b.id)
      .slice(0, limit)
      .map(({ id, score }) => ({ tool: this.tools[id]!, score }));
  }
}

function parameterText(schema: unknown): string {
  return Object.entries(asObject(asObject(schema).properties)).map(([name, held]) => {
    const { description, enum: values } = asObject(held);
    return [name, description, ...asArray(values)].filter(asString).join(" ");
  }).join(" ");
}
