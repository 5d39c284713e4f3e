import { bearerToken } from "../../base/credentials.ts";
import { sameSecret } from "../../mcp/signer.ts";
import {
  audienceOf,
  basicLogin,
  grantedScope,
  type LoginReply,
  type LoginRequest,
  required,
} from "./login.ts";
import { OAuthError } from "./oauth-error.ts";

/** Approves at once. An error goes back by redirect too, once the client and its redirect are known to be good. */
export async function authorize(login: LoginRequest): Promise<LoginReply> {
  const { params, site, clients } = login;
  if (!mayApprove(login)) {
    const message = "Approval needs the lab's token, as the password or in X-Lab-Token.";
    // Basic makes a browser ask for it.
    const headers = { "www-authenticate": `Basic realm="The lab's token is the password"` };
    return { status: 401, headers, body: new OAuthError("access_denied", message).fields };
  }
  const client = required(params, "client_id");
  const redirect = await clients.redirectFor(client, params.get("redirect_uri"));
  const answer = await codeFor(login, client, redirect).then((code) => ({ code }), (error) => {
    if (error instanceof OAuthError) return error.fields;
    throw error;
  });
  const location = new URL(redirect);
  const state = params.get("state");
  for (
    const [name, value] of Object.entries({ ...answer, ...state !== null && { state }, iss: site.issuer })
  ) {
    location.searchParams.set(name, value);
  }
  return { status: 302, headers: { location: location.href } };
}

/** Otherwise a login would open to anyone what `--token` closes. */
function mayApprove({ labToken, headers }: LoginRequest): boolean {
  return !labToken || [headers["x-lab-token"], bearerToken(headers.authorization), basicLogin(headers)?.[1]]
    .some((given) => sameSecret(labToken, given ?? ""));
}

async function codeFor(login: LoginRequest, client: string, redirect: string): Promise<string> {
  const { params, site, tokens } = login;
  if (required(params, "response_type") !== "code") {
    throw new OAuthError("unsupported_response_type", "response_type must be code.");
  }
  const challenge = params.get("code_challenge") ?? "";
  if (params.get("code_challenge_method") !== "S256" || !/^[\w-]{43}$/.test(challenge)) {
    throw new OAuthError("invalid_request", "PKCE is required: send a code_challenge of the method S256.");
  }
  return await tokens.sign("code", site.issuer, {
    client_id: client,
    scope: grantedScope(login),
    aud: audienceOf(login),
    redirect_uri: redirect,
    code_challenge: challenge,
  });
}
