import { wikipediaCatalog, type WikipediaOptions } from "../../tools/wikipedia/catalog.ts";
import type { CallContext } from "../../mcp/catalog.ts";

const PAGES: Record<string, Record<string, string>> = {
  en: {
    "Yokohama": "A port.\n\n\n== Geography ==\nA bay.\n\n\n=== Climate ===\nMild.\n\n\n== History ==\n1859.",
    "Red meat": "A food.",
    "Red Meat": "A comic strip.",
    "AT&T + 100% = ?": "Punctuation.",
    "Mercury": "Mercury may refer to:",
    "File:Harbour.jpg": "",
  },
  ja: { "横浜市": "港町。\n\n\n== 地理 ==\n湾。\n\n\n== 歴史 ==\n開港。" },
};
const REDIRECTS: Record<string, string> = { "Yokohama, Japan": "Yokohama", "Dead end": "Nowhere" };

type Answer = (request: Request) => Response | undefined | Promise<Response | undefined>;

/** A loopback server that speaks the part of the MediaWiki API that the tools use. */
export function startMediaWiki({ version }: { version?: 1 | 2 } = {}) {
  const closing = Promise.withResolvers<undefined>();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const url = new URL(request.url);
    const host = request.headers.get("x-original-host") ?? "";
    wiki.requests.push({ host, url, headers: new Headers(request.headers) });
    return await Promise.race([wiki.answer(request), closing.promise]) ?? query(host, url, version);
  });
  const wiki = {
    requests: [] as { host: string; url: URL; headers: Headers }[],
    /** Replace to misbehave or to hold a reply back. Undefined lets the API answer. */
    answer: (() => undefined) as Answer,
    /** Sends every request to this server, whatever host it names. */
    fetch: ((input, init) => {
      const url = new URL(String(input));
      const headers = new Headers(init?.headers);
      headers.set("x-original-host", url.host);
      return fetch(`http://127.0.0.1:${server.addr.port}${url.pathname}${url.search}`, { ...init, headers });
    }) as typeof fetch,
    async [Symbol.asyncDispose]() {
      closing.resolve(undefined);
      await server.shutdown();
    },
  };
  return wiki;
}

function query(host: string, url: URL, forcedVersion?: number): Response {
  const param = (name: string) => url.searchParams.get(name) ?? "";
  if (url.pathname !== "/w/api.php") return new Response("Not found", { status: 404 });
  if (param("action") !== "query" || param("format") !== "json") return new Response("<html>API help</html>");
  const v2 = (forcedVersion ?? Number(param("formatversion"))) === 2;
  const flag = v2 ? true : "";
  const reply = (query: object) => Response.json({ batchcomplete: flag, query });

  const given = param("titles");
  if (given.startsWith("#")) return Response.json({ batchcomplete: flag });
  if (given.startsWith("fr:")) return reply({ interwiki: [{ title: given, iw: "fr" }] });
  const normal = given.charAt(0).toUpperCase() + given.slice(1);
  const target = url.searchParams.has("redirects") ? REDIRECTS[normal] : undefined;
  const title = target ?? normal;
  let extract = PAGES[host.replace(".wikipedia.org", "")]?.[title];
  if (param("exsectionformat") === "plain") extract = extract?.replace(/^=+ | =+$/gm, "");
  if (extract && !url.searchParams.has("explaintext")) extract = `<p>${extract}</p>`;

  const props = param("prop").split("|");
  const bad = /[[\]{}<>]/.exec(title)?.[0];
  const page = bad
    ? {
      title,
      invalid: flag,
      invalidreason: `The requested page title contains invalid characters: "${bad}".`,
    }
    : title.startsWith("Special:")
    ? { ns: -1, title, special: flag }
    : extract === undefined
    ? { ns: 0, title, missing: flag }
    : {
      pageid: 1,
      ns: 0,
      title,
      ...(props.includes("extracts") && { extract }),
      ...(props.includes("pageprops") && title === "Mercury" && { pageprops: { disambiguation: "" } }),
    };
  return reply({
    ...(normal !== given && { normalized: [{ from: given, to: normal }] }),
    ...(target && { redirects: [{ from: normal, to: target }] }),
    pages: v2 ? [page] : { ["pageid" in page ? 1 : -1]: page },
  });
}

/** The two tools, called as the server calls them. Each resolves to its data or rejects with its error. */
export async function wikipediaTools(options: WikipediaOptions) {
  const catalog = await wikipediaCatalog(options);
  const caller =
    (name: string) => async (args: Record<string, unknown>, context: Partial<CallContext> = {}) => {
      const tool = catalog.tools.find((tool) => tool.definition.name === name)!;
      const parsed = await tool.parse(args);
      if ("problems" in parsed) throw new Error(parsed.problems.join(" "));
      const whole = { address: "client", signal: new AbortController().signal, ...context } as CallContext;
      return JSON.parse(String((await tool.call(parsed.value, whole)).content[0]?.text));
    };
  return { catalog, article: caller("fetch_wikipedia_article"), section: caller("fetch_wikipedia_section") };
}
