import { type DataFile, readDataFile, valueError } from "../../base/data-file.ts";
import { asObject, isObject, type JsonObject, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { type ArticleName, tidyTitle } from "./names.ts";
import { type Article, hasFlag, noArticle, pagesOf, readPage, type Source } from "./reply.ts";

interface Entry {
  page: JsonObject;
  redirectedFrom?: string;
}

type Path = (string | number)[];

/** Articles from a saved MediaWiki reply. Titles match in any case. A page that states no language fits any. */
export async function fixtureSource(path: string): Promise<Source> {
  const file = await readDataFile(path);
  const entries = readPages(file);
  const titles = [...entries.keys()];
  addAliases(file, entries, "redirects");
  addAliases(file, entries, "normalized");
  // Reversed, so that the first of two titles that differ only in case is the one kept.
  const folded = new Map([...entries].reverse().map(([title, entry]) => [title.toLowerCase(), entry]));

  function find(name: ArticleName): Article {
    const entry = entries.get(name.title) ?? folded.get(name.title.toLowerCase());
    const language = entry?.page.pagelanguage ?? name.lang;
    if (language !== name.lang) {
      throw noArticle(
        name,
        `This server answers from a fixture, which holds it only for "lang": ${quote(language)}.`,
      );
    }
    if (entry !== undefined) return readPage(entry.page, name, entry.redirectedFrom);
    const held = titles.slice(0, 5).map((title) => quote(title)).join(", ");
    const more = titles.length > 5 ? ` and ${titles.length - 5} more` : "";
    throw noArticle(name, `This server answers from a fixture, which holds only ${held}${more}.`);
  }

  return { load: (name) => Promise.resolve(name).then(find) };
}

function readPages(file: DataFile): Map<string, Entry> {
  const reply = asObject(file.value);
  if (reply.error !== undefined) {
    throw file.error(["error"], "this is an error reply from the API. Save a reply that holds an article.");
  }
  const pages = pagesOf(asObject(reply.query));
  if (pages.length === 0) {
    throw file.error(
      ["query", "pages"],
      'there are no pages. A Wikipedia fixture looks like {"query": {"pages": [{"title": "…", "extract": "…"}]}}.',
    );
  }
  const entries = new Map<string, Entry>();
  for (const [key, page] of pages) {
    const at = ["query", "pages", key];
    if (!isObject(page)) throw valueError(file, at, 'expected an object with "title" and "extract"');
    const title = titleAt(file, [...at, "title"]);
    const hasText = !(hasFlag(page, "missing") || hasFlag(page, "invalid") || hasFlag(page, "special"));
    if (hasText && typeof page.extract !== "string") {
      throw valueError(file, [...at, "extract"], "expected the text of the article as a string");
    }
    if (entries.has(title)) {
      throw file.error([...at, "title"], `a second page has the title ${quote(title)}. Keep only one.`);
    }
    entries.set(title, { page: { ...page, title } });
  }
  return entries;
}

function addAliases(file: DataFile, entries: Map<string, Entry>, kind: "redirects" | "normalized"): void {
  const list = valueAt(file.value, ["query", kind]) ?? [];
  if (!Array.isArray(list)) throw valueError(file, ["query", kind], 'expected a list of {"from", "to"}');
  const links = new Map<string, { to: string; at: Path }>();
  for (const [index, link] of list.entries()) {
    const at = ["query", kind, index];
    if (!isObject(link)) throw valueError(file, at, 'expected an object with "from" and "to"');
    if (link.tointerwiki !== undefined) continue;
    links.set(titleAt(file, [...at, "from"]), { to: titleAt(file, [...at, "to"]), at: [...at, "to"] });
  }
  for (const [from, { at }] of links) {
    const chain = new Set<string>();
    let title = from;
    while (!entries.has(title)) {
      if (chain.has(title)) throw file.error(at, `${quote(from)} leads round in a circle, never to a page.`);
      const next = links.get(title);
      if (next === undefined) {
        const hint = didYouMean(title, entries.keys()) || " Add the page or remove this entry.";
        throw file.error(at, `${quote(from)} leads to ${quote(title)}, which is not among the pages.${hint}`);
      }
      chain.add(title);
      title = next.to;
    }
    const target = entries.get(title) as Entry;
    for (const alias of chain) {
      entries.set(alias, kind === "redirects" ? { page: target.page, redirectedFrom: alias } : target);
    }
  }
}

function titleAt(file: DataFile, path: Path): string {
  const value = valueAt(file.value, path);
  const title = typeof value === "string" ? tidyTitle(value) : "";
  if (title === "") throw valueError(file, path, "expected a title as a string");
  return title;
}
