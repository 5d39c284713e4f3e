import type { IncomingMessage } from "node:http";
import { type Destination, split } from "../tap/router.ts";
import { toMockServer } from "./mock-server.ts";
import { isLocal } from "./user-proxy.ts";

export interface ServerAddress {
  label: string;
  url?: string;
  transport?: "sse";
}

const OWN_SSE = /^\/servers\/[^/]+\/sse\?sessionId=/;

/** The replay's place for a request to an MCP server. One that was not recorded is refused there, and not reached. */
export function toRecordedServer(
  request: IncomingMessage,
  asked: Destination,
  mock: string,
  servers: readonly ServerAddress[],
): Destination | undefined {
  const at = (target: string): Destination => ({
    upstream: { wire: "mcp", url: new URL(mock), mount: "" },
    target,
  });
  const url = new URL(asked.upstream.url.origin + asked.target);
  if (OWN_SSE.test(asked.target)) return at(asked.target);
  if (url.pathname.includes("/.well-known/")) {
    // A replayed server needs no login, which is what a 404 tells.
    const isRecorded = servers.some((server) => URL.parse(server.url ?? "")?.origin === url.origin);
    return isRecorded ? at(split(asked.target)[0]) : undefined;
  }
  const isMcp = toMockServer(request, asked, mock) !== undefined &&
    (request.method !== "GET" || /event-stream/.test(request.headers.accept ?? ""));
  const server = serverAt(url, servers) ?? (isMcp ? movedServer(url, servers) : undefined);
  if (server) return at(`/servers/${encodeURIComponent(server.label)}/${server.transport ?? "mcp"}`);
  return isMcp ? at(`/servers/${encodeURIComponent(url.origin + url.pathname)}/mcp`) : undefined;
}

/** The URL may have further parameters, such as a key. Of several that fit, the one that names the most wins. */
export function serverAt(url: URL, servers: readonly ServerAddress[]): ServerAddress | undefined {
  const fitting = servers.filter((server) => {
    const known = URL.parse(server.url ?? "");
    return known?.origin === url.origin && pathOf(known) === pathOf(url) &&
      [...known.searchParams].every(([name, value]) => url.searchParams.has(name, value));
  });
  return fitting.sort((a, b) => b.url!.length - a.url!.length)[0];
}

/** A server on loopback gets another port in each run, and one that was recorded through a tap has the tap's URL. */
function movedServer(url: URL, servers: readonly ServerAddress[]): ServerAddress | undefined {
  const local = servers.filter((server) => !server.url || isLocal(new URL(server.url)));
  if (servers.length === 1) return local[0];
  const samePath = local.filter((server) =>
    server.url && isLocal(url) && pathOf(new URL(server.url)) === pathOf(url)
  );
  return samePath.length === 1 ? samePath[0] : undefined;
}

function pathOf({ pathname }: URL): string {
  return pathname.replace(/\/$/, "");
}
