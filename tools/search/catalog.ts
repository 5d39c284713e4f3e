import * as z from "zod";
import type { Call } from "../../mcp/call.ts";
import { type Catalog, dataResult, type Tool } from "../../mcp/catalog.ts";
import { fitDefinition } from "../../mcp/methods/older-schemas.ts";
import { Served } from "../../mcp/served.ts";
import { defineContentTool, READ_ONLY } from "../define-tool.ts";
import { DEFAULT_K, DEFAULT_MAX_CHARS, fitBudget, leftOutNote, MIN_CHARS } from "./budget.ts";
import { callInner } from "./inner-call.ts";
import type { Meaning } from "./meaning.ts";
import { CALL_TOOL, SEARCH_TOOL } from "./names.ts";
import { type Searchable, ToolIndex } from "./rank.ts";

export interface SearchOptions {
  /** Lists `catalog_search` and `catalog_call` in place of the catalog's tools. */
  only?: boolean;
  meaning?: Meaning;
  /** Hears each time that the embeddings fail. */
  warn?(failure: string): void;
}

/** Adds `catalog_search` to a catalog. It replaces a tool of that name, as a recording of a lab may hold. */
export function withSearch(catalog: Catalog, options: SearchOptions = {}): Catalog {
  const tools = catalog.tools.filter((tool) => tool.definition.name !== SEARCH_TOOL);
  const search = searchTool(tools, options);
  return { ...catalog, tools: options.only ? [search, callTool(new Served({ tools }))] : [search, ...tools] };
}

function searchTool(tools: readonly Tool[], { only, meaning, warn }: SearchOptions): Tool {
  let index: ToolIndex<Searchable & { held: Tool }> | undefined;
  const tool = defineContentTool({
    name: SEARCH_TOOL,
    description: "Search this server's tools by what they do, and get the definitions of the best matches." +
      (only ? ` Always search first, then run the tool that fits with ${CALL_TOOL}.` : ""),
    input: {
      query: z.string().trim().min(1).describe("What the tool should do, in a few words"),
      max_chars: z.int().min(MIN_CHARS).default(DEFAULT_MAX_CHARS)
        .describe("The most characters that the definitions may take, as a compact JSON array"),
      k: z.int().min(1).default(DEFAULT_K).describe("The most tools to return"),
    },
    annotations: READ_ONLY,
    async run({ query, max_chars, k }, { revision }) {
      index ??= new ToolIndex(tools.map((held) => ({ ...held.definition, held })));
      const { ranked: best, failure } = await index.blended(query, k, meaning);
      const ranked = best.map(({ tool }) => fitDefinition(revision, tool.held));
      const found = fitBudget(ranked, max_chars);
      const result = dataResult({ ...found });
      const note = leftOutNote(ranked, found);
      if (note) result.content.push({ type: "text", text: `${note} Raise max_chars.` });
      if (failure) {
        warn?.(failure);
        // The cause names the operator's endpoint, which is nothing for a client.
        result.content.push({
          type: "text",
          text: "The embeddings failed, so these were found by words alone.",
        });
      }
      return result;
    },
  });
  tool.definition.outputSchema = {
    type: "object",
    properties: { tools: { type: "array", items: { type: "object" } }, chars: { type: "integer" } },
    required: ["tools", "chars"],
  };
  return tool;
}

function callTool(hidden: Served): Tool {
  return defineContentTool({
    name: CALL_TOOL,
    description: `Run a tool that ${SEARCH_TOOL} found, and get its result.`,
    input: {
      name: z.string().describe("The name of the tool"),
      arguments: z.looseObject({}).optional().describe("Its arguments, as its inputSchema asks for them"),
    },
    run: (inner, context) => callInner(context as Call, hidden, inner),
  });
}
