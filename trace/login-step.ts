import type { WireRequest } from "../mcp/exchange.ts";

export type LoginStep = "resource metadata" | "server metadata" | "registration" | "authorization" | "token";

/** Which step of an OAuth login a request is. Endpoints have any path, so those after discovery go by what is sent. */
export function loginStepOf({ method, url = "", body = "" }: WireRequest = {}): LoginStep | undefined {
  if (method === "GET") {
    if (url.includes("/.well-known/oauth-protected-resource")) return "resource metadata";
    if (/\/\.well-known\/(?:oauth-authorization-server|openid-configuration)/.test(url)) {
      return "server metadata";
    }
    return /[?&]response_type=/.test(url) && /[?&]client_id=/.test(url) ? "authorization" : undefined;
  }
  if (method !== "POST" || body.length > 2 ** 16) return;
  if (!body.trimStart().startsWith("{")) {
    return /^(?:[\w.-]+=[^&]*&)*grant_type=/.test(body) ? "token" : undefined;
  }
  if (/"(?:jsonrpc|messages|model)"/.test(body)) return;
  if (/"(?:redirect_uris|grant_types)"\s*:/.test(body)) return "registration";
  return /"grant_type"\s*:/.test(body) ? "token" : undefined;
}
