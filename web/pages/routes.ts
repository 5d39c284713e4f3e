import { Hono } from "hono";
import { reasonOf } from "../../base/errors.ts";
import type { ConnectionInfo } from "../../mcp/http/incoming-request.ts";
import { type Door, isSecure, type Refusal } from "../door.ts";
import { refusalResponse } from "../refuse.ts";
import { type Route, routeOf } from "../route.ts";
import { statusOf } from "../status.ts";
import { ASSET_PATH, assetResponse } from "./assets.ts";
import { backLink } from "./back-link.ts";
import { addChat } from "./chat/routes.ts";
import { errorPage, turnAway } from "./entrance.ts";
import { addHome } from "./home/routes.ts";
import type { Lab, PageEnv } from "./lab.ts";
import { nothingAt, wantsPage } from "./paths.ts";
import { labSite } from "./shell.ts";
import { tracePages } from "./traces/routes.ts";
import { addWiki } from "./wiki.ts";

export type Pages = (request: Request, route: Route, info?: ConnectionInfo) => Promise<Response>;

/** Every page of `serve`, behind the door. */
export function labPages(lab: Lab, door: Door): Pages {
  const { rows, state } = lab.store;
  const traces = tracePages(rows, "lab", (...turn) => backLink(state, ...turn));
  const others = otherPages(lab);
  return async (request, { scope, path }, info) => {
    if (path.startsWith(ASSET_PATH)) return assetResponse(path);
    const header = (name: string): string | null => request.headers.get(name);
    const showsTraffic = /^\/traces(\/|$)/.test(path);
    const refusal = showsTraffic ? door.checkPrivate(header) : door.checkPage(header);
    const origin = `${isSecure(request) ? "https" : "http"}://${new URL(request.url).host}`;
    const hasForms = /^\/(c(\/|$)|$)/.test(path);
    return await turnAway(request, door, labSite(scope), refusal, hasForms ? state : undefined) ??
      await (showsTraffic
        ? traces.fetch(request, { scope })
        : others.fetch(request, { scope, origin, info }));
  };
}

function otherPages(lab: Lab): Hono<PageEnv> {
  const app = new Hono<PageEnv>({ getPath: (request: Request) => routeOf(request.url).path });
  addHome(app, lab);
  addChat(app, lab);
  addWiki(app, lab);
  app.notFound(({ req, env }) => failure(req.raw, env.scope, nothingAt(req.path)));
  app.onError((error, { req, env }) =>
    failure(req.raw, env.scope, { status: statusOf(error), message: reasonOf(error) })
  );
  return app;
}

async function failure(request: Request, scope: string, { status, message }: Refusal): Promise<Response> {
  if (!wantsPage(request)) return refusalResponse({ status, message });
  return await errorPage(
    labSite(scope),
    status,
    status === 404 ? "No such page" : "That did not work",
    message,
  );
}
