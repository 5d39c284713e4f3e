import { LRUCache } from "lru-cache";
import { asArray, asObject, asString } from "../../base/json.ts";
import { SUFFIX_DELIMITERS } from "../../clients/clients.ts";
import type { OfferedTool } from "../../wires/round.ts";
import { GENERIC, synonymsOf, terms } from "./words.ts";

/** A tool with the terms that describe it. */
export interface RankedTool {
  tool: OfferedTool;
  name: Set<string>;
  description: Set<string>;
  parameters: Set<string>;
}

export interface Match {
  entry: RankedTool;
  score: number;
  /** The telling terms of the text that are in the tool's name, and those found anywhere in the tool. */
  inName: string[];
  anywhere: string[];
}

const WEIGHTS = { name: 3, description: 1, parameters: 0.5, synonym: 0.6, generic: 0.25 };
const MAX_DESCRIBED = 2000;

/** A chat offers the same tools with each request, and stemming them is most of the work. */
const known = new LRUCache<string, Set<string>>({
  maxSize: 2 ** 21,
  sizeCalculation: (_, text) => text.length + 50,
  memoMethod: (text) => new Set(terms(text)),
});

/** Ranks the offered tools against a text. Rare words count for more, and a word of the name for most. */
export class Ranking {
  readonly entries: RankedTool[];
  readonly #holders = new Map<string, RankedTool[]>();

  constructor(tools: readonly OfferedTool[]) {
    const names = ownNames(tools);
    this.entries = tools.map((tool, index) => ({
      tool,
      name: names[index]!,
      description: descriptionTerms(tool),
      parameters: known.memo(parameterText(tool).slice(0, MAX_DESCRIBED)),
    }));
  }

  /** The tools that share a word with the text, best first. Of equals, the simpler comes first. */
  rank(text: string): Match[] {
    const wanted = [...new Set(terms(text))];
    const reached = new Set(wanted.flatMap((term) => this.#holdersOf(term)));
    return this.entries.filter((entry) => reached.has(entry)).map((entry) => this.#match(entry, wanted))
      .sort((a, b) => b.score - a.score || a.entry.parameters.size - b.entry.parameters.size);
  }

  #match(entry: RankedTool, wanted: string[]): Match {
    const match: Match = { entry, score: 0, inName: [], anywhere: [] };
    let covered = 0;
    for (const term of wanted) {
      const inName = presence(entry.name, term);
      const weight = WEIGHTS.name * inName + WEIGHTS.description * presence(entry.description, term) +
        WEIGHTS.parameters * presence(entry.parameters, term);
      if (weight === 0) continue;
      const rarity = Math.log(1 + this.entries.length / this.#holdersOf(term).length);
      match.score += weight * rarity * (GENERIC.has(term) ? WEIGHTS.generic : 1);
      covered += inName;
      if (GENERIC.has(term)) continue;
      match.anywhere.push(term);
      if (inName > 0) match.inName.push(term);
    }
    // Of two names that hold the same words of the text, the one with fewer other words is meant.
    match.score *= 1 + Math.min(1, covered / Math.max(1, entry.name.size));
    return match;
  }

  #holdersOf(term: string): RankedTool[] {
    let holders = this.#holders.get(term);
    if (!holders) this.#holders.set(term, holders = this.entries.filter((entry) => describes(entry, term)));
    return holders;
  }
}

export function describes({ name, description, parameters }: RankedTool, term: string): boolean {
  return presence(name, term) + presence(description, term) + presence(parameters, term) > 0;
}

function presence(held: Set<string>, term: string): number {
  if (held.has(term)) return 1;
  return synonymsOf(term).some((other) => held.has(other)) ? WEIGHTS.synonym : 0;
}

const MCP_MARKER = new RegExp(`^mcp__.+?__|(?<=.)(?:${SUFFIX_DELIMITERS.join("|")}).+$`);

/** The terms of each name without what a client added: an MCP marker, or words that every name has. */
function ownNames(tools: readonly OfferedTool[]): Set<string>[] {
  const names = tools.map(({ name }) => known.memo(name.replace(MCP_MARKER, "")));
  if (names.length < 2) return names;
  const shared = names.reduce((common, name) => common.intersection(name));
  return names.map((name, index) => {
    const own = name.difference(shared.difference(descriptionTerms(tools[index]!)));
    return own.size > 0 ? own : name;
  });
}

function descriptionTerms({ description = "" }: OfferedTool): Set<string> {
  return known.memo(description.slice(0, MAX_DESCRIBED));
}

/** Quoted examples are left out, or a prompt that names "Yokohama" would favour whichever tool quotes it. */
function parameterText({ parameters }: OfferedTool): string {
  return Object.entries(asObject(parameters?.properties)).map(([name, held]) => {
    const { description, enum: values } = asObject(held);
    const choices = asArray(values).filter((value) => typeof value === "string");
    return `${name} ${asString(description)?.replace(/"[^"]*"/g, "") ?? ""} ${choices.join(" ")}`;
  }).join(" ");
}
