// The wiring of `run`: the proxy, and the tap and the mocks where they are asked for. All write one log.
import { MemoryRows } from "../store/memory-rows.ts";
import { type Network, Outbound } from "../trace/proxy/outbound.ts";
import { type RunningProxy, startProxy } from "../trace/proxy/proxy.ts";
import { clientPath, type Upstream } from "../trace/tap/upstreams.ts";
import { listen } from "../web/listen.ts";
import { sdkUrls } from "../wires/sdk-urls.ts";
import { type App, createApp } from "./lab.ts";
import { openTracing } from "./tracing.ts";
import { checkSettings, LAB_SETTINGS, type LabOptions } from "./settings.ts";
import { startTap, TAP_SETTINGS } from "./tap.ts";

export interface RunOptions {
  log: string;
  compact?: boolean;
  omitUserText: boolean;
  upstreams: Upstream[];
  /** Mock files. An empty list stands for the built-in mocks. An upstream takes the place of its wire's mock. */
  mocks?: string[];
  /** Further settings of the mocks. */
  labOptions?: LabOptions;
  network: Network;
  /** Those of the program and its stdio servers, which a tool's result may carry to the model. It may grow until the program starts. */
  secrets?: string[];
}

export interface RunServers extends AsyncDisposable {
  proxy: RunningProxy;
  /** The mocks, where there are any. */
  app?: App;
  /** By the variable that each SDK reads, where the model is. */
  modelUrls: Record<string, string>;
  mocksModel: boolean;
  /** The main server comes first. */
  mcpUrls: { server?: string; url: string }[];
  /** Where each server of a recording speaks stdio, by its label. */
  stdioPorts?: ReadonlyMap<string, number>;
}

export async function startRun(
  { log, compact, omitUserText, upstreams, mocks, labOptions, network, secrets }: RunOptions,
): Promise<RunServers> {
  await using stack = new AsyncDisposableStack();
  const shared = { log, compact, omitUserText, quiet: true, port: 0 };
  const withSecrets = <T>(settings: T): T => ({ ...settings, secretsOfRun: secrets });
  const settings = withSecrets(checkSettings(TAP_SETTINGS, {
    ...shared,
    traceMb: 0.01,
    maxRequestMb: 256,
    maxModelRequestMb: 256,
  }));
  const tracing = stack.adopt(openTracing(settings, new MemoryRows(0)), (tracing) => tracing.close());
  const app = mocks &&
    await createApp(withSecrets(checkSettings(LAB_SETTINGS, { ...shared, ...labOptions, files: mocks })));
  const lab = app && stack.use(await listen(app, settings));
  const tap = upstreams.length > 0
    ? stack.use(await startTap(upstreams, settings, [], new Outbound(network)))
    : undefined;
  const model = upstreams.find(({ wire }) => wire === "model");
  const mockModel = model ? undefined : lab?.url;
  const own = [lab, tap].flatMap((server) => server?.url ?? []);
  const watcher = await tracing.recorderOfBothWires();
  const { servers = [], conversations = [] } = app?.mock ?? {};
  const replay = lab && servers.length + conversations.length > 0
    ? { origin: lab.url, servers, hasReplies: conversations.length > 0 }
    : undefined;
  const proxy = stack.adopt(
    await startProxy({ watcher, network, own, mockModel, replay }),
    (proxy) => proxy.close(),
  );
  const labels = servers.map(({ label }) => label);
  const stdio = labels.length > 0
    ? stack.use(
      await (await import("./stdio-sockets.ts")).openStdioSockets(await app!.recordedServers(), labels),
    )
    : undefined;
  const replayed = labels.map((server) => ({
    server,
    url: `${lab!.url}/servers/${encodeURIComponent(server)}/mcp`,
  }));
  const tapped = upstreams.filter(({ wire }) => wire === "mcp").map((upstream) => ({
    server: upstream.server,
    url: tap!.url + clientPath(upstream),
  }));
  const main = tapped.find(({ server }) => !server) ??
    (lab && { url: replayed.length > 1 || servers[0]?.isPart ? replayed[0]!.url : `${lab.url}/mcp` });
  const running = stack.move();
  return {
    proxy,
    app,
    modelUrls: model ? sdkUrls(tap!.url, model.mount) : mockModel ? sdkUrls(mockModel) : {},
    mocksModel: mockModel !== undefined,
    mcpUrls: [...main ? [main] : [], ...replayed, ...tapped.filter(({ server }) => server)],
    stdioPorts: stdio?.ports,
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
