import { asArray, asString, type JsonObject } from "../../base/json.ts";
import type { Exchange } from "../../mcp/exchange.ts";
import type { ClientWith } from "../../clients/client.ts";
import { ANTIPATTERNS } from "../catalog/antipatterns.ts";
import { cite } from "../finding.ts";
import { challengeParameter, hasCredentials, type LoginProblem, tokenProblem } from "../oauth/challenge.ts";
import { issuerProblem, resourceProblem } from "../oauth/metadata.ts";
import type { ServerOptions } from "./eras.ts";
import { type DoctorFinding, found, type Severity } from "./finding.ts";
import { probe, probeDocument } from "./probe.ts";

const METADATA = "/.well-known/oauth-protected-resource";

/** The steps of a login that show without making one. */
const CHECK_FOR: Partial<Record<LoginProblem["id"], Parameters<typeof found>[0]>> = {
  OAUTH_REGISTRATION_FAILED: "oauth_registration",
  OAUTH_WRONG_AUDIENCE: "oauth_audience",
  OAUTH_SCOPE_LACKING: "oauth_scope",
  OAUTH_NOT_REFRESHED: "oauth_refresh",
};

/** Whether a caller without credentials is told how to get them. `seen` is a request that may have had some. */
export async function* checkChallenge(
  seen: Exchange,
  options: ServerOptions,
  client?: ClientWith<"doctor">,
): AsyncGenerator<DoctorFinding> {
  const url = seen.request.url!;
  let { status, headers } = { status: seen.response?.status, headers: new Headers(seen.response?.headers) };
  const isRefused = status === 401 || status === 403;
  const ofToken = isRefused && hasCredentials(seen.request.headers) &&
    tokenProblem(headers.get("www-authenticate") ?? "", seen.response?.body ?? "");
  if (ofToken) {
    yield found(
      CHECK_FOR[ofToken.id]!,
      "Authorization",
      ofToken.detail,
      ofToken.fix ? { fix: ofToken.fix } : {},
    );
  }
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
  if (!/\bbearer\b/i.test(challenge)) return;
  const { origin, pathname } = new URL(url);
  const named = URL.parse(challengeParameter(challenge, "resource_metadata") ?? "");
  if (named && !isSameHost(named, url)) return;
  const places = named ? [named.href] : [origin + METADATA + pathname, origin + METADATA];
  const metadata = await firstDocument(places, options);
  const severity = isRefused ? "error" : "warning";
  if (metadata) {
    return yield* isRefused || metadata.resource ? checkMetadata(metadata, url, severity, options) : [];
  }
  if (named) {
    const detail = `The challenge names ${cite(named.href)}, where there is no metadata.`;
    return yield findingOf({ id: "OAUTH_DISCOVERY_FAILED", detail }, "WWW-Authenticate", severity);
  }
  const message =
    "A Bearer challenge makes clients start OAuth, and the server has no protected resource metadata.";
  yield found(
    "oauth_metadata_missing",
    "WWW-Authenticate",
    message,
    client?.doctor.probesForOAuth ? { severity: "warning" } : {},
  );
}

async function* checkMetadata(
  metadata: JsonObject,
  url: string,
  severity: Severity,
  options: ServerOptions,
): AsyncGenerator<DoctorFinding> {
  const ofResource = resourceProblem(metadata, [url]);
  if (ofResource) yield findingOf(ofResource, METADATA, severity);
  const named = asString(asArray(metadata.authorization_servers)[0]) ?? "";
  const issuer = URL.parse(named);
  if (!issuer || !isSameHost(issuer, url)) return;
  const [{ origin }, path] = [issuer, issuer.pathname.replace(/\/$/, "")];
  const server = await firstDocument([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ], options);
  const problem: LoginProblem | undefined = server ? issuerProblem(server, [named]) : {
    id: "OAUTH_DISCOVERY_FAILED",
    detail: `The authorization server ${cite(named)} has no metadata.`,
    fix: "Correct authorization_servers in the server's metadata, or have that issuer serve its own.",
  };
  if (!problem) return;
  // A client that was registered by hand gets in all the same.
  yield findingOf(problem, "authorization_servers[0]", CHECK_FOR[problem.id] ? "warning" : severity);
}

function findingOf({ id, detail, fix }: LoginProblem, path: string, severity: Severity): DoctorFinding {
  return found(CHECK_FOR[id] ?? "oauth_discovery", path, detail, {
    severity,
    fix: fix ?? ANTIPATTERNS[id].fix,
  });
}

/** Nothing is sent to a host that the user did not name. */
function isSameHost({ hostname, protocol }: URL, url: string): boolean {
  return hostname === new URL(url).hostname && /^https?:$/.test(protocol);
}

async function firstDocument(places: string[], options: ServerOptions): Promise<JsonObject | undefined> {
  for (const place of new Set(places)) {
    const document = await probeDocument(place, options);
    if (document) return document;
  }
}
