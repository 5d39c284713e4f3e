// Every route of a lab, a tap and `why --open`. The first mount that matches wins. `oauth.ts` adds those of `--oauth`.
import type { McpEndpoint } from "../mcp/http/endpoint.ts";
import type { LiveMock } from "../mock/server/live.ts";
import type { Tracing } from "../trace/tracing.ts";
import type { Admin } from "../node/scope.js";
import type { Lab } from "../web/pages/lab.ts";
import { wantsPage } from "../web/route.ts";
import type { Mount, MountHost } from "./dispatch.ts";
import type { RecordedServers } from "./recorded-servers.ts";

interface RunningHost extends MountHost {
  admin: Admin;
  health(): Response | Promise<Response>;
}

export interface LabHost extends RunningHost, Lab {
  endpoint: McpEndpoint;
  tracing: Tracing;
  modelTracing: Tracing;
  live?: LiveMock;
  recordedServers(): Promise<RecordedServers>;
  /** Aborts when the lab stops, after its calls have ended. */
  closed: AbortSignal;
}

const HEALTH: Mount<RunningHost> = { match: /^\/health$/, access: "host", load: (host) => host.health };

const ASSETS: Mount<MountHost> = {
  match: /^\/_lab\/assets\//,
  access: "open",
  async load({ shows }) {
    // Pages register their assets as they load, and another instance may have served the page.
    await import("../web/pages/traces/routes.ts");
    if (shows === "lab") await import("../web/pages/routes.ts");
    const { assetResponse } = await import("../web/pages/assets.ts");
    return (_, { path }) => assetResponse(path);
  },
};

const TRACES: Mount<MountHost> = {
  match: /^\/traces(\/|$)/,
  access: "private",
  signIn: true,
  async load({ rows, shows, state }) {
    const { tracePages } = await import("../web/pages/traces/routes.ts");
    const links = state && await import("../web/pages/back-link.ts");
    const pages = tracePages(rows, shows, links && ((...turn) => links.backLink(state, ...turn)));
    return (request, { scope }) => pages.fetch(request, { scope });
  },
};

/** A tap passes all other requests to its upstreams. */
export const TAP_MOUNTS: Mount<RunningHost>[] = [
  HEALTH,
  ASSETS,
  {
    match: /^\/_lab(\/|$)/,
    access: "private",
    load: ({ admin }) => (request, { scope }) => admin(request, scope),
  },
  TRACES,
];

export const LAB_MOUNTS: Mount<LabHost>[] = [
  {
    match: /^\/mcp$/,
    access: "service",
    wire: "mcp",
    load: ({ endpoint, tracing }) => ({
      watcher: tracing.recorder,
      serve: (incoming) => endpoint.serve(incoming),
    }),
  },
  {
    match: /^\/sse$/,
    access: "service",
    wire: "mcp",
    async load({ server, tracing, closed }) {
      const endpoint = new (await import("../mcp/http/sse-endpoint.ts")).SseEndpoint(server, closed);
      return { watcher: tracing.recorder, serve: (incoming) => endpoint.serve(incoming) };
    },
  },
  {
    match: /^\/servers\/[^/]+\/(mcp|sse)$/,
    access: "service",
    wire: "mcp",
    async load({ recordedServers, tracing }) {
      const servers = await recordedServers();
      return { watcher: tracing.recorder, serve: (incoming, path) => servers.serve(incoming, path) };
    },
  },
  ...TAP_MOUNTS,
  { ...HEALTH, match: (path, request) => path === "/" && wantsOnlyJson(request) },
  {
    match: /^\/v1\/systemone$/,
    access: "service",
    wire: "model",
    async load({ model, modelTracing, live }) {
      const { serveJudge } = await import("../mock/judge/endpoint.ts");
      return {
        watcher: await modelTracing.recorderOfBothWires(),
        serve: (incoming) => serveJudge(incoming, { ...model, mock: live?.mock }),
      };
    },
  },
  {
    match: isForMockModel,
    access: "service",
    wire: "model",
    async load({ model, modelTracing }) {
      const { serveModel } = await import("../mock/model/endpoint.ts");
      const { keyIn, renderRefusal } = await import("../wires/serving.ts");
      return {
        watcher: await modelTracing.recorderOfBothWires(),
        serve: (incoming, path) => serveModel(incoming, path, model),
        keyIn,
        render: renderRefusal,
      };
    },
  },
  {
    // A person who has lost their way gets a page that leads back.
    match: (path, request) =>
      /^\/(c(\/|$)|(wiki|login)?$)/.test(path) || (path.startsWith("/api/") && request.method === "POST") ||
      wantsPage(request),
    access: "page",
    signIn: true,
    load: async (host) => (await import("../web/pages/routes.ts")).labPages(host),
  },
];

export const FILE_MOUNTS: Mount<MountHost>[] = [
  ASSETS,
  {
    ...TRACES,
    match: /^\/$/,
    async load() {
      const { baseOf } = await import("../web/pages/shell.ts");
      return (_, { scope }) =>
        new Response(null, { status: 302, headers: { location: `${baseOf(scope)}/traces` } });
    },
  },
  { ...TRACES, match: /^/ },
];

let wires: Promise<typeof import("../wires/wires.ts")> | undefined;

async function isForMockModel(path: string, request: Request): Promise<boolean> {
  const { WIRES } = await (wires ??= import("../wires/wires.ts"));
  const mock = WIRES.find(({ mock }) => mock?.serves(path, request.headers, request.url))?.mock;
  return mock !== undefined && (await mock.claims?.(request, path) ?? true);
}

function wantsOnlyJson({ headers }: Request): boolean {
  const accept = headers.get("accept") ?? "";
  return accept.includes("json") && !/text\/html|\*\/\*/.test(accept);
}
