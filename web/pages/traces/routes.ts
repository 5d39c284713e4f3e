import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { LRUCache } from "lru-cache";
import { reasonOf } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import { reproduce } from "../../../mock/server/record/turn.ts";
import type { TraceEntry } from "../../../trace/read/read-trace.ts";
import { routeOf } from "../../route.ts";
import { statusOf } from "../../status.ts";
import {
  baseOf,
  failurePage,
  labSite,
  PAGE_HEADERS,
  type PageLink,
  pageResponse,
  type Site,
  tracesSite,
} from "../shell.ts";
import { type Filter, search } from "./index/filter.ts";
import type { LoadedTurn } from "./index/load-turn.ts";
import { type Files, type ReadableRows, Source } from "./index/source.ts";
import { formatId, parseId } from "./index/turn-id.ts";
import { MAX_INDEX_BYTES, TurnIndex } from "./index/turn-index.ts";
import { listPage, type Setting } from "./view/list.ts";
import { roundPage } from "./view/round.ts";
import { turnPage } from "./view/turn.ts";

export type TraceEnv = { Bindings: { scope: string } };

/** The page on which a turn was made, given its chat and its own rows. */
type BackLinkOf = (scope: string, chatId: string, rows: number[]) => Promise<PageLink | undefined>;

/** How long a search may read older rows before it shows what it has. */
const SEARCH_MS = 1500;
const MAX_QUERY = 500;

/** The pages under `/traces`. Their mount has checked the caller. */
export function tracePages(
  rows: ReadableRows,
  host: "lab" | "tap" | Files = "lab",
  backLinkOf?: BackLinkOf,
): Hono<TraceEnv> {
  const files = typeof host === "string" ? undefined : host;
  const siteOf = (scope: string): Site => host === "lab" ? labSite(scope) : tracesSite(scope);
  const settingOf = (scope: string): Setting => ({ base: baseOf(scope), host });
  const indexes = new LRUCache<string, TurnIndex>({ max: 8, maxSize: MAX_INDEX_BYTES * 1.5 });

  async function withIndex<T>(scope: string, use: (index: TurnIndex) => Promise<T>): Promise<T> {
    const index = indexes.get(scope) ?? new TurnIndex(new Source(rows, scope, files));
    const weigh = (): void => {
      indexes.delete(scope);
      indexes.set(scope, index, { size: index.bytes + 1 });
    };
    weigh();
    return await use(index).finally(weigh);
  }

  function turnOf({ req, env }: Context<TraceEnv>): Promise<LoadedTurn> {
    return withIndex(env.scope, async (index) => {
      const id = parseId(req.param("id"));
      const summary = id && await index.find(id);
      const loaded = summary && await index.load(summary);
      if (loaded) return loaded;
      const why = files
        ? "Choose one from the list."
        : await index.source.dropped() > 0
        ? "Its rows may have been dropped to stay within --trace-mb. With --log FILE, why FILE --open shows them all."
        : "Its rows may have been cleared by a reset or a restart.";
      throw new HTTPException(404, { message: `There is no turn ${quote(req.param("id"))}. ${why}` });
    });
  }

  const app = new Hono<TraceEnv>({ getPath: (request: Request) => routeOf(request.url).path });
  app.get("/traces", ({ req, env: { scope } }) =>
    withIndex(scope, async (index) => {
      const filter = filterIn(new URL(req.url).searchParams);
      const deadline = performance.now() + SEARCH_MS;
      for (;;) {
        const listing = await index.list();
        const found = search(listing.turns, filter);
        if (listing.progress === undefined || found.turns.length > 0 || performance.now() > deadline) {
          return await pageResponse(siteOf(scope), listPage(settingOf(scope), filter, listing, found));
        }
      }
    }));
  app.get("/traces/:id", async (context) => {
    const { scope } = context.env;
    const loaded = await turnOf(context);
    const mock = reproduce(loaded, loaded.entries, mockName(loaded));
    const chatId = loaded.diagnosis.chat_id ?? loaded.turn.servers[0]?.connection.chat;
    const back = chatId ? await backLinkOf?.(scope, chatId, loaded.summary.own) : undefined;
    return await pageResponse(siteOf(scope), await turnPage(settingOf(scope), loaded, mock, back));
  });
  app.get("/traces/:id/rounds/:number", async (context) => {
    const { req, env: { scope } } = context;
    const page = await roundPage(settingOf(scope), await turnOf(context), Number(req.param("number")));
    if (page) return await pageResponse(siteOf(scope), page);
    throw new HTTPException(404, { message: `This turn has no round ${quote(req.param("number"))}.` });
  });
  app.get("/traces/:id/trace.jsonl", async (context) => {
    const loaded = await turnOf(context);
    const lines = ReadableStream.from(linesOf(loaded));
    return download(`turn-${formatId(loaded.summary)}.jsonl`, "application/x-ndjson", lines);
  });
  app.get("/traces/:id/mock.yaml", async (context) => {
    const loaded = await turnOf(context);
    const name = mockName(loaded);
    return download(
      name,
      "application/yaml",
      await reproduce(loaded, loaded.entries, name).text(everyRow(loaded)),
    );
  });
  const failure = (scope: string, status: number, message: string): Promise<Response> => {
    const title = status === 404 ? "Not in this trace" : "That did not work";
    const page = failurePage(title, message, { href: `${baseOf(scope)}/traces`, label: "All turns" });
    return pageResponse(siteOf(scope), { ...page, section: "Traces" }, status);
  };
  app.notFound(({ req, env }) =>
    failure(env.scope, 404, `There is nothing to ${req.method} at ${req.path}.`)
  );
  app.onError((error, { env }) =>
    error instanceof HTTPException
      ? failure(env.scope, error.status, error.message)
      : failure(env.scope, statusOf(error), `Cannot read the trace. Reload to try again. ${reasonOf(error)}`)
  );
  return app;
}

function filterIn(query: URLSearchParams): Filter {
  const text = (name: string): string => query.get(name)?.slice(0, MAX_QUERY) ?? "";
  const verdict = text("verdict").trim().toUpperCase();
  return { q: text("q").trim(), verdict, tool: text("tool"), before: parseId(text("before")) };
}

function mockName({ summary }: LoadedTurn): string {
  return `turn-${formatId(summary)}.yaml`;
}

async function* linesOf(loaded: LoadedTurn): AsyncGenerator<Uint8Array> {
  for await (const { row } of everyRow(loaded)) yield new TextEncoder().encode(`${JSON.stringify(row)}\n`);
}

async function* everyRow({ read, entries }: LoadedTurn): AsyncGenerator<TraceEntry> {
  let left = entries.length;
  for await (const entry of read()) {
    left--;
    yield entry;
  }
  // The download fails, so that a part is not taken for the whole.
  if (left > 0) throw new Error("Some of the turn's rows were dropped during its download.");
}

function download(name: string, type: string, body: BodyInit): Response {
  return new Response(body, {
    headers: {
      ...PAGE_HEADERS,
      "content-type": `${type}; charset=utf-8`,
      "content-disposition": `attachment; filename="${name}"`,
    },
  });
}
