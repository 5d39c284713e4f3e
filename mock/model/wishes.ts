import { read } from "./fill.ts";
import { mentionsIn, withoutQuotes } from "./mentions.ts";
import { describes, type Match, type RankedTool, type Ranking } from "./rank.ts";
import { GENERIC, SMALL_TALK, terms } from "./words.ts";

/** One thing that the user asks for: a tool, and the part of the prompt that speaks of it. */
export interface Wish {
  entry: RankedTool;
  text: string;
}

const CLAUSE_START = /(?<=[.!?;]\s|[\n。、と])|(?<=\s)(?=(?:and|then|also|plus)\s)|(?<=,\s)/gi;
/** Lower-case words count as a value where one of these ties them to the subject: "weather in paris". */
const LINKED = /(?:\b(?:in|for|about|named|called) |の)$/;
const MAX_CLAUSES = 40;

/** What a prompt asks of the offered tools, in its order. Small talk asks nothing. */
export function wishesIn(prompt: string, ranking: Ranking): Wish[] {
  const parts: { text: string; entry?: RankedTool }[] = [];
  for (const clause of clausesOf(prompt)) {
    const match = ranking.rank(withoutQuotes(clause))[0];
    const entry = match?.inName.length ? match.entry : undefined;
    const last = parts.at(-1);
    if (
      !last || (entry && last.entry && standsApart(match!, clause, { entry: last.entry, text: last.text }))
    ) {
      parts.push({ text: clause, entry });
    } else {
      last.text += clause;
      last.entry ??= entry;
    }
  }
  return parts.flatMap(({ text }) => {
    const entry = bestTool(text, ranking);
    return entry ? [{ entry, text }] : [];
  });
}

function clausesOf(prompt: string): string[] {
  // The "and" of "1 and 2" joins values, not requests.
  const numbers = mentionsIn(prompt, () => false).filter(({ kind, list }) => kind === "number" && list);
  const inList = (at: number): boolean =>
    numbers.some(({ list, start }) => at > list![0]!.start && at <= start);
  const joints = Array.from(withoutQuotes(prompt).matchAll(CLAUSE_START), (found) => found.index);
  const starts = [0, ...joints.filter((at) => !inList(at))];
  return starts.slice(0, MAX_CLAUSES).map((start, index, kept) => prompt.slice(start, kept[index + 1]));
}

/** Whether a clause is a request of its own, as "and prices" is, and not more about the last, as "and height 5" is. */
function standsApart({ entry, inName }: Match, clause: string, last: Wish): boolean {
  if (entry === last.entry) return isComplete(entry, last.text) && isComplete(entry, clause);
  const said = new Set(terms(withoutQuotes(clause)));
  if (entry.name.size > 1 && entry.name.isSubsetOf(said)) return true;
  const telling = [...entry.name].filter((term) => !GENERIC.has(term));
  const fresh = inName.filter((term) => !describes(last.entry, term));
  if (fresh.length === 0 || inName.length * 2 < telling.length) return false;
  // A mere synonym of the tool's name counts only along with the tool's arguments.
  return fresh.some((term) => entry.name.has(term)) || isComplete(entry, clause);
}

function isComplete(entry: RankedTool, text: string): boolean {
  const { missing, calls } = read(entry, text);
  return missing.length === 0 && calls[0]!.size > 0;
}

function bestTool(text: string, ranking: Ranking): RankedTool | undefined {
  const matches = ranking.rank(withoutQuotes(text));
  const values = mentionsIn(text, () => false).filter(({ kind, before }) =>
    kind !== "phrase" || LINKED.test(before)
  );
  const evident = matches.filter(({ inName, anywhere }) =>
    inName.length > 0 || anywhere.length + Math.min(1, values.length) >= 2
  );
  if (evident.length > 0) return bestFilled(evident, text);
  return asksForLookup(text, matches) ? lookupTool(text, matches, ranking) : undefined;
}

/** Among the close contenders, a tool loses ground for each required argument that the text does not give. */
function bestFilled(matches: Match[], text: string): RankedTool {
  const worth = ({ entry, score }: Match): number =>
    score * 0.9 ** Math.min(3, read(entry, text).missing.length);
  const contenders = matches.slice(0, 4).map((match) => ({ entry: match.entry, worth: worth(match) }));
  return contenders.sort((a, b) => b.worth - a.worth)[0]!.entry;
}

/** "Search for cats" and "Where is Yokohama?" name no tool, but plainly want something looked up. */
function asksForLookup(text: string, matches: Match[]): boolean {
  if (matches.length > 0 && /^\W*(?:please )?(?:find|search|look ?up)\b/i.test(text)) return true;
  if (/\b(?:I|I'm|my|you|your)\b/.test(text) || terms(text).some((term) => SMALL_TALK.has(term))) {
    return false;
  }
  const mentions = mentionsIn(text, () => false);
  return mentions.length > 0 &&
    mentions.every(({ kind }) => kind === "name" || kind === "quoted");
}

function lookupTool(text: string, matches: Match[], ranking: Ranking): RankedTool | undefined {
  const candidates = new Set([...matches.map((match) => match.entry), ...ranking.entries]);
  return [...candidates].filter(isLookup).slice(0, 20).find((entry) => {
    const { missing, calls } = read(entry, text);
    return missing.length === 0 &&
      [...calls[0]!.keys()].some((slot) => slot.role === "text" || slot.key === "name");
  });
}

/** Only a tool that looks things up is ever called without being asked for. */
export function isLookup({ tool }: RankedTool): boolean {
  return terms(tool.name).some((term) => ["find", "search", "lookup", "list", "queri"].includes(term));
}
