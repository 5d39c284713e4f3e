import type { Exchange } from "../../mcp/exchange.ts";
import type { ClientWith } from "../../clients/client.ts";
import type { ServerOptions } from "./eras.ts";
import { type DoctorFinding, found } from "./finding.ts";
import { probe } from "./probe.ts";

const METADATA = "/.well-known/oauth-protected-resource";

/** Whether a caller without credentials is told how to get them. `seen` is a request that may have had some. */
export async function* checkChallenge(
  seen: Exchange,
  options: ServerOptions,
  client?: ClientWith<"doctor">,
): AsyncGenerator<DoctorFinding> {
  const url = seen.request.url!;
  let { status, headers } = { status: seen.response?.status, headers: new Headers(seen.response?.headers) };
  if (status !== 401) {
    if (new Headers(options.headers).keys().next().done && !seen.request.headers?.authorization) return;
    const bare = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    ({ status, headers } = await probe("POST", url, { method: "POST", headers: bare, body: "{}" }, options));
  }
  if (status !== 401) return;
  const challenge = headers.get("www-authenticate");
  if (challenge === null) {
    // A caller that has its key is not hindered.
    const severity = seen.response?.status === 401 ? "warning" : "note";
    return yield found("auth_challenge_missing", "WWW-Authenticate", "A 401 names no way to log in.", {
      severity,
    });
  }
  if (!/\bbearer\b/i.test(challenge) || await hasMetadata(url, challenge, options)) return;
  const message =
    "A Bearer challenge makes clients start OAuth, and the server has no protected resource metadata.";
  yield found(
    "oauth_metadata_missing",
    "WWW-Authenticate",
    message,
    client?.doctor.probesForOAuth ? { severity: "warning" } : {},
  );
}

async function hasMetadata(url: string, challenge: string, options: ServerOptions): Promise<boolean> {
  const { origin, pathname } = new URL(url);
  const named = URL.parse(/resource_metadata="?([^",\s]+)/i.exec(challenge)?.[1] ?? "");
  // Nothing is sent to a host that the user did not name.
  if (named && named.origin !== origin) return true;
  for (const place of named ? [named.href] : [origin + METADATA + pathname, origin + METADATA]) {
    const { ok, headers } = await probe(METADATA, place, {}, options);
    if (ok && /json/i.test(headers.get("content-type") ?? "")) return true;
  }
  return false;
}
