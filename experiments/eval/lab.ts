import { AsyncLocalStorage } from "node:async_hooks";
import { DEFAULT_MAX_DEPTH } from "../../base/json.ts";
import type { Catalog } from "../../mcp/catalog.ts";
import type { Watcher } from "../../mcp/exchange.ts";
import { McpEndpoint } from "../../mcp/http/endpoint.ts";
import { IncomingRequest } from "../../mcp/http/incoming-request.ts";
import { REVISIONS } from "../../mcp/revisions.ts";
import { McpServer } from "../../mcp/server.ts";
import { serveModel } from "../../mock/model/endpoint.ts";
import type { Script } from "../../mock/model/script.ts";
import { MemoryState } from "../../store/memory-state.ts";
import type { Fetch } from "../../mcp/capture.ts";

export const MOCK_MODEL = "lab-model";

const LIMITS = { maxRequestBytes: 64 * 2 ** 20, maxDepth: DEFAULT_MAX_DEPTH };

/** The client records both wires. */
const UNWATCHED: Watcher = { lingering() {}, finished() {} };

/** An MCP server for one trial, with no socket. The state of a mock's rules and fixtures is kept by `scope`. */
export function openServer(
  catalog: Catalog,
  strict: boolean,
  scope: string,
): { fetch: Fetch } & AsyncDisposable {
  const server = new McpServer(catalog, {
    ...LIMITS,
    revisions: REVISIONS,
    sessionSecret: crypto.randomUUID(),
    sessionTtlSeconds: 86_400,
    toolDelaySeconds: 0,
    strict,
  }, new MemoryState());
  const endpoint = new McpEndpoint(server);
  return {
    fetch(request): Promise<Response> {
      const incoming = new IncomingRequest(request, "mcp", scope, UNWATCHED);
      endpoint.serve(incoming);
      return incoming.response;
    },
    async [Symbol.asyncDispose](): Promise<void> {
      await server.close(0);
      endpoint.close();
    },
  };
}

/** The replies that a trial's catalog gives the mock model, which all cells share. */
export const TRIAL_SCRIPT = new AsyncLocalStorage<Script | undefined>();
const NO_SCRIPT: Script = { replies: [], tools: new Set() };

/** The mock model, with no socket. */
export function mockModel(): Fetch {
  const settings = {
    ...LIMITS,
    name: MOCK_MODEL,
    state: new MemoryState(),
    script: () => TRIAL_SCRIPT.getStore() ?? NO_SCRIPT,
  };
  return (request) => {
    const incoming = new IncomingRequest(request, "model", "", UNWATCHED);
    serveModel(incoming, new URL(request.url).pathname, settings);
    return incoming.response;
  };
}
