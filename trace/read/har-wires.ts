import { asString } from "../../base/json.ts";
import type { Exchange } from "../../mcp/exchange.ts";
import { loginStepOf } from "../login-step.ts";
import { messagesIn } from "../mcp-messages.ts";
import { isJudgeRequest } from "../model-rows.ts";
import { decodeFetched, wireOf } from "../../wires/decode.ts";
import { detectSocketWire, isModelList } from "../../wires/detect.ts";
import { isPlainlyModelCall, unreadApiOf } from "../../wires/unread.ts";
import type { Captured } from "./har-entry.ts";

const MCP_METHOD =
  /^(?:initialize$|ping$|(?:server|tools|prompts|resources|notifications|completion|logging|subscriptions|tasks)\/)/;
export const MCP_PATH = /\/mcp(?:\/sse)?$/;
export const OAUTH_PATH = /\/\.well-known\/(?:oauth-|openid-configuration)/;

/** Tells MCP from model from neither. An exchange that shows nothing itself goes by others to the same URL. */
export function wireFinder(captures: Captured[]): (capture: Captured) => Exchange["wire"] | undefined {
  const shown = new Map(captures.map((capture) => [capture, wireShownBy(capture)]));
  const on = (wire: Exchange["wire"]): Captured[] =>
    captures.filter((capture) => shown.get(capture) === wire);
  const mcp = captures.filter((capture) => shown.get(capture) === "mcp" || isProbe(capture));
  const mcpPlaces = new Set(mcp.map(placeOf));
  const mcpOrigins = new Set(mcp.map(originOf));
  const modelOrigins = new Set(on("model").map(originOf));
  const hasLogin = captures.some((capture) =>
    placeOf(capture).includes("/.well-known/oauth-protected-resource")
  );

  return (capture) => {
    const { request, response } = capture;
    const wire = shown.get(capture);
    if (wire) return wire;
    // A browser's preflight matters only where it fails.
    if (request.method === "OPTIONS" && response && (response.status ?? 0) < 300) return undefined;
    const place = placeOf(capture);
    if (mcpPlaces.has(place) && !isPage(capture)) return "mcp";
    if (OAUTH_PATH.test(place) && (mcpOrigins.has(originOf(capture)) || hasLogin)) return "mcp";
    if (hasLogin && loginStepOf(request)) return "mcp";
    // Other programs have such a stream too, so it counts only where nothing else does.
    if (
      mcp.length + modelOrigins.size === 0 && place.endsWith("/sse") && !response?.body && !response?.omitted
    ) return "mcp";
    return isModelList(request) && modelOrigins.has(originOf(capture)) ? "model" : undefined;
  };
}

export function wireShownBy(
  { request, response, frames }: Pick<Captured, "request" | "response" | "frames">,
): Exchange["wire"] | undefined {
  if (frames) return detectSocketWire(request, frames) || unreadApiOf(request) ? "model" : undefined;
  const { headers = {}, body } = request;
  if ("mcp-session-id" in headers || "mcp-protocol-version" in headers) return "mcp";
  const messages = body?.includes('"jsonrpc"') ? messagesIn(body) : [];
  if (messages.some(({ method }) => MCP_METHOD.test(asString(method) ?? ""))) return "mcp";
  // The older SSE transport opens with this event.
  if (/^event: ?endpoint\r?$/m.test(response?.body?.slice(0, 200) ?? "")) return "mcp";
  const isModel = request.method === "POST"
    ? wireOf(request) || isJudgeRequest(request) || isPlainlyModelCall(request)
    : detectSocketWire(request) || decodeFetched({ request, response }) ||
      (headers.upgrade && unreadApiOf(request));
  return isModel ? "model" : undefined;
}

/** A client that never got as far as a handshake leaves only the URL to go by. */
function isProbe(capture: Captured): boolean {
  return MCP_PATH.test(placeOf(capture)) && !isPage(capture);
}

function isPage({ request }: Captured): boolean {
  return request.method === "GET" && /text\/html|image\//.test(request.headers?.accept ?? "");
}

/** The URL without its query and final slash. */
function placeOf({ request }: Captured): string {
  return request.url!.replace(/[?#].*/s, "").replace(/\/$/, "");
}

function originOf({ request }: Captured): string | undefined {
  return URL.parse(request.url!)?.origin;
}
