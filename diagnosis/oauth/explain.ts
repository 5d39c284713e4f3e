import { asArray, asString } from "../../base/json.ts";
import { cite } from "../finding.ts";
import { challengeParameter, type LoginProblem } from "./challenge.ts";
import { failedStep } from "./failed-step.ts";
import {
  challengeIn,
  hadToken,
  isDiscovery,
  isIssue,
  isRefresh,
  type LoginRow,
  urlsOf,
} from "./login-row.ts";
import { issuerProblem, resourceProblem } from "./metadata.ts";
import { type Issue, refusedToken } from "./refused-token.ts";

export interface Explanation extends LoginProblem {
  /** The rows that show it. */
  rows: LoginRow[];
  /** Nothing failed: the login is under way, or has ended with a token. */
  state?: "begun" | "done";
}

/** The step at which a login stands. `rows` are its refusals and steps, oldest first. */
export function explainLogin(
  rows: LoginRow[],
  refusal: LoginRow | undefined,
  issue?: Issue,
): Explanation | undefined {
  const open = rows.slice(rows.findLastIndex(isIssue) + 1).filter(({ step }) => step !== "refusal");
  const acts = open.filter((row) => !isDiscovery(row));
  const found = (problem: LoginProblem, ...shown: LoginRow[]): Explanation => ({ ...problem, rows: shown });
  const sentToken = !!refusal && hadToken(refusal);
  const discovery = open.filter(isDiscovery);
  // Clients that find no metadata try the paths of 2025-03-26, so what those answer is no cause.
  const isBlind = discovery.length > 0 && discovery.every(({ failure }) => failure) &&
    acts.every(({ timed }) => [404, 405].includes(timed.row.response?.status ?? 0) || challengeOf(timed));
  if (isBlind) return sentToken ? aboutToken(refusal, issue) : found(noMetadata(discovery), ...discovery);

  // Going on to a step shows that those before it were got past, but a refused refresh is what forced a new login.
  const failed = acts.at(-1)?.failure ? acts.at(-1) : acts.findLast((row) => row.failure && isRefresh(row));
  const unregistered = failed?.got.error === "invalid_client" && failed.step === "authorization" &&
    refusal && stoppedAtMetadata(discovery, refusal);
  if (unregistered && unregistered.id === "OAUTH_REGISTRATION_FAILED") {
    return found(
      { ...unregistered, detail: `${unregistered.detail} ${failedStep(failed).detail}` },
      ...unregistered.rows,
      failed,
    );
  }
  if (failed) return found(failedStep(failed), failed);
  const refusedRefresh = rows.findLast((row) => row.failure && isRefresh(row));
  if (issue && rows.includes(issue.token) && !(refusal && refusal.timed.start >= issue.token.timed.start)) {
    if (refusedRefresh) return { ...found(failedStep(refusedRefresh), refusedRefresh), state: "done" };
    const detail = "The client then got a token, and did not repeat the request.";
    const fix = "Have the client repeat a request once it has a new token.";
    return { id: "AUTH_REFUSED", detail, fix, rows: [issue.token], state: "done" };
  }
  if (!refusal) return;
  const byToken = aboutToken(refusal, issue);
  const isExpiry = /expired/i.test(challengeIn(refusal) + refusal.timed.row.error);
  if (byToken && refusedRefresh && isExpiry) return found(failedStep(refusedRefresh), refusedRefresh);
  if (byToken) return byToken;
  // A token shows that the steps before it worked, whether or not the capture holds their end.
  const since = sentToken ? open.filter((row) => rows.indexOf(row) > rows.indexOf(refusal)) : open;
  const last = since.findLast((row) => !isDiscovery(row));
  if (last) return { ...found(unfinished(last), last), state: "begun" };
  return stoppedAtMetadata(since, refusal);
}

function challengeOf({ row }: LoginRow["timed"]): string | undefined {
  return row.response?.headers?.["www-authenticate"];
}

