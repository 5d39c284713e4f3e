import { resolve as absolute } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { NAME, VERSION } from "../base/version.ts";
import { AccessChecks } from "./access.ts";
import { dispatch } from "./dispatch.ts";
import { LAB_MOUNTS, type LabHost } from "./mounts.ts";
import type { RecordedServers } from "./recorded-servers.ts";
import { fixedCatalog, openEmptyMock, openMock, print, wikipediaOptions } from "./catalog.ts";
import { McpEndpoint } from "../mcp/http/endpoint.ts";
import { REVISIONS } from "../mcp/revisions.ts";
import { McpServer } from "../mcp/server.ts";
import type { ModelSettings } from "../mock/model/endpoint.ts";
import { scriptOf } from "../mock/model/scope-script.ts";
import { isOAuthFault } from "../mock/server/faults/kinds.ts";
import type { LiveMock } from "../mock/server/live.ts";
import type { Mock } from "../mock/server/mock.ts";
import { checkSettings, LAB_SETTINGS, type LabOptions, type LabSettings, mebibytes } from "./settings.ts";
import { MemoryRows } from "../store/memory-rows.ts";
import { MemoryState } from "../store/memory-state.ts";
import type { Store } from "../store/store.ts";
import { openTracing } from "./tracing.ts";
import type { Tracing } from "../trace/tracing.ts";
import type { Admin } from "../node/scope.js";
import type { Handler, Service } from "../web/listen.ts";

/** How long running calls get when the lab stops. Deno Deploy kills an instance after five seconds. */
const GRACE_MS = 3000;

export interface App extends Service {
  server: McpServer;
  tracing: Tracing;
  admin: Admin;
  model: ModelSettings;
  /** Made on first use. */
  recordedServers(): Promise<RecordedServers>;
  /** The mock files as they were at the start. */
  mock?: Mock;
}

/** The whole lab as a fetch handler. Closing it ends its streams and its log. */
export type LabHandler = Handler & AsyncDisposable & { close(): Promise<void> };

/** The lab without a socket, for `Deno.serve` or for calling directly. It reads no environment variable. */
export async function createHandler(options: LabOptions = {}): Promise<LabHandler> {
  const { handler, close } = await createApp(checkSettings(LAB_SETTINGS, { quiet: true, ...options }));
  return Object.assign(handler, { close, [Symbol.asyncDispose]: close });
}

/** The wiring: settings in, fetch handler out. */
export async function createApp(settings: LabSettings): Promise<App> {
  const store = await openStore(settings);
  try {
    return await wire(settings, store);
  } catch (error) {
    await store.close?.();
    throw error;
  }
}

async function wire(settings: LabSettings, store: Store): Promise<App> {
  // Another instance may add rules and faults at any time.
  const live = await openMock(settings, store) ??
    (settings.database ? await openEmptyMock(settings, store) : undefined);
  const server = new McpServer(live?.catalog ?? await fixedCatalog(settings), {
    ...settings,
    revisions: REVISIONS.filter((revision) => settings.revisions.includes(revision)),
    sessionSecret: settings.sessionSecret ?? store.sessionSecret ?? crypto.randomUUID() + crypto.randomUUID(),
    sessionTtlSeconds: settings.sessionTtl,
    toolDelaySeconds: settings.toolDelay,
    maxRequestBytes: mebibytes(settings.maxRequestMb),
  }, store.state);
  const model: ModelSettings = { ...await modelSettings(settings), state: store.state };
  model.script = (scope) => scriptOf(store.state, scope, server.served.tools, live?.mock);
  const tracing = openTracing(settings, store.rows);
  const { log, modelLog } = settings;
  const apart = modelLog !== undefined && (log === undefined || absolute(log) !== absolute(modelLog));
  const modelTracing = apart ? openTracing({ ...settings, log: modelLog }, store.rows) : tracing;
  live?.watch(server);
  const endpoint = new McpEndpoint(server);
  let adminRoutes: Promise<Admin> | undefined;
  const admin: Admin = async (request, scope) =>
    await (await (adminRoutes ??= openAdmin(settings, store, server, live)))(request, scope);
  const closing = new AbortController();
  let recorded: Promise<RecordedServers> | undefined;
  const recordedServers = (): Promise<RecordedServers> =>
    recorded ??= import("./recorded-servers.ts").then(({ RecordedServers }) =>
      new RecordedServers(server, live, tracing.recorder, closing.signal)
    );
  const host: LabHost = {
    recordedServers,
    closed: closing.signal,
    rows: store.rows,
    state: store.state,
    checks: new AccessChecks(settings),
    shows: "lab",
    admin,
    health: () => health(store),
    handler: (request, info) => handler(request, info),
    server,
    endpoint,
    model,
    store,
    live,
    tracing,
    modelTracing,
    wikipedia: wikipediaOptions(settings),
    token: settings.token,
  };
  const mounts = settings.oauth
    ? (await import("./oauth.ts")).withOAuth(LAB_MOUNTS, settings, host)
    : LAB_MOUNTS;
  const handler: Handler = dispatch(mounts, host);
  for (const { fault, source } of settings.oauth ? [] : live?.mock.faults ?? []) {
    if (isOAuthFault(fault)) print(`Warning: ${source}: ${fault} has no effect without --oauth.`);
  }

  return {
    server,
    tracing,
    admin,
    model,
    recordedServers,
    mock: live?.mock,
    handler,
    async close() {
      await live?.close();
      await Promise.all([server.close(GRACE_MS), (await recorded)?.close(GRACE_MS)]);
      endpoint.close();
      // The replies of the calls that were cut short are on their way to the log.
      await new Promise((resolve) => setTimeout(resolve));
      closing.abort();
      tracing.close();
      modelTracing.close();
      await store.close?.();
    },
  };
}

async function openStore({ database, traceMb, retentionDays }: LabSettings): Promise<Store> {
  const maxBytes = mebibytes(traceMb);
  if (!database) return { state: new MemoryState(), rows: new MemoryRows(maxBytes) };
  const { openPostgres } = await import("../store/postgres/open.ts");
  const retention = { maxBytes, maxAgeMs: retentionDays * 86_400_000 };
  return await openPostgres(database, retention, (text) => print(`Warning: ${text}`));
}

async function health({ state }: Store): Promise<Response> {
  const error = await state.get("health").then(() => undefined, reasonOf);
  return Response.json({ ok: !error, server: NAME, version: VERSION, error }, { status: error ? 503 : 200 });
}

async function openAdmin(
  settings: LabSettings,
  store: Store,
  server: McpServer,
  live?: LiveMock,
): Promise<Admin> {
  const { adminRoutes } = await import("../web/admin.ts");
  const { Control } = await import("../mock/server/control.ts");
  // The built-in tools pay for rules and faults only once a test asks for them.
  async function serveEmptyMock(): Promise<LiveMock> {
    const empty = await openEmptyMock(settings, store);
    empty.watch(server);
    return empty;
  }
  let opened = live && Promise.resolve(live);
  const routes = adminRoutes(
    store.rows,
    new Control(store.state, () => opened ??= serveEmptyMock(), settings.oauth),
  );
  return async (request, scope) => await routes.fetch(request, { scope });
}

async function modelSettings(settings: LabSettings): Promise<Omit<ModelSettings, "state">> {
  const { modelName: name, maxModelRequestMb, maxDepth, corpus: folder } = settings;
  const corpus = folder ? await (await import("../mock/model/corpus.ts")).loadCorpus(folder) : undefined;
  return { name, maxRequestBytes: mebibytes(maxModelRequestMb), maxDepth, corpus };
}
