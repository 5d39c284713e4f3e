import { stemmer } from "stemmer";

const STOP_WORDS = new Set(
  ("a about after again all also am an and any anything are as at be been before between both but by called can " +
    "could d did do does each for from had has have he her here his how i if in into is it its just kindly know " +
    "let like ll m many may me more much must my named near need no not now of on one only or other our out " +
    "over per please re s saying she should so some something t than that the their them then there these they " +
    "this those titled to too under up us use using ve very via want was we were what when where which who " +
    "whose why will with without would you your").split(" "),
);

const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Katakana}\p{scx=Hiragana}\p{sc=Hangul}\p{sc=Thai}]`;
const WORD = new RegExp(
  String.raw`([${UNSPACED}&&[\p{L}\p{M}]]+)|[[\p{L}\p{M}]--${UNSPACED}]+|\p{N}+`,
  "gv",
);

/** The terms by which a text is searched: stems without stop words, and pairs of characters for CJK. */
export function searchTerms(text: string): string[] {
  const plain = text.normalize("NFKC");
  // "GitHubSearch" has to meet "github" as well as "git hub".
  const compounds = (plain.match(/[A-Za-z]+/g) ?? []).flatMap((word) => {
    const parts = splitNames(word).split(" ");
    return parts.slice(1).map((second, at) => parts[at] + second);
  });
  const words = [splitNames(plain), ...compounds].join(" ").toLowerCase().matchAll(WORD);
  return [...words].flatMap(([word, unspaced]) => unspaced ? termsOfRun(word) : stemsOf(word));
}

/** Puts a space at each change of case that starts a word: `getHTTPStatus` becomes `get HTTP Status`. */
export function splitNames(text: string): string {
  return text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1 $2");
}

/** The stem of a word in lower case, without accents. A stop word has none. */
export function stemsOf(word: string): string[] {
  if (STOP_WORDS.has(word)) return [];
  return [stemmer(word.normalize("NFD").replace(/(?<=[a-z])\p{M}+/gu, "").normalize())];
}

/** Without spaces there are no words to compare, so pairs of characters stand in for them. */
export function bigrams(run: string): string[] {
  const characters = [...run];
  return characters.length < 2
    ? characters
    : characters.slice(1).map((second, at) => characters[at] + second);
}

/** No pair spans the edge of hiragana, where a word mostly meets a particle. One ideograph can be a word. */
function termsOfRun(run: string): string[] {
  const pairs = run.split(/(\p{sc=Hiragana}+)/u).flatMap(bigrams);
  return [
    ...pairs.filter((pair) => !/^[\p{sc=Hiragana}\p{sc=Han}]$/u.test(pair)),
    ...run.match(/\p{sc=Han}/gu) ?? [],
  ];
}