function aboutToken(refusal: LoginRow, issue?: Issue): Explanation | undefined {
  const problem = refusedToken(refusal, issue);
  if (!problem) return;
  const isOrdinary = problem.id === "OAUTH_NOT_REFRESHED" || problem.id === "OAUTH_SCOPE_LACKING";
  return { ...problem, rows: issue?.untried ? [issue.token] : [], state: isOrdinary ? "begun" : undefined };
}

function noMetadata(tried: LoginRow[]): LoginProblem {
  const [{ timed, failure }] = tried as [LoginRow];
  return {
    id: "OAUTH_DISCOVERY_FAILED",
    detail: `The client found no OAuth metadata: ${cite(timed.row.request?.url)} got ${failure}.`,
  };
}

function unfinished({ step, got }: LoginRow): LoginProblem {
  if (step === "token") return { id: "OAUTH_TOKEN_FAILED", detail: "The token request got no token." };
  if (step === "authorization" && got.code) {
    return {
      id: "OAUTH_AUTHORIZATION_FAILED",
      detail: "The login was approved, and the capture holds no request for a token.",
      fix:
        "Check that the browser can reach the client's redirect URL, and that the client is still waiting there. Its log may say that it refused the state or the issuer.",
    };
  }
  return {
    id: "OAUTH_AUTHORIZATION_FAILED",
    detail: `The client got as far as ${step}, and the capture holds no approval or token.`,
    fix:
      "Finish the login in the browser. If that shows an error, it names the cause. If none opened, look for the URL in the client's log.",
  };
}

function stoppedAtMetadata(rows: LoginRow[], refusal: LoginRow): Explanation | undefined {
  const read = (step: LoginRow["step"]): LoginRow | undefined =>
    rows.findLast((row) => row.step === step && !row.failure && Object.keys(row.got).length > 0);
  const [resource, server] = [read("resource metadata"), read("server metadata")];
  const issuers = asArray(resource?.got.authorization_servers).flatMap((issuer) => asString(issuer) ?? []);
  const ofResource = resource && resourceProblem(resource.got, urlsOf(refusal));
  if (ofResource) return { ...ofResource, rows: [resource] };
  const ofServer = server && issuerProblem(server.got, issuers);
  // A client that has an id needs no registration, and its browser is seldom in the capture.
  if (ofServer) return { ...ofServer, rows: [server], state: "begun" };
  const tried = rows.filter(({ step }) => step === "server metadata");
  if (tried.length > 0 && tried.every(({ failure }) => failure)) {
    const fix =
      "Correct authorization_servers in the server's metadata, or have that issuer serve /.well-known/oauth-authorization-server.";
    return { ...noMetadata(tried), fix, rows: tried };
  }
  return rows.length === 0 && !hadToken(refusal) ? behindAnotherName(refusal) : undefined;
}

/** The metadata is then fetched from the server itself, so the capture shows no more than the challenge. */
function behindAnotherName(refusal: LoginRow): Explanation | undefined {
  const named = URL.parse(challengeParameter(challengeIn(refusal), "resource_metadata") ?? "");
  const { url = "", headers = {} } = refusal.timed.row.request ?? {};
  const used = headers["x-forwarded-host"] ?? headers.host;
  if (refusal.timed.row.rewritten) return;
  if (!named || !used || named.host !== URL.parse(url)?.host) return;
  if (URL.parse(`${named.protocol}//${used}`)?.host === named.host) return;
  return {
    id: "OAUTH_DISCOVERY_FAILED",
    detail: `The client knows the server as ${cite(used)}, and the challenge leads to the metadata of ${
      cite(named.host)
    }.`,
    fix:
      "An OAuth client stops at that resource mismatch. Give it the server's own URL, or have what stands between them rewrite the challenge and the resource. A client without OAuth needs a token.",
    rows: [],
    state: "begun",
  };
}
