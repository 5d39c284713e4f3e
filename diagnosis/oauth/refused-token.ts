// Why the server refused a request, in the light of the token that the client was last given.
import { asString } from "../../base/json.ts";
import { cite } from "../finding.ts";
import { challengeParameter, type LoginProblem, tokenProblem } from "./challenge.ts";
import { challengeIn, hadToken, isRefresh, type LoginRow, urlsOf } from "./login-row.ts";
import { covers } from "./metadata.ts";

/** A token that is refused this soon has not aged. */
const FRESH_MS = 5000;

/** The rows that gave the client its token. */
export interface Issue {
  token: LoginRow;
  authorization?: LoginRow;
  /** No request has worked with it. */
  untried: boolean;
}

export function refusedToken(refusal: LoginRow, issue?: Issue): LoginProblem | undefined {
  const isFresh = !!issue?.untried && refusal.timed.start - issue.token.timed.end < FRESH_MS;
  if (!hadToken(refusal)) {
    if (!isFresh || !refusal.timed.row.request?.headers) return;
    const fix =
      "Have the client keep the token, and send it as Authorization: Bearer with every request. Check that no proxy drops the header.";
    return { id: "OAUTH_TOKEN_FAILED", detail: "The client had just been given a token.", fix };
  }
  const problem = tokenProblem(challengeIn(refusal), refusal.timed.row.error ?? "");
  if (!issue) return problem;
  if (problem?.id === "OAUTH_SCOPE_LACKING") return { ...problem, ...scopeAfter(refusal, issue) };
  if (problem?.id === "OAUTH_NOT_REFRESHED") return { ...problem, ...expiryAfter(issue, isFresh) };
  if (!problem && (!isFresh || refusal.timed.row.response?.status !== 401)) return;
  const resource = asString(issue.token.sent.resource ?? issue.authorization?.sent.resource);
  if (resource !== undefined && !urlsOf(refusal).some((url) => covers(resource, url))) {
    const fix =
      "Have the client send this server's URL as resource, when it authorizes and when it asks for a token.";
    return {
      id: "OAUTH_WRONG_AUDIENCE",
      detail: `The token was asked for the audience ${cite(resource)}.`,
      fix,
    };
  }
  if (problem && resource !== undefined) {
    const fix = `The client asked for the right resource. Have the authorization server put ${
      cite(resource)
    } in the token's audience (aud), and the server expect just that.`;
    return { ...problem, fix };
  }
  const detail = `The token had just been issued${resource ? "" : ", and was asked for with no resource"}.`;
  const fix =
    "Check that the server trusts this authorization server's issuer and keys, and expects the audience that its tokens have.";
  return problem ?? { id: "OAUTH_TOKEN_FAILED", detail, fix };
}

function scopeAfter(refusal: LoginRow, { token, authorization, untried }: Issue): Partial<LoginProblem> {
  const names = (scope: unknown): string[] => asString(scope)?.split(" ").filter(Boolean) ?? [];
  const asked = names(token.sent.scope ?? authorization?.sent.scope);
  const granted = token.got.scope === undefined ? asked : names(token.got.scope);
  const withheld = names(challengeParameter(challengeIn(refusal), "scope"))
    .filter((name) => asked.includes(name) && !granted.includes(name)).join(" ");
  if (withheld) {
    return {
      detail: `The client asked for the scope ${cite(withheld)}, and was granted only ${
        cite(granted.join(" "))
      }.`,
      fix: `Allow this client and user the scope ${
        cite(withheld)
      } at the authorization server. Then log in again.`,
    };
  }
  if (!untried || !isRefresh(token)) return {};
  return { detail: "The token has too little scope. The client only refreshed it, which adds none." };
}

function expiryAfter({ token }: Issue, isFresh: boolean): Partial<LoginProblem> {
  if (isFresh) {
    const fix = "Check the lifetime of tokens, and the clocks of the server and the authorization server.";
    return { id: "OAUTH_TOKEN_FAILED", detail: "The token had only just been issued.", fix };
  }
  if (token.got.refresh_token || !token.got.access_token || isRefresh(token)) return {};
  return {
    detail: "The token has expired, and came with no refresh token.",
    fix: token.sent.grant_type === "client_credentials"
      ? "Have the client ask for a new token after a 401, and repeat the request."
      : "Have the authorization server issue refresh tokens, which may need the scope offline_access. A new login helps only until its token expires.",
  };
}
