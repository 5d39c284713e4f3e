import type { Door } from "../../door.ts";
import { routeOf } from "../../route.ts";
import { ASSET_PATH, assetResponse } from "../assets.ts";
import { turnAway } from "../entrance.ts";
import { baseOf, tracesSite } from "../shell.ts";
import type { Files, ReadableRows } from "./index/source.ts";
import { tracePages } from "./routes.ts";

/** The trace pages behind a door, where there are no others: in a tap, and for files. */
export function tracesAlone(
  rows: ReadableRows,
  host: "tap" | Files,
  door: Door,
): (request: Request) => Promise<Response> {
  const pages = tracePages(rows, host);
  return async (request) => {
    const { scope, path } = routeOf(request.url);
    if (path.startsWith(ASSET_PATH)) return assetResponse(path);
    const refusal = door.checkPrivate((name) => request.headers.get(name));
    const away = await turnAway(request, door, tracesSite(scope), refusal);
    if (away) return away;
    if (path !== "/") return await pages.fetch(request, { scope });
    return new Response(null, { status: 302, headers: { location: `${baseOf(scope)}/traces` } });
  };
}
