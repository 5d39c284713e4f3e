import type { Refusal } from "../base/refusal.ts";
import type { Watcher } from "../mcp/exchange.ts";
import { IncomingRequest } from "../mcp/http/incoming-request.ts";
import type { State } from "../store/store.ts";
import type { Handler } from "../web/listen.ts";
import type { Files, ReadableRows } from "../web/pages/traces/index/source.ts";
import { nothingAt, refusalResponse, refuseIncoming, type RenderedRefusal } from "../web/refuse.ts";
import { type RouteHandler, routeOf } from "../web/route.ts";
import { type Access, type AccessChecks, checkForm } from "./access.ts";

/** What mounts are loaded from. */
export interface MountHost {
  checks: AccessChecks;
  rows: ReadableRows;
  shows: "lab" | "tap" | Files;
  /** Only a lab has one. */
  state?: State;
}

export type Mount<Host> = PlainMount<Host> | WireMount<Host>;
type Match = RegExp | ((path: string, request: Request) => boolean | Promise<boolean>);

interface PlainMount<Host> {
  match: Match;
  access: Access;
  wire?: never;
  /** A browser that lacks the token gets a form that asks for it. */
  signIn?: true;
  /** Runs once, at the first request that is let in. */
  load(host: Host): RouteHandler | Promise<RouteHandler>;
}

/** Its exchanges become rows, the refused ones too. */
interface WireMount<Host> {
  match: Match;
  access: "service" | "oauth";
  wire: "mcp" | "model";
  load(host: Host): WireEndpoint | Promise<WireEndpoint>;
}

export interface WireEndpoint {
  watcher: Watcher;
  serve(incoming: IncomingRequest, path: string): unknown;
  /** The token, where the request's API carries its key in a place of its own. */
  keyIn?(request: Request, path: string): string | undefined;
  /** A refusal in the shape that the request's API has for errors. */
  render?(refusal: Refusal, request: Request, path: string): Promise<RenderedRefusal>;
}

const NOT_FOUND: PlainMount<MountHost> = {
  match: /^/,
  access: "host",
  load: () => (_, { path }) => refusalResponse(nothingAt(path)),
};

/** It awaits only what is a promise, so a request for `/mcp` reaches its endpoint in the same tick. */
export function dispatch<Host extends MountHost>(mounts: Mount<Host>[], host: Host): Handler {
  const first = mounts.reduceRight((next: RouteHandler, mount): RouteHandler => {
    const { match } = mount;
    const serve = mount.wire ? wireHandler(mount, host) : plainHandler(mount, host);
    if (match instanceof RegExp) {
      return (request, route, info) => (match.test(route.path) ? serve : next)(request, route, info);
    }
    return async (request, route, info) =>
      await (await match(route.path, request) ? serve : next)(request, route, info);
  }, plainHandler(NOT_FOUND, host));
  return (request, info) => first(request, routeOf(request.url), info);
}

function wireHandler<Host extends MountHost>(mount: WireMount<Host>, host: Host): RouteHandler {
  const { checks } = host;
  let loaded: ReturnType<typeof mount.load> | undefined;
  return (request, { scope, path }, info) => {
    const answer = ({ watcher, serve, keyIn, render }: WireEndpoint): Promise<Response> => {
      const incoming = new IncomingRequest(request, mount.wire, scope, watcher, info);
      const refusal = checks.check(mount.access, (name) => incoming.headers[name], keyIn?.(request, path));
      if (refusal) refuseIncoming(incoming, refusal, render?.(refusal, request, path));
      else serve(incoming, path);
      return incoming.response;
    };
    return checks.withCors(request, () => {
      loaded ??= mount.load(host);
      return loaded instanceof Promise ? loaded.then(answer) : answer(loaded);
    });
  };
}

function plainHandler<Host extends MountHost>(mount: PlainMount<Host>, host: Host): RouteHandler {
  const { checks, state } = host;
  let loaded: ReturnType<typeof mount.load> | undefined;
  return async (request, route, info) => {
    if (!URL.canParse(request.url)) {
      return refusalResponse({ status: 400, message: "The Host header is not a valid host name." });
    }
    const refusal = checks.check(mount.access, (name) => request.headers.get(name));
    if (mount.signIn) {
      const { turnAway } = await import("../web/pages/entrance.ts");
      const away = await turnAway(request, route, checkForm(request) ?? refusal, {
        cookieFor: (token) => checks.cookieFor(token, request),
        state,
      });
      if (away) return away;
    } else if (refusal) return refusalResponse(refusal);
    return await (await (loaded ??= mount.load(host)))(request, route, info);
  };
}
