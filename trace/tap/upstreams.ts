import { withoutLoginAndQuery } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Exchange } from "../../mcp/exchange.ts";

/** A server that the tap was started with. It connects to nothing else. */
export interface Upstream {
  wire: Exchange["wire"];
  /** The name of one MCP server among several. */
  server?: string;
  url: URL;
  /** The path on the tap that leads to it. */
  mount: string;
}

/** Reads the values of `--mcp` (`URL` or `NAME=URL`) and `--model`. */
export function parseUpstreams(mcp: string[], model: string | undefined): Upstream[] {
  const upstreams = mcp.map(mcpUpstream);
  const twice = upstreams.find(({ mount }, i) => upstreams.findIndex((other) => other.mount === mount) < i);
  if (twice) {
    throw new UserError(
      twice.server === undefined
        ? "Only one --mcp may go without a name. Give the others as --mcp NAME=URL."
        : `Two MCP servers are named ${quote(twice.server)}. Give each a name of its own.`,
    );
  }
  if (model !== undefined) upstreams.push(modelUpstream(model));
  if (upstreams.length === 0) {
    throw new UserError("There is nothing to tap. Give --mcp URL, --model URL or both, or --stdio -- CMD.");
  }
  return upstreams;
}

/** Without the query, which may hold a key. */
export function displayUrl({ url }: Upstream): string {
  return url.origin + url.pathname;
}

/** The path that a client is pointed at. It keeps a final `/sse`, by which clients such as FastMCP choose the transport. */
export function clientPath({ wire, url, mount }: Upstream): string {
  return wire === "mcp" && /\/sse\/?$/.test(url.pathname) ? `${mount}/sse` : mount;
}

function mcpUpstream(given: string): Upstream {
  const [, server, address = ""] = /^(?:([^=:/]*)=)?(.*)$/s.exec(given.trim())!;
  if (server !== undefined && !/^\w[\w.-]{0,63}$/.test(server)) {
    throw new UserError(
      `Bad name ${quote(server)} in --mcp: use up to 64 letters, digits, "_", "." and "-".`,
    );
  }
  const mount = server === undefined ? "/mcp" : `/servers/${server}/mcp`;
  return { wire: "mcp", server, url: parseUrl(address, "--mcp"), mount };
}

function modelUpstream(given: string): Upstream {
  const url = parseUrl(given.trim(), "--model");
  if (url.search) {
    throw new UserError("The URL of --model has a query. Leave it out: the client sends its own.");
  }
  return { wire: "model", url, mount: url.pathname.replace(/\/+$/, "") };
}

function parseUrl(text: string, flag: string): URL {
  const url = URL.parse(text.replace(/^ws(s?):/i, "http$1:"));
  if (!url || !/^https?:$/.test(url.protocol)) {
    const shown = quote(withoutLoginAndQuery(text));
    throw new UserError(
      `Bad value for ${flag} (${shown}): expected a URL that starts with http:// or https://.`,
    );
  }
  if (url.username || url.password) {
    throw new UserError(
      `The URL of ${flag} has a user or password. The tap adds no header: give them to the client.`,
    );
  }
  return url;
}
