import { LRUCache } from "lru-cache";
import type { ArticleName } from "./names.ts";
import type { Article } from "./reply.ts";

export interface ArticleCache {
  get(name: ArticleName): Article | undefined;
  set(name: ArticleName, article: Article): void;
}

interface Alias {
  slot: string;
  expires: number;
  redirectedFrom?: string;
}

const ALIASES_PER_ARTICLE = 32;

/** Holds each article once, under every title that has led to it. A hit refreshes recency but not expiry. */
export function articleCache(maxArticles: number, ttlMs: number, now: () => number): ArticleCache {
  if (maxArticles < 1 || ttlMs <= 0) return { get: () => undefined, set: () => {} };
  const articles = bounded<Article>(maxArticles);
  const aliases = bounded<Alias>(maxArticles * ALIASES_PER_ARTICLE);
  return {
    get(name): Article | undefined {
      const alias = aliases.get(keyOf(name));
      if (alias === undefined || now() >= alias.expires) return undefined;
      const article = articles.get(alias.slot);
      return article && { ...article, redirectedFrom: alias.redirectedFrom };
    },
    set(name, article): void {
      const { lang, redirectedFrom } = article;
      const entry = { slot: keyOf(article), expires: now() + ttlMs };
      articles.set(entry.slot, article);
      for (const title of [name.title, redirectedFrom ?? name.title]) {
        aliases.set(keyOf({ lang, title }), { ...entry, redirectedFrom });
      }
      aliases.set(entry.slot, entry);
    },
  };
}

function keyOf({ lang, title }: ArticleName): string {
  return `${lang}:${title}`;
}

/** Counts by size, since `max` would allocate every slot at once. */
function bounded<Value extends object>(count: number): LRUCache<string, Value> {
  return new LRUCache({ maxSize: Math.floor(count), sizeCalculation: () => 1 });
}
