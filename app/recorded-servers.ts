// Each of a recording's `servers` as a server of its own, at /servers/LABEL/.
import { didYouMean, percentDecoded, quote } from "../base/text.ts";
import { UNRECORDED_SERVER } from "../diagnosis/signs/recording-miss.ts";
import type { Watcher } from "../mcp/exchange.ts";
import { McpEndpoint } from "../mcp/http/endpoint.ts";
import { type IncomingRequest, JSON_HEADERS } from "../mcp/http/incoming-request.ts";
import { readJsonBody } from "../mcp/http/json-body.ts";
import { SseEndpoint } from "../mcp/http/sse-endpoint.ts";
import { idOf, invalidRequest } from "../mcp/jsonrpc.ts";
import { McpServer } from "../mcp/server.ts";
import { StdioConnection } from "../mcp/stdio.ts";
import type { LiveMock } from "../mock/server/live.ts";
import type { State } from "../store/store.ts";

interface Opened {
  server: McpServer;
  http: McpEndpoint;
  sse: SseEndpoint;
  live?: LiveMock;
}

export class RecordedServers {
  readonly #opened = new Map<string, Promise<Opened>>();

  /** `whole` serves all of them as one. */
  constructor(
    private readonly whole: McpServer,
    private readonly live: LiveMock | undefined,
    private readonly watcher: Watcher,
    private readonly closed: AbortSignal,
  ) {}

  async serve(incoming: IncomingRequest, path: string): Promise<void> {
    const [, , given = "", transport] = path.split("/");
    const label = incoming.exchange.server = percentDecoded(given);
    const labels = this.live?.mock.servers.map(({ label }) => label) ?? [];
    if (labels.includes(label)) {
      const { http, sse } = await this.#open(label);
      return await (transport === "sse" ? sse : http).serve(incoming);
    }
    const body = await readJsonBody(incoming, this.whole.settings).catch(() => undefined);
    const known = labels.length > 0 ? ` It has: ${labels.join(", ")}.` : "";
    const error = invalidRequest(
      `${UNRECORDED_SERVER} ${quote(label, 200)}.${didYouMean(label, labels)}${known}`,
    );
    incoming.exchange.handled = [{
      request: Object(body),
      reply: error.replyTo(idOf(body)),
      notes: { miss: true },
    }];
    await incoming.reply(404, JSON_HEADERS, JSON.stringify(error.replyTo(idOf(body))));
  }

  /** Serves one client's stdio. All of a server's clients share its place in the recording. */
  async serveStdio(
    label: string,
    input: AsyncIterable<Uint8Array>,
    write: (line: string) => void,
  ): Promise<void> {
    const watcher: Watcher = {
      lingering: (exchange) => this.watcher.lingering(Object.assign(exchange, { server: label })),
      finished: (exchange) => this.watcher.finished(Object.assign(exchange, { server: label })),
    };
    const connection = new StdioConnection((await this.#open(label)).server, watcher, write);
    await connection.read(input);
    await connection.drained();
  }

  async close(graceMs: number): Promise<void> {
    await Promise.allSettled([...this.#opened.values()].map(async (opening) => {
      const { server, http, live } = await opening;
      await live?.close();
      if (live) await server.close(graceMs);
      http.close();
    }));
  }

  #open(label: string): Promise<Opened> {
    if (!this.#opened.has(label)) this.#opened.set(label, this.#start(label));
    return this.#opened.get(label)!;
  }

  async #start(label: string): Promise<Opened> {
    const { whole } = this;
    const servers = this.live?.mock.servers ?? [];
    const live = servers.length > 1 || servers[0]?.isPart
      ? await this.live!.ofServer(label, apart(whole.state, label))
      : undefined;
    const server = live ? new McpServer(live.catalog, whole.settings, whole.state) : whole;
    live?.watch(server);
    return { server, live, http: new McpEndpoint(server), sse: new SseEndpoint(server, this.closed) };
  }
}

/** Each server has its own counts and scenario. What a test adds to a scope, and its reset, reach them all. */
function apart(state: State, label: string): State {
  const own = (key: string): string => /^mock:[^:]*:overrides:/.test(key) ? key : `${key}@${label}`;
  return {
    get: (key) => state.get(own(key)),
    update: (key, change, ttlMs) => state.update(own(key), change, ttlMs),
    clear: (prefix) => state.clear(prefix),
  };
}
