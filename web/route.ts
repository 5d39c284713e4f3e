import type { ConnectionInfo } from "../mcp/http/incoming-request.ts";

export interface Route {
  /** Empty outside `/scope/{name}/`. */
  scope: string;
  /** Without the scope, the query or a final slash. */
  path: string;
}

export type RouteHandler = (
  request: Request,
  route: Route,
  info?: ConnectionInfo,
) => Response | Promise<Response>;

/** Cuts the URL by hand, since parsing it would cost a tenth of a whole call. */
export function routeOf(url: string): Route {
  const query = url.indexOf("?");
  let path = url.slice(url.indexOf("/", "https://".length), query === -1 ? undefined : query);
  if (path.length > 1 && path.endsWith("/")) path = path.slice(0, -1);
  const scoped = path.startsWith("/scope/") ? /^\/scope\/([^/]{1,200})(\/.*)?$/.exec(path) : null;
  // A colon ends the scope in the store's keys, so a reset of "a" would reach into "a:b".
  return scoped ? { scope: scoped[1]!.replaceAll(":", "%3A"), path: scoped[2] ?? "/" } : { scope: "", path };
}

export function wantsPage(request: Request): boolean {
  return request.headers.get("accept")?.includes("text/html") ?? false;
}

/** Whether the browser used HTTPS, to the lab or to a proxy before it. */
export function isSecure({ url, headers }: Request): boolean {
  return url.startsWith("https:") || headers.get("x-forwarded-proto") === "https";
}
