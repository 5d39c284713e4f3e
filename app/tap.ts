// The wiring of `tap`: settings in, a running tap out.
import type { IncomingMessage, ServerResponse } from "node:http";
import * as z from "zod";
import { openTracing } from "./lab.ts";
import { secretsInUrl } from "../base/credentials.ts";
import { UserError } from "../base/errors.ts";
import { NAME, VERSION } from "../base/version.ts";
import { FRONT_SETTINGS, type FrontSettings, mebibytes } from "./settings.ts";
import { MemoryRows } from "../store/memory-rows.ts";
import type { Rows } from "../store/store.ts";
import type { Sink } from "../trace/recorder.ts";
import { HttpTap } from "../trace/tap/http-tap.ts";
import { listenRaw, respond } from "../trace/tap/node-server.ts";
import { isOwn } from "../trace/tap/router.ts";
import { type StdioEnds, type StdioTap, tapStdio } from "../trace/tap/stdio-tap.ts";
import { displayUrl, type Upstream } from "../trace/tap/upstreams.ts";
import type { Tracing } from "../trace/tracing.ts";
import { Door, isLoopback } from "../web/door.ts";
import type { Listening } from "../web/listen.ts";
import { refusalResponse } from "../web/refuse.ts";
import { routeOf } from "../web/route.ts";

/** How long calls that await a reply get when the tap stops. */
const GRACE_MS = 3000;
const PAGE_PATH = /^\/(traces(\/|$)|_lab\/assets\/)/;
const ANY_ADDRESS = ["0.0.0.0", "::", "[::]"];

export const TAP_SETTINGS = FRONT_SETTINGS.extend({
  maxModelRequestMb: FRONT_SETTINGS.shape.maxRequestMb.unwrap().default(64).describe(
    "the largest model request",
  ),
});
export type TapSettings = z.output<typeof TAP_SETTINGS>;

export interface RunningTap extends Listening {
  tracing: Tracing;
}

/** Listens in front of the upstreams. Each of `sinks` also gets every row. */
export async function startTap(
  upstreams: Upstream[],
  settings: TapSettings,
  sinks: Sink[] = [],
): Promise<RunningTap> {
  checkAddress(upstreams, settings);
  const rows = new WatchedRows(mebibytes(settings.traceMb), sinks);
  const tracing = openTracing(settings, rows, upstreams.flatMap(({ url }) => secretsInUrl(url)));
  const tap = new HttpTap(upstreams, await tracing.recorderOfBothWires(), {
    mcp: mebibytes(settings.maxRequestMb),
    model: mebibytes(settings.maxModelRequestMb),
  });
  const door = new Door(settings);
  let pages: Promise<(request: Request) => Promise<Response>> | undefined;

  async function servePage(request: Request): Promise<Response> {
    pages ??= import("../web/pages/traces/alone.ts").then(({ tracesAlone }) =>
      tracesAlone(rows, "tap", door)
    );
    return await (await pages)(request);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (isOwn(request.url!)) {
      const own = webRequest(request);
      const isPage = PAGE_PATH.test(routeOf(own.url).path);
      return await respond(response, await (isPage ? servePage(own) : serveOwn(own, door, rows)));
    }
    const refusal = door.checkService((name) => request.headers[name] as string | undefined, false);
    // A browser's preflight cannot carry the token.
    if (refusal?.status === 401 && request.method === "OPTIONS") {
      const answer = await door.withCors(
        webRequest(request),
        () => Promise.resolve(refusalResponse(refusal)),
      );
      if (answer.ok) return await respond(response, answer);
    }
    await tap.serve(request, response, refusal);
  }

  const server = await listenRaw(settings, serve).catch((error) => {
    tracing.close();
    throw error;
  });
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> =>
    closing ??= server.close(() => tap.close(GRACE_MS)).then(() => tracing.close());
  return {
    url: `http://${hostInUrl(settings.host)}:${server.port}`,
    tracing,
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** Wraps a local server. The log is closed by the time that `exited` resolves. */
export async function startStdioTap(
  command: string[],
  ends: StdioEnds,
  settings: FrontSettings,
  sinks: Sink[] = [],
): Promise<StdioTap> {
  // No route serves rows from memory here.
  const tracing = openTracing(settings, new WatchedRows(mebibytes(0.01), sinks));
  try {
    const tap = await tapStdio(command, ends, tracing.recorder, mebibytes(settings.maxRequestMb));
    return { signal: tap.signal, exited: tap.exited.finally(() => tracing.close()) };
  } catch (error) {
    tracing.close();
    throw error;
  }
}

class WatchedRows extends MemoryRows {
  constructor(maxBytes: number, private readonly sinks: Sink[]) {
    super(maxBytes);
  }

  override append(scope: string, line: string): void | Promise<void> {
    super.append(scope, line);
    if (this.sinks.length === 0) return;
    const row = JSON.parse(line);
    return Promise.all(this.sinks.map(async (sink) => await sink(line, row))).then(() => {});
  }
}

async function serveOwn(request: Request, door: Door, rows: Rows): Promise<Response> {
  const header = (name: string): string | null => request.headers.get(name);
  const { scope, path } = routeOf(request.url);
  const refusal = path === "/health" ? door.checkHost(header) : door.checkPrivate(header);
  if (refusal) return refusalResponse(refusal);
  if (path === "/health") return Response.json({ ok: true, server: NAME, version: VERSION, mode: "tap" });
  const { adminRoutes } = await import("../web/admin.ts");
  return await adminRoutes(rows).fetch(request, { scope });
}

function webRequest(request: IncomingMessage): Request {
  const { url, method, headers } = request;
  // The form that asks for the token is the only one with a body.
  const body = method === "POST" ? ReadableStream.from<Uint8Array>(request) : undefined;
  const entries = Object.entries(headers).map(([name, value]) => [name, String(value)]);
  return new Request(`http://localhost${url}`, { method, headers: entries, body });
}

function checkAddress(upstreams: Upstream[], { host, port, token }: TapSettings): void {
  if (!isLoopback(host) && !token) {
    throw new UserError(
      `On ${host} anyone could reach the upstreams through the tap. ` +
        "Give --token, which clients then send as the header X-Lab-Token.",
    );
  }
  const own = [
    hostInUrl(host),
    "0.0.0.0",
    ...isLoopback(host) || ANY_ADDRESS.includes(host) ? ["localhost"] : [],
  ];
  const itself = upstreams.find(({ url }) => own.includes(url.hostname) && Number(url.port || -1) === port);
  if (itself) {
    throw new UserError(
      `The upstream ${
        displayUrl(itself)
      } is at the tap's own address. Choose another port for the tap with --port.`,
    );
  }
}

function hostInUrl(host: string): string {
  if (ANY_ADDRESS.includes(host)) return "127.0.0.1";
  return host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
}
