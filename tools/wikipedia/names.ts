import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";

/** A checked title and language. */
export interface ArticleName {
  title: string;
  lang: string;
}

/** MediaWiki's own limit. */
const MAX_TITLE_BYTES = 255;

export function checkName(wanted: { title: string; lang: string }): ArticleName {
  return { title: checkTitle(wanted.title), lang: checkLang(wanted.lang) };
}

/** Spellings that MediaWiki reads as one title. Case stays: "Red Meat" and "Red meat" are two articles. */
export function tidyTitle(title: string): string {
  return title.toWellFormed().normalize("NFC").replace(/[\s_]+/g, " ").trim();
}

function checkTitle(given: string): string {
  const refuse = (problem: string): never => {
    throw new UserError(`${quote(given)} is not a valid Wikipedia title: ${problem}.`);
  };
  const title = tidyTitle(given);
  if (title === "") refuse('it is blank. Give the title of an article, such as "Yokohama"');
  if (title.length > MAX_TITLE_BYTES || new TextEncoder().encode(title).length > MAX_TITLE_BYTES) {
    refuse(`it is longer than ${MAX_TITLE_BYTES} bytes`);
  }
  // The API reads "|" and U+001F as separators between several titles.
  if (title.includes("|")) refuse('it contains "|". Ask for one article at a time');
  if (/\p{Cc}/u.test(title)) refuse("it contains a control character");
  if (/^https?:\/\//i.test(title)) refuse('it is a URL. Give the title alone, and the language as "lang"');
  return title;
}

/** The code becomes part of a host name, so it must be exactly one label. */
function checkLang(given: string): string {
  const lang = given.trim().toLowerCase() || "en";
  if (lang.length <= 24 && /^[a-z]{2}[a-z0-9]*(-[a-z0-9]+)*$/.test(lang)) return lang;
  throw new UserError(
    `"lang" is ${quote(given)}: expected a Wikipedia language code, such as "en", "ja" or "zh-yue".`,
  );
}
