import { stemmer } from "stemmer";
import { bigrams, splitNames, stemsOf } from "../../tools/search/words.ts";

const split = (text: string): string[] => text.split(" ");
const stems = (text: string): Set<string> => new Set(split(text).map(stemmer));

/** Words that ask for something without saying what. They break ties, and choose a tool only along with a value. */
export const GENERIC = stems(
  "find get list search show fetch look lookup tell give retrieve read check call tool help see provide return " +
    "make information info data detail result name",
);

export const SMALL_TALK = stems(
  "hello hi hey thanks thank bye goodbye good great nice cool ok okay yes morning afternoon evening night sorry",
);

/** Each later word counts as the first too. */
const SYNONYMS = new Map(
  [
    "find search lookup locate",
    "get fetch retrieve read show",
    "create add new open make",
    "delete remove",
    "update edit change modify",
    "run execute",
    "calculate compute",
    "add sum plus",
    "municipality city town ward",
    "price cost",
    "weather forecast",
    "repository repo",
    "wikipedia wiki",
    "email mail",
  ].flatMap((line) => {
    const group = split(line).map(stemmer);
    return group.map((word) => [word, group] as const);
  }),
);

const pairs = (text: string): Map<string, string> =>
  new Map(split(text).map((pair) => pair.split("=") as [string, string]));

/** Enough Japanese to reach tools that are described in English. Tools described in Japanese need none of it. */
const GLOSSARY = pairs(
  "市区町村=municipality 市町村=municipality 自治体=municipality 駅=station 価格=price 値段=price 相場=price " +
    "取引=transaction 不動産=estate 天気=weather 検索=search 探=find 調=find 教=tell 表示=show 一覧=list 取得=get " +
    "作成=create 削除=delete 更新=update 実行=run 記事=article 見出=heading ウィキペディア=wikipedia バグ=bug " +
    "テスト=test ファイル=file コード=code 年=year",
);

const PLACES = pairs(
  "横浜=Yokohama 松戸=Matsudo 千代田=Chiyoda 東京=Tokyo 神奈川=Kanagawa 千葉=Chiba 大阪=Osaka 京都=Kyoto " +
    "名古屋=Nagoya 札幌=Sapporo 福岡=Fukuoka 神戸=Kobe",
);

const KNOWN = [...GLOSSARY.keys(), ...PLACES.keys()].join("|");
const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Katakana}ー]`;
const LETTER = String.raw`[[\p{L}\p{M}]--[\p{scx=Han}\p{scx=Katakana}\p{scx=Hiragana}]]`;

/** One word. Hiragana is passed over, since it mostly holds grammar, and so is the "city" after a known place. */
export const WORD = `(?:${
  [...PLACES.keys()].join("|")
})(?!市区|市町)[都府県市区]|${KNOWN}|(?:(?!${KNOWN})${IDEOGRAPH})+|${LETTER}+`;
const WORDS = new RegExp(WORD, "gv");
const IDEOGRAPHS = new RegExp(`^${IDEOGRAPH}`, "v");

/** The stems of the words that carry meaning. Names are split at underscores and changes of case. */
export function terms(text: string): string[] {
  return (splitNames(text).toLowerCase().match(WORDS) ?? []).flatMap(termsOfWord);
}

export function synonymsOf(term: string): readonly string[] {
  return SYNONYMS.get(term) ?? [];
}

export function isIdeographic(word: string): boolean {
  return IDEOGRAPHS.test(word);
}

const LATIN_PLACES = new Set(PLACES.values());

export function isKnownPlace(word: string): boolean {
  return LATIN_PLACES.has(word) || romanized(word) !== undefined;
}

/** A known place in Latin letters. */
export function romanized(word: string): string | undefined {
  return PLACES.get(word) ?? (/[都府県市区]$/.test(word) ? PLACES.get(word.slice(0, -1)) : undefined);
}

function termsOfWord(word: string): string[] {
  if (!isIdeographic(word)) return stemsOf(word);
  const english = GLOSSARY.get(word);
  return english ? [stemmer(english)] : bigrams(word);
}

export function isSmallTalk(prompt: string): boolean {
  return terms(prompt).every((term) => SMALL_TALK.has(term) || GENERIC.has(term));
}
