// The wiring of `--oauth`. A lab without it does not load this file.
import { OAuthServer } from "../mock/auth/server.ts";
import { routeOf } from "../web/route.ts";
import type { Mount, WireEndpoint } from "./dispatch.ts";
import type { LabHost } from "./mounts.ts";
import { type LabSettings, mebibytes } from "./settings.ts";

/** RFC 8414 and RFC 9728 put the path of what is described, and so its scope, after the well-known name. */
const OAUTH_ROUTE =
  /^(?:\/(?:authorize|token|register)|(\/\.well-known\/oauth-(?:protected-resource|authorization-server))(\/scope\/[^/]{1,200})?(\/mcp|\/sse)?)$/;

/** Adds the authorization server to the mounts, and puts its check before each one of the MCP wire. */
export function withOAuth(mounts: Mount<LabHost>[], settings: LabSettings, host: LabHost): Mount<LabHost>[] {
  const oauth = new OAuthServer({
    secret: host.server.settings.sessionSecret,
    labToken: settings.token,
    clientHosts: settings.oauthClientHost,
    maxRequestBytes: mebibytes(settings.maxRequestMb),
    state: host.store.state,
    faultsInFiles: () => host.live?.mock.faults ?? [],
  });
  // The lab's pages reach it through this handler, and have no user who could log in.
  const fromPages = new WeakSet<Request>();
  const { handler } = host;
  host.handler = (request, info) => {
    fromPages.add(request);
    return handler(request, info);
  };

  const login: Mount<LabHost> = {
    match: OAUTH_ROUTE,
    access: "oauth",
    wire: "mcp",
    load: ({ tracing }) => ({
      watcher: tracing.recorder,
      serve(incoming, path) {
        const [, document = path, base, resource = "/mcp"] = OAUTH_ROUTE.exec(path)!;
        const scope = base ? routeOf(`https://lab${base}`).scope : incoming.scope;
        return oauth.serve(incoming, scope, document, resource);
      },
    }),
  };
  const guarded = mounts.map((mount): Mount<LabHost> =>
    mount.wire !== "mcp" ? mount : {
      ...mount,
      access: "oauth",
      async load(host: LabHost): Promise<WireEndpoint> {
        const endpoint = await mount.load(host);
        return {
          ...endpoint,
          async serve(incoming, path) {
            const resource = path === "/mcp" ? path : "/sse";
            if (fromPages.has(incoming.request) || await oauth.admit(incoming, resource)) {
              await endpoint.serve(incoming, path);
            }
          },
        };
      },
    }
  );
  return [login, ...guarded];
}
