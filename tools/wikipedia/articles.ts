import { UserError } from "../../base/errors.ts";
import { plural, quote } from "../../base/text.ts";
import { apiSource } from "./api.ts";
import { articleCache } from "./cache.ts";
import { checkName } from "./names.ts";
import { rateLimit } from "./rate-limit.ts";
import type { Article, Source } from "./reply.ts";
import { sharedWork } from "./shared-work.ts";
import type { UserAgent } from "./user-agent.ts";

/** Undefined means the default. */
export interface WikipediaOptions {
  /** A file holding a MediaWiki reply, which answers in place of the network. */
  fixture?: string;
  /** Default 300. 0 turns the cache off. */
  cacheTtlSeconds?: number;
  /** In articles. Default 16. 0 turns the cache off. */
  cacheMaxSize?: number;
  /**
   * For each client. 0 turns the limit off. The default is 30, within what Wikimedia allows the User-Agent for all
   * clients together, or no limit with a fixture.
   */
  fetchesPerMinute?: number;
  userAgent?: string;
  /** For a whole fetch, its wait for a turn included. Default 10. */
  timeoutSeconds?: number;
  /** For one reply, after decompression. Default 4 MiB. */
  maxReplyBytes?: number;
  fetch?: typeof fetch;
  /** Milliseconds since 1970. */
  now?: () => number;
}

export interface Wikipedia {
  /** Throws a `UserError` that can be shown to the caller as it is. */
  article(
    wanted: { title: string; lang: string },
    caller: { address: string; signal: AbortSignal },
  ): Promise<Article & { cached?: true }>;
}

/** Articles from the API or a fixture, behind one cache and one rate limit. */
export async function openWikipedia(options: WikipediaOptions): Promise<Wikipedia> {
  const now = options.now ?? Date.now;
  const source: Source = options.fixture === undefined
    ? apiSource({ ...options, now })
    : await (await import("./fixture.ts")).fixtureSource(options.fixture);
  const admit = fetchLimits(options.fetchesPerMinute, source.agent, now);
  const cache = articleCache(options.cacheMaxSize ?? 16, (options.cacheTtlSeconds ?? 300) * 1000, now);
  const share = sharedWork<Article>();

  return {
    async article(wanted, { address, signal }) {
      const name = checkName(wanted);
      const held = cache.get(name);
      if (held) return { ...held, cached: true };
      return await share(`${name.lang}:${name.title}`, signal, (anyoneWaits) => {
        source.checkReady?.();
        admit(name.title, address);
        return source.load(name, anyoneWaits).then((article) => {
          cache.set(name, article);
          return article;
        });
      });
    },
  };
}

/** The function that it returns counts a fetch, or throws. */
function fetchLimits(
  chosen: number | undefined,
  agent: UserAgent | undefined,
  now: () => number,
): (title: string, address: string) => void {
  const eachMay = chosen ?? (agent ? 30 : 0);
  const allMay = chosen === undefined && agent ? agent.perMinute : 0;
  const [each, all] = [rateLimit(eachMay, now), rateLimit(allMay, now)];
  return (title, address) => {
    const [ownWait, sharedWait] = [each.secondsToWait(address), all.secondsToWait("")];
    if (ownWait > 0 || sharedWait > 0) {
      const [limit, hint] = sharedWait > ownWait ? [allMay, agent!.hint] : [eachMay, ""];
      throw new UserError(
        `Cannot fetch ${quote(title)}: the Wikipedia rate limit of ${limit} a minute is used up. ` +
          `Retry in ${plural(Math.max(ownWait, sharedWait), "second")}.${hint}`,
      );
    }
    each.count(address);
    all.count("");
  };
}
