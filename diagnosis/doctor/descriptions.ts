import { asString } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { searchTerms, splitNames, stemsOf } from "../../tools/search/words.ts";

export interface Described {
  name: string;
  description?: unknown;
}

/** Tools that a model cannot tell apart by what they say of themselves. */
export interface MixUp<Tool> {
  tool: Tool;
  others: Tool[];
  /** `same`: they all say the same. `vaguer`: the others say all that `tool` says, and a little more. */
  kind: "same" | "vaguer";
}

const MAX_LENGTH = 4000;
const FEW_WORDS = 4;
/** A much longer text holds the words of a short one by chance. */
const MOST_MORE_WORDS = 5;

/** The words of a line say the same to a model. */
const SYNONYMS = new Map([
  "get fetch retrieve return show display read view obtain give provide load",
  "search find lookup query locate",
  "create add make new",
  "update edit modify change",
  "delete remove erase",
  "run execute",
  "document doc",
  "repository repo",
  "directory folder dir",
  "identifier id",
].flatMap((line) => {
  const stems = line.split(" ").flatMap(stemsOf);
  return stems.map((stem) => [stem, stems[0]!] as const);
}));

const VERBS = new Set(["get", "search", "create", "update", "delete", "run"].flatMap(stemsOf));

/** These could stand in any description. */
const FILLER = new Set(
  "tool function allow specific specified given provided information info detail data existing matching relevant"
    .split(" ").flatMap(stemsOf),
);

/** Search drops these, but they tell tools apart. */
const CONTRASTS = new Set(
  "all one many each both not no without only before after between up on out over under my other again who when where why"
    .split(" "),
);

interface Entry<Tool> {
  tools: Tool[];
  said: Set<string>;
}

export function mixUps<Tool extends Described>(tools: readonly Tool[]): MixUp<Tool>[] {
  const described = [...new Map(tools.map((tool) => [tool.name, tool])).values()]
    .filter(({ description }) => asString(description)?.trim())
    .map((tool) => ({ tool, said: meaningsOf(tool.description as string) }));
  const entries = [...Map.groupBy(described, ({ said }) => [...said].join(" ")).values()]
    .map((group): Entry<Tool> => ({ tools: group.map(({ tool }) => tool), said: group[0]!.said }));
  const saying = new Map<string, Entry<Tool>[]>();
  for (const entry of entries) {
    for (const word of entry.said) (saying.get(word) ?? saying.set(word, []).get(word)!).push(entry);
  }
  const names = new Map(described.map(({ tool }) => [tool.name, meaningsOf(tool.name)]));
  const nameOf = (name: string): Set<string> => names.get(name)!;
  return entries.flatMap((entry): MixUp<Tool>[] => {
    const [tool, ...others] = entry.tools as [Tool, ...Tool[]];
    if (others.length > 0) return [{ tool, others, kind: "same" }];
    const [rarest = []] = [...entry.said].map((word) => saying.get(word)!).sort((a, b) =>
      a.length - b.length
    );
    const fuller = rarest.filter(({ said }) => {
      const more = said.size - entry.said.size;
      return more > 0 && more <= MOST_MORE_WORDS && entry.said.isSubsetOf(said);
    }).flatMap(({ tools }) => tools).filter(({ name }) =>
      namesDoNotHelp(nameOf(tool.name), nameOf(name), entry.said)
    );
    return fuller.length > 0 ? [{ tool, others: fuller, kind: "vaguer" }] : [];
  });
}

export function describeMixUp({ tool, others, kind }: MixUp<Described>): string {
  const more = others.length > 3 ? [`${others.length - 3} more`] : [];
  const quoted = ({ name, description }: Described): string => `${name} (${quote(description, 120)})`;
  const list = new Intl.ListFormat("en-GB").format([...others.slice(0, 3).map(quoted), ...more]);
  return `${quoted(tool)} says ${
    kind === "same" ? "the same as" : "nothing that sets it apart from"
  } ${list}.`;
}

/** "List issues" is fine beside "List issue comments". "Shows changes" is not, for `diff_unstaged` beside `diff_staged`. */
function namesDoNotHelp(own: Set<string>, theirs: Set<string>, said: Set<string>): boolean {
  const telling = own.difference(theirs);
  if (telling.size === 0) return own.size === theirs.size;
  const sameSubject = !own.intersection(theirs).isSubsetOf(VERBS);
  return sameSubject && said.size <= FEW_WORDS && telling.isDisjointFrom(said);
}

function meaningsOf(text: string): Set<string> {
  const plain = splitNames(text.slice(0, MAX_LENGTH)).toLowerCase().replace(/\blooks? (up|for)\b/g, "lookup")
    .replaceAll("based on", "");
  const words = plain.match(/[\p{L}\p{M}\p{N}]+[+#]*|[<>=]+/gu) ?? [];
  return new Set(
    words.flatMap((word, at) => {
      if (CONTRASTS.has(word) || /[+#<>=]/.test(word)) return [word];
      const terms = searchTerms(word).filter((term) => !FILLER.has(term)).map((term) =>
        SYNONYMS.get(term) ?? term
      );
      if (terms.length === 0 || VERBS.has(terms[0]!)) return terms;
      // "Celsius to Fahrenheit" is not its reverse, nor "a user" the same as "users".
      const goal = /^(in)?to$/.test(words[at - 1] ?? "") ? [`to ${terms[0]}`] : [];
      return [...terms, ...goal, ...at > 0 && /[^su]s$/.test(word) ? [`many ${terms[0]}`] : []];
    }).sort(),
  );
}
