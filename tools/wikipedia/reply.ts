import { UserError } from "../../base/errors.ts";
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";
import type { ArticleName } from "./names.ts";
import type { UserAgent } from "./user-agent.ts";

export interface Article {
  /** After normalisation and redirects. */
  title: string;
  lang: string;
  /** Plain text with `== Heading ==` lines. */
  extract: string;
  disambiguation: boolean;
  redirectedFrom?: string;
}

/** Where articles come from. */
export interface Source {
  /** Only a source that reaches Wikimedia has one. */
  agent?: UserAgent;
  /** Throws where a load would be refused now, so that the caller is not charged for it. */
  checkReady?(): void;
  load(name: ArticleName, signal: AbortSignal): Promise<Article>;
}

/** Reads MediaWiki's reply to a query for one title, in format version 1 or 2. */
export function readReply(reply: JsonObject, name: ArticleName): Article {
  const query = asObject(reply.query);
  const page = pagesOf(query)[0]?.[1];
  if (isObject(page)) {
    const redirectedFrom = asString(asObject(asArray(query.redirects)[0]).from);
    return readPage(page, name, redirectedFrom, warningsOf(reply));
  }
  const otherWiki = asString(asObject(asArray(query.interwiki)[0]).iw);
  if (otherWiki !== undefined) {
    throw noArticle(
      name,
      `It points to another wiki, ${quote(otherWiki)}. For another language, drop the prefix and set "lang".`,
    );
  }
  // A title that is only a fragment, such as "#History", gets a reply with no query.
  if (isObject(reply.query) || "batchcomplete" in reply) throw noArticle(name);
  throw cannotFetch(name, `the reply holds no pages${warningsOf(reply)}.`);
}

/** Version 1 keys pages by id and version 2 lists them. Each comes with its key or index. */
export function pagesOf(query: JsonObject): [key: string | number, page: unknown][] {
  return Array.isArray(query.pages) ? [...query.pages.entries()] : Object.entries(asObject(query.pages));
}

/** Version 1 sets a flag with an empty string and version 2 with true. */
export function hasFlag(page: JsonObject, flag: "missing" | "invalid" | "special"): boolean {
  return page[flag] !== undefined && page[flag] !== false;
}

export function readPage(page: JsonObject, name: ArticleName, redirectedFrom?: string, notes = ""): Article {
  if (hasFlag(page, "invalid")) {
    const reason = oneLine(asString(page.invalidreason) ?? "Wikipedia gave no reason.", 300);
    throw new UserError(`${quote(name.title)} is not a valid Wikipedia title: ${reason}`);
  }
  if (hasFlag(page, "special")) throw noArticle(name, "It is a special page, which has no text.");
  if (hasFlag(page, "missing")) {
    if (redirectedFrom === undefined) throw noArticle(name);
    throw noArticle(name, `It redirects to ${quote(page.title)}, which does not exist.`);
  }
  const { title, extract } = page;
  if (typeof title !== "string" || typeof extract !== "string") {
    throw cannotFetch(name, `the reply holds a page without its title or text${notes}.`);
  }
  const disambiguation = "disambiguation" in asObject(page.pageprops);
  return { title, lang: name.lang, extract, disambiguation, redirectedFrom };
}

export function noArticle(
  { title, lang }: ArticleName,
  hint = 'Check the spelling, the capitals and "lang".',
): UserError {
  return new UserError(`There is no ${lang}.wikipedia.org article named ${quote(title)}. ${hint}`);
}

export function cannotFetch({ title, lang }: ArticleName, cause: string): UserError {
  return new UserError(`Cannot fetch ${quote(title)} from ${lang}.wikipedia.org: ${cause}`);
}

function warningsOf(reply: JsonObject): string {
  const texts = Object.values(asObject(reply.warnings)).map(asObject)
    .flatMap((warning) => asString(warning.warnings ?? warning["*"]) ?? []);
  return texts.length === 0 ? "" : ` (the API warned: ${oneLine(texts.join(" "), 300)})`;
}
