import { createHash } from "node:crypto";
import { unescape } from "node:querystring";
import { KNOWN_CLIENT } from "./clients.ts";
import {
  audienceOf,
  basicLogin,
  grantedScope,
  isPlanted,
  type LoginReply,
  type LoginRequest,
  required,
} from "./login.ts";
import { OAuthError } from "./oauth-error.ts";
import { OTHER_RESOURCE } from "./site.ts";
import { type Grant, type SignedGrant, TOKEN_KINDS } from "./tokens.ts";

type Granter = (login: LoginRequest, client: string, proved: boolean) => Grant | Promise<Grant>;

export const GRANT_TYPES = new Map<string, Granter>([
  ["authorization_code", redeemCode],
  ["refresh_token", refresh],
  ["client_credentials", grantToClient],
]);

export async function issueTokens(login: LoginRequest): Promise<LoginReply> {
  const { params, headers, clients, tokens, site } = login;
  const type = required(params, "grant_type");
  const granter = GRANT_TYPES.get(type);
  if (!granter) {
    throw new OAuthError("unsupported_grant_type", `Use one of ${[...GRANT_TYPES.keys()].join(", ")}.`);
  }
  const [client = required(params, "client_id"), secret = params.get("client_secret") ?? undefined] =
    basicLogin(headers)?.map((part) => unescape(part)) ?? [];
  const proved = clients.authenticate(client, secret);
  audienceOf(login);
  const { scope, aud } = await granter(login, client, proved);
  const grant = { client_id: client, scope, aud };
  const fault = isPlanted(login, "wrongAudience") ? "wrongAudience" : undefined;
  return {
    fault,
    body: {
      access_token: await tokens.sign(
        "access",
        site.issuer,
        fault ? { ...grant, aud: OTHER_RESOURCE } : grant,
      ),
      token_type: "Bearer",
      expires_in: TOKEN_KINDS.access.seconds,
      scope,
      refresh_token: granter === grantToClient ? undefined : await tokens.sign("refresh", site.issuer, grant),
    },
  };
}

async function redeemCode(login: LoginRequest, client: string): Promise<Grant> {
  const { params, tokens } = login;
  const grant = await presented(login, "code", required(params, "code"), client);
  const challenge = createHash("sha256").update(required(params, "code_verifier")).digest("base64url");
  if (challenge !== grant.code_challenge) {
    throw invalidGrant("The code_verifier does not fit the code_challenge.");
  }
  if ((params.get("redirect_uri") ?? grant.redirect_uri) !== grant.redirect_uri) {
    throw invalidGrant("The redirect_uri differs from that of the authorization request.");
  }
  if (!await tokens.end("code", grant)) throw invalidGrant("The authorization code has been used already.");
  return grant;
}

async function refresh(login: LoginRequest, client: string): Promise<Grant> {
  const grant = await presented(login, "refresh", required(login.params, "refresh_token"), client);
  if (isPlanted(login, "refusedRefresh")) {
    throw new OAuthError("invalid_grant", "The refresh token has been revoked.", 400, "refusedRefresh");
  }
  const held = grant.scope.split(" ");
  if (!login.params.get("scope")) return grant;
  const scope = grantedScope(login);
  if (scope.split(" ").every((one) => held.includes(one))) return { ...grant, scope };
  throw new OAuthError("invalid_scope", "A refresh cannot add a scope. Authorize again.");
}

function grantToClient(login: LoginRequest, client: string, proved: boolean): Grant {
  if (!proved) throw new OAuthError("invalid_client", "client_credentials needs the client's secret.", 401);
  // Anyone may register, and this grant has no approval at which to ask for the lab's token.
  if (login.labToken && client !== KNOWN_CLIENT) {
    const message = `Under --token this grant is for ${KNOWN_CLIENT} alone, whose secret is the lab's token.`;
    throw new OAuthError("unauthorized_client", message);
  }
  return { client_id: client, scope: grantedScope(login), aud: audienceOf(login) };
}

async function presented(
  { tokens, site }: LoginRequest,
  kind: "code" | "refresh",
  token: string,
  client: string,
): Promise<SignedGrant> {
  const grant = await tokens.verify(kind, token);
  const { name } = TOKEN_KINDS[kind];
  if (grant.client_id !== client) throw invalidGrant(`The ${name} was issued to another client.`);
  if (!site.isAudience(grant.aud)) throw invalidGrant(`The ${name} was issued for ${grant.aud}.`);
  return grant;
}

function invalidGrant(message: string): OAuthError {
  return new OAuthError("invalid_grant", message);
}
