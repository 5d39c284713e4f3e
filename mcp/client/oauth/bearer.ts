import {
  checkResourceAllowed,
  extractWWWAuthenticateParams,
  isStrictScopeSuperset,
  OAuthError,
} from "@modelcontextprotocol/client";
import { readCapped } from "../../../base/body.ts";
import { UserError } from "../../../base/errors.ts";
import { oneLine, quote } from "../../../base/text.ts";
import type { Authorize } from "../connection.ts";
import { ConnectionError } from "../errors.ts";
import { type Fetch, labelOf, loginCommand } from "../http-faults.ts";
import { MAX_REPLY_BYTES } from "../link.ts";
import { type Login, type LoginFile, secretsOf } from "./login-file.ts";
import { isRenewable, renew } from "./renew.ts";
import { describeOAuthFailure } from "./requests.ts";
import { withoutToken } from "./without-token.ts";

/** A token this near its end may expire on the way. */
const EARLY_MS = 5000;

/**
 * Sends each server the token of its login, if it has one. A file that cannot be read hinders no other server.
 * The SDK's own `authProvider` would start a login in the middle of a command, and send its token requests through
 * the `fetch` that is traced.
 */
export function withLogins(file: LoginFile, timeoutMs: number, warn?: (message: string) => void): Authorize {
  return (server, send) => {
    try {
      const login = file.get(server);
      return login ? bearing(server, send, login, { file, timeoutMs }) : send;
    } catch (error) {
      if (!(error instanceof UserError && warn)) throw error;
      warn(`No login is used. ${error.message}`);
      return send;
    }
  };
}

function bearing(
  server: URL,
  send: Fetch,
  login: Login,
  kept: { file: LoginFile; timeoutMs: number },
): Fetch {
  const configuredResource = login.discovery.resourceMetadata?.resource ?? labelOf(server).replace(/\/$/, "");
  /** Where redirects have led that leave the resource. One origin may hold several servers. */
  const elsewhere = new Set<string>();
  const renewals = new WeakMap<Login, Promise<Login>>();

  function renewed(stale: Login): Promise<Login> {
    if (!renewals.has(stale)) {
      const renewal = kept.file.update(server, async () => {
        const current = kept.file.get(server);
        if (!current) throw refusal(401, `The login to ${labelOf(server)} was removed.`, server);
        // Another command may have renewed it.
        if (current.tokens.access_token !== stale.tokens.access_token && !isExpiring(current)) return current;
        return await renew(current, kept.timeoutMs).catch((error) => {
          throw failedRenewal(server, error, current);
        });
      }).then((fresh) => login = fresh, (error) => {
        const fault = error instanceof ConnectionError
          ? error
          : new ConnectionError("status", error.message, 401);
        if (fault.status !== 401) renewals.delete(stale);
        throw fault;
      });
      renewals.set(stale, renewal);
    }
    return renewals.get(stale)!;
  }

  async function sendWith({ tokens }: Login, request: Request): Promise<Response> {
    request.headers.set("authorization", `Bearer ${tokens.access_token}`);
    const response = await send(request);
    const next = response.headers.has("location") &&
      URL.parse(response.headers.get("location")!, request.url);
    if (next && !checkResourceAllowed({ requestedResource: next, configuredResource })) {
      elsewhere.add(labelOf(next));
    }
    return withoutToken(response, tokens.access_token);
  }

  return async (request) => {
    const url = new URL(request.url);
    const foreign = url.origin !== server.origin || elsewhere.has(labelOf(url));
    if (foreign || request.headers.has("authorization")) return await send(request);
    const early = isExpiring(login) && isRenewable(login);
    let used = early ? await renewed(login) : login;
    let response = await sendWith(used, request.clone());
    if (response.status === 401 && !early && isRenewable(used)) {
      await drain(response);
      response = await sendWith(used = await renewed(used), request);
    }
    const fault = faultIn(response, server, used);
    if (!fault) return response;
    await drain(response);
    throw fault;
  };
}

/** A refusal is read to its end, so that a trace holds what it said. */
async function drain(response: Response): Promise<void> {
  await readCapped(response, MAX_REPLY_BYTES).catch(() => {});
}

function isExpiring({ expiresAt = Infinity }: Login): boolean {
  return expiresAt - EARLY_MS < Date.now();
}

function faultIn(response: Response, server: URL, login: Login): ConnectionError | undefined {
  const { error, errorDescription, scope } = extractWWWAuthenticateParams(response);
  const label = labelOf(server);
  if (response.status === 401) {
    const said = errorDescription ?? error;
    const why = said ? ` (${describeOAuthFailure(said, secretsOf(login)).slice(0, -1)})` : "";
    return refusal(401, `${label} refused the token of your login with HTTP 401${why}.`, server);
  }
  if (response.status !== 403 || error !== "insufficient_scope") return;
  const problem = `${label} answered with HTTP 403: your login lacks ${
    scope ? `the scope ${quote(oneLine(scope, 200), 210)}` : "a scope that the server does not name"
  }.`;
  if (isStrictScopeSuperset(scope, login.scope)) return refusal(403, problem, server, scope);
  const hint = scope ? "The login asked for it, so check" : "Check";
  return new ConnectionError(
    "status",
    problem,
    403,
    `${hint} what the provider allows this account and client.`,
  );
}

function failedRenewal(server: URL, error: unknown, login: Login): ConnectionError {
  const problem = `The refresh of your login to ${labelOf(server)} failed. ${
    describeOAuthFailure(error, secretsOf(login))
  }`;
  const refused = error instanceof OAuthError &&
    !["server_error", "temporarily_unavailable"].includes(error.code);
  return refused
    ? refusal(401, problem, server)
    : new ConnectionError("unreachable", problem, undefined, "The login is kept, so try again.");
}

function refusal(status: number, problem: string, server: URL, scope?: string): ConnectionError {
  return new ConnectionError("status", problem, status, `Run \`${loginCommand(server, scope)}\`.`);
}
