import { asObject } from "../../base/json.ts";
import { isStateless } from "../../mcp/revisions.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { cite, type Finding } from "../finding.ts";
import { UNRECORDED_SERVER } from "../signs/recording-miss.ts";
import { replyOf, type TimedRow, waitedFor } from "./timed-row.ts";
import { bufferingSign } from "./buffering.ts";
import { hasCredentials } from "../oauth/challenge.ts";

const ABOUT_VERSION = /protocol.?version|unsupported.{0,20}version|version.{0,20}(?:not supported|mismatch)/i;
const ABOUT_AUTH =
  /unauthori[sz]ed|unauthenticated|not (?:authenticated|logged in|signed in)|(?:authentication|authorization|login|sign.?in) (?:is )?(?:required|failed|needed|error)|requires? (?:authentication|authorization|login)|(?:invalid|expired|missing|bad|no)[ _](?:\w+ )?(?:access[ _]|bearer |auth |oauth |api[ _])(?:token|key)|invalid_token|(?:bad|invalid|missing) credentials|token (?:has |is )?(?:expired|revoked)|please (?:log|sign) ?in|(?:status|http|code|error)\W{1,3}401\b/i;
const WANTS_SESSION = /missing|required|\bno (?:valid )?session|not initiali[sz]ed|before initiali[sz]ation/i;
const SESSION_ENDED = /expired|terminated|\bended|timed out/i;

/** The failure of an MCP exchange where it is one of transport, credentials or session, whatever was asked. */
export function refusalOf(timed: TimedRow): Finding | undefined {
  const { row, event, place } = timed;
  if (row.outcome !== "error") return;
  if (timed.refusal) return timed.refusal;
  const status = row.response?.status ?? 200;
  const what = row.request?.method === "GET" ? "GET" : event;
  const said = `${what} got ${status >= 300 ? `HTTP ${status}` : "an error"}: ${cite(row.error)}.`;
  const found = (id: AntipatternId, detail = said): Finding => ({ id, detail, places: [place] });
  const headers = row.request?.headers ?? {};
  const error = row.error ?? "";

  if (row.cut === "unreachable") {
    return found(
      "MCP_UNREACHABLE",
      `${what === "stream" ? "The client" : what} did not reach the server: ${cite(error)}.`,
    );
  }
  if (status >= 300 && status < 400) {
    return found(
      "REDIRECT_NOT_FOLLOWED",
      `${what} got a ${status} to ${cite(row.response?.headers?.location)}.`,
    );
  }
  if (status === 421 || (status === 403 && /\b(?:host|origin)\b/i.test(error))) return found("HOST_REFUSED");
  if (status === 401 || status === 403 || (status < 500 && ABOUT_AUTH.test(error.slice(0, 300)))) {
    const sent = hasCredentials(headers);
    const note = sent || !row.request?.headers ? "" : " The request had no credentials in Authorization.";
    const challenge = row.response?.headers?.["www-authenticate"] ?? "";
    const reason = challenge.replace(/,? *resource_metadata="[^"]*"/, "");
    const addsReason = sent && /error=/.test(challenge) && !/^\w+: /.test(error);
    return found("AUTH_REFUSED", said + note + (addsReason ? ` Its challenge was ${cite(reason)}.` : ""));
  }
  if (status === 406) return found("HEADERS_REFUSED", `${said} Its Accept was ${cite(headers.accept)}.`);
  if (status === 415 && headers["content-encoding"] && /encoding/i.test(error)) {
    const detail = `A body with the Content-Encoding ${cite(headers["content-encoding"])} got HTTP 415: ${
      cite(error)
    }.`;
    return { ...found("HEADERS_REFUSED", detail), fix: "Send the body uncompressed." };
  }
  if (status === 415) {
    return found("HEADERS_REFUSED", `${said} Its Content-Type was ${cite(headers["content-type"])}.`);
  }

  const { code, data } = asObject(replyOf(timed)?.error);
  const byProtocol = (status >= 400 && status < 500) || code !== undefined;
  if (
    byProtocol &&
    (code === -32022 || ABOUT_VERSION.test(error) || (event === "initialize" && asObject(data).supported))
  ) {
    return found("VERSION_REFUSED");
  }
  if (event === "initialize") return;
  const hasSession = "mcp-session-id" in headers || /[?&]session_?id=/i.test(row.request?.url ?? "");
  const aboutSession = status >= 400 ? /session|not initiali[sz]ed/i.test(error) : code !== undefined &&
    /session (?:id|not found|has expired|expired|terminated)|(?:invalid|unknown|expired) session|not initiali[sz]ed|before initiali[sz]ation/i
      .test(error);
  // A 400 about the request's own content has a JSON-RPC code that says so. A refused batch shares its code with a dead session.
  const isBare400 = status === 400 && ![-32700, -32601, -32602, -32603].includes(code as number) &&
    !/\bbatch/i.test(error);
  if (hasSession && (status === 404 || status === 410 || isBare400 || (aboutSession && status < 500))) {
    return found("DEAD_SESSION_REUSED");
  }
  if (!aboutSession || status >= 500) return;
  if (!row.request?.headers) return found("DEAD_SESSION_REUSED");
  // A server of the older revisions refuses discover for want of a session, in any words.
  if (event === "server/discover" || WANTS_SESSION.test(error)) return found("SESSION_ID_NOT_SENT");
  const revision = headers["mcp-protocol-version"] ?? "";
  if (isStateless(revision)) {
    return found("SERVER_SESSION_LOST", `${said} Revision ${cite(revision)} has no sessions.`);
  }
  return SESSION_ENDED.test(error)
    ? found("SERVER_SESSION_LOST", `${said} The request named no session.`)
    : found("SESSION_ID_NOT_SENT");
}

/** Why a handshake failed, where it was not refused for one of those reasons. */
export function handshakeFailure(timed: TimedRow): Finding {
  const { row, event, place, pending } = timed;
  const buffering = bufferingSign(timed);
  if (buffering) {
    return { id: "STREAM_BUFFERED", detail: `${event} got no reply. ${buffering}`, places: [place] };
  }
  if (row.error?.includes(UNRECORDED_SERVER)) {
    return {
      id: "SERVER_NOT_RECORDED",
      detail: `The lab refused ${event}: ${cite(row.error, 400)}.`,
      places: [place],
    };
  }
  const status = row.response?.status ?? 200;
  const isPage = /html/.test(row.response?.headers?.["content-type"] ?? "") && status < 500;
  const isElsewhere = (event === "initialize" && (status === 404 || status === 405)) || isPage;
  const detail = pending
    ? `${event} has had no answer.`
    : `${event} to ${cite(row.request?.url ?? "stdio")} failed: ${cite(row.error)}.`;
  if (event === "initialize" && status === 405 && /\/sse\/?(?:\?|$)/.test(row.request?.url ?? "")) {
    const sign = "A path that ends in /sse and takes no POST is that of the older SSE transport.";
    return { id: "WRONG_TRANSPORT", detail: `${detail} ${sign}`, places: [place] };
  }
  return {
    id: isElsewhere ? "NOT_AN_MCP_ENDPOINT" : "HANDSHAKE_FAILED",
    detail,
    places: [place],
    waited: waitedFor(timed),
  };
}
