import { GENERIC, isIdeographic, isKnownPlace, SMALL_TALK, terms, WORD } from "./words.ts";

export type Kind = keyof typeof LITERALS | "name" | "phrase";

/** A stretch of the user's text that could be the value of an argument. */
export interface Mention {
  kind: Kind;
  text: string;
  start: number;
  end: number;
  /** The text since the mention before, and up to the next. */
  before: string;
  after: string;
  /** Shared by the members of a list such as "A, B and C". */
  list?: Mention[];
}

/** Earlier patterns win. */
const LITERALS = {
  quoted: String.raw`"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|(?<![\p{L}\p{N}])'[^\n]*?'(?![\p{L}\p{N}])|` +
    "`[^`\\n]+`",
  url: String.raw`https?://[^\s"'<>]*[^\s"'<>.,;:!?\)]`,
  email: String.raw`\w[\w.+\-]{0,63}@[\w\-]+(?:\.[\w\-]+)+`,
  date: String.raw`\d{4}-\d\d-\d\d(?:T[\d:.+\-]*\dZ?)?|\d{1,4}/\d\d?/\d{2,4}\b`,
  path: String.raw`[\w.~\-]{0,99}(?:/[\w.\-]*\w)+|[\w\-]{2,99}(?:\.[a-zA-Z]\w+)+`,
  number: String
    .raw`(?<![\w.^])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e-?\d+)?(?:(?:[a-z]{1,3}|[A-Z])\b(?!-)|(?![\w\-]))`,
  code: String.raw`(?<!\^)(?=[\w\-]{0,99}[\d_])\w+(?:-\w+)*`,
};

const TOKEN = new RegExp(
  [
    ...Object.entries(LITERALS).map(([kind, pattern]) => `(?<${kind}>${pattern})`),
    `(?:${WORD})(?:-(?:${WORD}))*`,
  ].join("|"),
  "gv",
);

/** After these comes a value, whatever it looks like. */
export const NAMING = /(?:\b(?:named|called|titled|saying)\s+|=\s*)$/i;
const CONJUNCTION = /^\s*(?:,?\s*(?:and|or|&)|と|や|和)\s*(?:(?:in|for|of|at)\s+)?$/i;
/** "Located in" and "matching" lead to a value, and are none. */
const LINKING_VERB = /^(?:[a-z]{3,}ed (?:in|at|on|to|by|with|near|from)|matching|mentioning|containing)\b/;
const COMMA = /^\s*[,、]\s*$/;

/** The values in a text. `isVocabulary` tells the words that speak of the tool, which are no values. */
export function mentionsIn(text: string, isVocabulary: (term: string) => boolean): Mention[] {
  const found: Mention[] = [];
  for (const token of text.matchAll(TOKEN)) {
    const [start, end] = [token.index, token.index + token[0].length];
    if (
      text[end] === "=" ||
      (LINKING_VERB.test(text.slice(start, end + 7)) && !NAMING.test(text.slice(0, start)))
    ) continue;
    const last = found.at(-1);
    const before = text.slice(last?.end ?? 0, start);
    const literal = Object.keys(LITERALS).find((kind) => token.groups![kind] !== undefined) as
      | Kind
      | undefined;
    const kind = literal ?? kindOfWord(token[0], before, start === before.length, isVocabulary);
    if (!kind) continue;
    if (!literal && last?.kind === kind && before === " ") extend(last, end, text);
    else {found.push({
        kind,
        text: kind === "quoted" ? token[0].slice(1, -1) : token[0],
        start,
        end,
        before,
        after: "",
      });}
  }
  const mentions = joinPlaces(markLists(found), text);
  mentions.forEach((mention, index) => mention.after = text.slice(mention.end, mentions[index + 1]?.start));
  return mentions;
}

/** The text with its quotations blanked, since what is quoted is a value and says nothing about the tool. */
export function withoutQuotes(text: string): string {
  return text.replace(new RegExp(LITERALS.quoted, "gv"), (quoted) => "\0".repeat(quoted.length));
}

function kindOfWord(
  word: string,
  before: string,
  first: boolean,
  isVocabulary: (term: string) => boolean,
): Kind | undefined {
  const own = terms(word);
  const capital = /^\p{Lu}/u.test(word);
  if (isKnownPlace(word) || (NAMING.test(before) && (capital || own.length > 0 || before.endsWith("=")))) {
    return capital || isIdeographic(word) ? "name" : "phrase";
  }
  const opensSentence = (first && before.trim() === "") || /[.!?\n]\s*$/.test(before);
  const initials = /^\p{Lu}{2,}$/u.test(word);
  const continuesName = capital && before === " " && !first;
  if (own.length === 0) return initials ? "name" : undefined;
  if (
    own.every((term) => GENERIC.has(term) || (opensSentence && SMALL_TALK.has(term)) || isVocabulary(term))
  ) {
    return continuesName || initials ? "name" : undefined;
  }
  return capital && !opensSentence ? "name" : "phrase";
}

function extend(mention: Mention, end: number, text: string): void {
  mention.end = end;
  mention.text = text.slice(mention.start, end);
}

function markLists(mentions: Mention[]): Mention[] {
  let run: Mention[] = [];
  for (const mention of mentions) {
    const joined = CONJUNCTION.test(mention.before);
    if (run[0]?.kind === mention.kind && (joined || COMMA.test(mention.before))) run.push(mention);
    else run = [mention];
    // Commas alone make no list of names: "Paris, France" is one place.
    if (run.length > 1 && (joined || mention.kind !== "name" || mention.before.includes("、"))) {
      for (const member of run) member.list = run;
    }
  }
  return mentions;
}

function joinPlaces(mentions: Mention[], text: string): Mention[] {
  const kept: Mention[] = [];
  for (const mention of mentions) {
    const last = kept.at(-1);
    const qualifies = last?.kind === "name" && mention.kind === "name" && COMMA.test(mention.before);
    if (qualifies && !mention.list) extend(last, mention.end, text);
    else kept.push(mention);
  }
  return kept;
}
