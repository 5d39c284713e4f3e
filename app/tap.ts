// The wiring of `tap`: settings in, a running tap out.
import type { IncomingMessage, ServerResponse } from "node:http";
import * as z from "zod";
import { openTracing } from "./tracing.ts";
import { bearerToken, secretsInUrl } from "../base/credentials.ts";
import { UserError } from "../base/errors.ts";
import { NAME, VERSION } from "../base/version.ts";
import { FRONT_SETTINGS, type FrontSettings, mebibytes } from "./settings.ts";
import { MemoryRows } from "../store/memory-rows.ts";
import type { Sink } from "../trace/recorder.ts";
import type { Dialer } from "../trace/tap/dial.ts";
import { headOf, listenRaw, respond } from "../trace/tap/node-server.ts";
import type { StdioRelay } from "../trace/tap/stdio-relay.ts";
import { tapStdio } from "../trace/tap/stdio-tap.ts";
import { displayUrl, type Upstream } from "../trace/tap/upstreams.ts";
import type { Tracing } from "../trace/tracing.ts";
import { AccessChecks, isLoopback } from "./access.ts";
import { print } from "./catalog.ts";
import { dispatch } from "./dispatch.ts";
import { TAP_MOUNTS } from "./mounts.ts";
import type { Listening } from "../web/listen.ts";
import { refusalResponse } from "../web/refuse.ts";
import { routeOf } from "../web/route.ts";

/** How long calls that await a reply get when the tap stops. */
const GRACE_MS = 3000;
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
  dialer?: Dialer,
): Promise<RunningTap> {
  checkAddress(upstreams, settings);
  const { HttpTap } = await import("../trace/tap/http-tap.ts");
  const { apiPathOf, keyIn } = await import("../wires/serving.ts");
  const rows = new MemoryRows(mebibytes(settings.traceMb));
  const tracing = openTracing(settings, rows, upstreams.flatMap(({ url }) => secretsInUrl(url)), sinks);
  const tap = new HttpTap(
    upstreams,
    isOwn,
    await tracing.recorderOfBothWires(),
    {
      mcp: mebibytes(settings.maxRequestMb),
      model: mebibytes(settings.maxModelRequestMb),
    },
    (message) => settings.quiet || print(`Warning: ${message}`),
    dialer,
  );
  const checks = new AccessChecks(settings);
  const serveOwn = dispatch(TAP_MOUNTS, {
    checks,
    rows,
    shows: "tap",
    admin: async (request, scope) =>
      (await import("../web/admin.ts")).adminRoutes(rows).fetch(request, { scope }),
    health: () => Response.json({ ok: true, server: NAME, version: VERSION, mode: "tap" }),
  });

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (isOwn(request.url!)) return await respond(response, await serveOwn(webRequest(request)));
    const header = (name: string): string | undefined => request.headers[name] as string | undefined;
    const isForModel = settings.token !== undefined && tap.wireOf(request) === "model";
    const head = isForModel ? headOf(request) : undefined;
    const key = head && (keyIn(head, apiPathOf(head)) ?? bearerToken(header("authorization")));
    const refusal = checks.check("relay", header, key);
    // A browser's preflight cannot carry the token.
    if (refusal?.status === 401 && request.method === "OPTIONS") {
      const answer = await checks.withCors(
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

/** Records a local server until it exits. `start` is called once the log is open. */
export async function startStdioTap(
  start: () => StdioRelay,
  settings: FrontSettings,
  sinks: Sink[] = [],
  server?: string,
  secrets?: string[],
): Promise<Deno.CommandStatus> {
  // No route serves rows from memory here.
  const tracing = openTracing(settings, new MemoryRows(mebibytes(0.01)), secrets, sinks);
  try {
    return await tapStdio(start, tracing.recorder, mebibytes(settings.maxRequestMb), server, secrets);
  } finally {
    tracing.close();
  }
}

/** Whether the tap answers a request's target itself. */
function isOwn(target: string): boolean {
  const { path } = routeOf(`http://localhost${target}`);
  return TAP_MOUNTS.some(({ match }) => match instanceof RegExp && match.test(path));
}

function webRequest(request: IncomingMessage): Request {
  const { method } = request;
  const { url, headers } = headOf(request);
  // The form that asks for the token is the only one with a body.
  const body = method === "POST" ? ReadableStream.from<Uint8Array>(request) : undefined;
  return new Request(url, { method, headers, body });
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
