import pLimit from "p-limit";
import { readCapped } from "../../base/body.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { asObject, asString, isObject, tryParse } from "../../base/json.ts";
import { formatBytes, oneLine, plural, quote } from "../../base/text.ts";
import type { WikipediaOptions } from "./articles.ts";
import type { ArticleName } from "./names.ts";
import { type Article, cannotFetch, readReply, type Source } from "./reply.ts";
import { userAgent } from "./user-agent.ts";

/** Wikimedia asks clients to keep to three requests at a time. */
const MAX_CONCURRENT = 3;
const MAX_HTTP_REDIRECTS = 3;
const DEFAULT_PAUSE_SECONDS = 5;
/** One wrong header must not shut the tools for days. */
const MAX_PAUSE_SECONDS = 3600;
const BUSY_CODES = ["maxlag", "ratelimited"];

/** Articles from the live MediaWiki API. */
export function apiSource(options: WikipediaOptions & { now: () => number }): Source {
  const { now, timeoutSeconds = 10, maxReplyBytes = 4 * 2 ** 20 } = options;
  const agent = userAgent(options.userAgent);
  const headers = { "accept": "application/json", "user-agent": agent.header };
  const limit = pLimit(MAX_CONCURRENT);
  // Wikimedia counts requests across its wikis, so one pause holds for every language.
  let pausedUntil = 0;
  let pauseHint = "";

  function checkReady(): void {
    if (now() < pausedUntil) throw new UserError(`Wikipedia asked for a pause in requests. ${retryHint()}`);
  }

  function retryHint(): string {
    return `Retry in ${plural(Math.max(1, Math.ceil((pausedUntil - now()) / 1000)), "second")}.${pauseHint}`;
  }

  function pause(name: ArticleName, response: Response, cause: string): UserError {
    const seconds = retryAfterSeconds(response.headers.get("retry-after"), now());
    pausedUntil = Math.max(pausedUntil, now() + seconds * 1000);
    // A contact does not help where Wikipedia itself is overloaded.
    pauseHint = response.status === 429 || cause === "ratelimited" ? agent.hint : "";
    return cannotFetch(name, `Wikipedia is busy or is limiting requests (${cause}). ${retryHint()}`);
  }

  /** Some language codes are aliases (nb for no). Unknown ones lead away from Wikipedia. */
  async function get(name: ArticleName, signal: AbortSignal): Promise<Response> {
    let url = queryUrl(name);
    for (let hops = 0; hops <= MAX_HTTP_REDIRECTS; hops++) {
      const response = await (options.fetch ?? fetch)(url, { headers, signal, redirect: "manual" });
      const location = response.headers.get("location");
      if (response.status < 300 || response.status > 399 || location === null) return response;
      await response.body?.cancel();
      const next = URL.parse(location, url);
      if (next === null || !/^https:\/\/[a-z0-9-]+\.wikipedia\.org\/w\/api\.php\?/.test(next.href)) {
        throw cannotFetch(
          name,
          `it redirects to ${quote(location)}, which is no Wikipedia API. Check "lang".`,
        );
      }
      url = next.href;
    }
    throw cannotFetch(name, `it redirects more than ${MAX_HTTP_REDIRECTS} times.`);
  }

  async function request(name: ArticleName, signal: AbortSignal): Promise<Article> {
    // Either may have happened while this request was queued.
    signal.throwIfAborted();
    checkReady();
    const response = await get(name, signal);
    const { status } = response;
    if (status === 429 || status === 503) throw pause(name, response, `HTTP ${status}`);
    if (!response.ok) throw cannotFetch(name, `it answered HTTP ${status}. ${statusHint(status)}`);
    const text = await readCapped(response, maxReplyBytes);
    if (text === undefined) {
      throw cannotFetch(name, `the reply is larger than the limit of ${formatBytes(maxReplyBytes)}.`);
    }
    const reply = tryParse(text);
    const { error } = asObject(reply);
    const code = asString(asObject(error).code) ?? response.headers.get("mediawiki-api-error");
    if (code !== null && BUSY_CODES.includes(code)) throw pause(name, response, code);
    if (code !== null || error !== undefined) {
      const info = asString(asObject(error).info ?? error) ?? "It gave no details.";
      throw cannotFetch(
        name,
        `the API reported the error ${quote(code ?? "unknown")}: ${oneLine(info, 300)}`,
      );
    }
    if (isObject(reply)) return readReply(reply, name);
    throw cannotFetch(name, `the reply is not the API's JSON. It starts ${quote(text.slice(0, 80))}.`);
  }

  async function load(name: ArticleName, cancelled: AbortSignal): Promise<Article> {
    const deadline = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    try {
      return await limit(request, name, AbortSignal.any([cancelled, deadline]));
    } catch (error) {
      if (error instanceof UserError || cancelled.aborted) throw error;
      if (deadline.aborted) {
        throw cannotFetch(name, `it timed out after ${plural(timeoutSeconds, "second")}. Try again.`);
      }
      // The runtime repeats the whole URL, which would push the cause out of the message.
      const reason = oneLine(reasonOf(error).replace(/ for (url \()?https?:\/\/\S+?\)?(?=:? )/g, ""), 300);
      throw cannotFetch(
        name,
        `${reason}. Check "lang" and the server's network. To work offline, serve with --wikipedia-fixture.`,
      );
    }
  }

  return { agent, checkReady, load };
}

function queryUrl({ title, lang }: ArticleName): string {
  return `https://${lang}.wikipedia.org/w/api.php?${new URLSearchParams({
    action: "query",
    format: "json",
    formatversion: "2",
    prop: "extracts|pageprops",
    ppprop: "disambiguation",
    explaintext: "1",
    exsectionformat: "wiki",
    redirects: "1",
    titles: title,
  })}`;
}

/** The header holds either seconds or a date. */
function retryAfterSeconds(header: string | null, now: number): number {
  const text = header?.trim() || "none";
  const seconds = Number.isNaN(Number(text)) ? (Date.parse(text) - now) / 1000 : Number(text);
  return seconds >= 0 ? Math.min(seconds, MAX_PAUSE_SECONDS) : DEFAULT_PAUSE_SECONDS;
}

function statusHint(status: number): string {
  if (status === 403) return "Wikimedia wants a User-Agent with a contact address: set --wiki-user-agent.";
  return status >= 500 ? "Try again later." : 'Check "lang".';
}
