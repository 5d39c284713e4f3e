import { Hono } from "hono";
import { reasonOf } from "../../base/errors.ts";
import type { Refusal } from "../../base/refusal.ts";
import { nothingAt, refusalResponse } from "../refuse.ts";
import { isSecure, type RouteHandler, routeOf, wantsPage } from "../route.ts";
import { statusOf } from "../status.ts";
import { addChat } from "./chat/routes.ts";
import { errorPage } from "./entrance.ts";
import { addHome } from "./home/routes.ts";
import type { Lab, PageEnv } from "./lab.ts";
import { labSite } from "./shell.ts";
import { addWiki } from "./wiki.ts";

/** The pages that only `serve` has. */
export function labPages(lab: Lab): RouteHandler {
  const app = new Hono<PageEnv>({ getPath: (request: Request) => routeOf(request.url).path });
  addHome(app, lab);
  addChat(app, lab);
  addWiki(app, lab);
  app.notFound(({ req, env }) => failure(req.raw, env.scope, nothingAt(req.path)));
  app.onError((error, { req, env }) =>
    failure(req.raw, env.scope, { status: statusOf(error), message: reasonOf(error) })
  );
  return (request, { scope }, info) => {
    const origin = `${isSecure(request) ? "https" : "http"}://${new URL(request.url).host}`;
    return app.fetch(request, { scope, origin, info });
  };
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
