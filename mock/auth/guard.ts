import { asObject, spelled } from "../../base/json.ts";
import type { State } from "../../store/store.ts";
import { dueFaults, type Planted } from "../server/faults/due.ts";
import type { OAuthFaultName } from "../server/faults/kinds.ts";
import { scopeNeededBy } from "./login.ts";
import { OAuthError } from "./oauth-error.ts";
import { BASE_SCOPE, OTHER_RESOURCE, type Site } from "./site.ts";
import type { SignedGrant, Tokens } from "./tokens.ts";

/** A refusal that names the scopes with which the request would pass. */
class ScopedError extends OAuthError {
  constructor(readonly scopes: string[], ...error: ConstructorParameters<typeof OAuthError>) {
    super(...error);
  }
}

/** The grant of an access token that is good at this site. */
export async function checkToken(token: string, site: Site, tokens: Tokens): Promise<SignedGrant> {
  const grant = await tokens.verify("access", token);
  if (!site.isAudience(grant.aud)) {
    const message = `The access token's audience is ${grant.aud}, not ${site.issuer}/mcp.`;
    throw new OAuthError(
      "invalid_token",
      message,
      401,
      grant.aud === OTHER_RESOURCE ? "wrongAudience" : undefined,
    );
  }
  if (await tokens.hasEnded(grant)) throw expired(grant, "expiredToken");
  return grant;
}

/** Counts the messages of a body for the faults that aim at requests, and refuses it if one is due. */
export async function checkFaults(
  body: unknown,
  grant: SignedGrant,
  planted: Planted[],
  { scope, tokens, state }: { scope: string; tokens: Tokens; state: State },
): Promise<void> {
  const due: Planted["fault"][] = [];
  for (const message of [body].flat().map(asObject)) {
    const call = { request: { method: spelled(message.method) }, params: asObject(message.params), scope };
    due.push(...(await dueFaults(planted, call, state)).map(({ fault }) => fault));
  }
  for (const { fault } of due) {
    if (fault !== "expiredToken" && fault !== "refusedRefresh") continue;
    await tokens.end("access", grant);
    throw expired(grant, fault);
  }
  const held = grant.scope.split(" ");
  const unmet = due.filter((one) =>
    (one.fault === "stepUp" || one.fault === "insufficientScope") &&
    scopeNeededBy(one).some((name) => !held.includes(name))
  );
  if (unmet.length === 0) return;
  const lacking = [...new Set(unmet.flatMap(scopeNeededBy))].filter((name) => !held.includes(name));
  // With what the token has, since a client may ask for no more than the challenge names.
  const message = `The request needs the scope ${lacking.join(" ")}.`;
  throw new ScopedError(
    [...held, ...lacking],
    "insufficient_scope",
    message,
    403,
    unmet[0]!.fault as OAuthFaultName,
  );
}

/** RFC 6750 gives no error code to a request that had no token. */
export function challengeOf(error: OAuthError, metadataUrl: string, hadToken: boolean): string {
  const scope = error instanceof ScopedError ? error.scopes.join(" ") : BASE_SCOPE;
  const fields = { ...hadToken && error.fields, resource_metadata: metadataUrl, scope };
  return `Bearer ${Object.entries(fields).map(([name, value]) => `${name}="${value}"`).join(", ")}`;
}

/** A client that logs in again in place of a refresh would otherwise lose what it had stepped up to. */
function expired({ scope }: SignedGrant, fault: OAuthFaultName): OAuthError {
  return new ScopedError(scope.split(" "), "invalid_token", "The access token has expired.", 401, fault);
}
