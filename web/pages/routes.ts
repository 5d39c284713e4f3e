import type { Rows } from "../../store/store.ts";
import type { Door } from "../door.ts";
import type { Route } from "../route.ts";
import { ASSET_PATH, assetResponse } from "./assets.ts";
import { turnAway } from "./entrance.ts";
import { labSite } from "./shell.ts";
import { tracePages } from "./traces/routes.ts";

export type Pages = (request: Request, route: Route) => Promise<Response>;

export function labPages(door: Door, rows: Rows): Pages {
  const traces = tracePages(rows);
  return async (request, { scope, path }) => {
    if (path.startsWith(ASSET_PATH)) return assetResponse(path);
    const refusal = door.checkPrivate((name) => request.headers.get(name));
    return await turnAway(request, door, labSite(scope), refusal) ?? await traces.fetch(request, { scope });
  };
}
