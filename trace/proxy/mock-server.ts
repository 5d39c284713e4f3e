import type { IncomingMessage } from "node:http";
import { WIRES } from "../../wires/wires.ts";
import { MCP_PATH } from "../read/har-wires.ts";
import { type Destination, split } from "../tap/router.ts";

/** The mock server's place for a request to any MCP server, known by its path or its headers. `mock` is its origin. */
export function toMockServer(
  { method, headers }: IncomingMessage,
  { target }: Destination,
  mock: string,
): Destination | undefined {
  const [withSlash, query] = split(target);
  const path = withSlash.replace(/\/$/, "");
  const accept = headers.accept ?? "";
  const opens = method === "POST" && accept.includes("application/json") &&
    accept.includes("text/event-stream");
  const isOld = path.endsWith("/sse");
  const isMcp = opens || isOld || "mcp-session-id" in headers || "mcp-protocol-version" in headers ||
    MCP_PATH.test(path);
  if (!isMcp || path.includes("/.well-known/") || WIRES.some((wire) => wire.path.test(path))) {
    return undefined;
  }
  const upstream = { wire: "mcp", url: new URL(mock), mount: "" } as const;
  // The query of another server's URL may hold its key.
  return { upstream, target: isOld ? `/sse${/^\?sessionId=/.test(query) ? query : ""}` : "/mcp" };
}
