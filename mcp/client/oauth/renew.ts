// What is done with a login at the authorization server that issued it, whatever the MCP server names since.
import {
  assertSecureTokenEndpoint,
  fetchToken,
  refreshAuthorization,
  selectClientAuthMethod,
} from "@modelcontextprotocol/client";
import { type Login, withExpiry } from "./login-file.ts";
import { LoginProvider } from "./provider.ts";
import { oauthFetch } from "./requests.ts";

export function isRenewable({ tokens, redirectUrl }: Login): boolean {
  return tokens.refresh_token !== undefined || redirectUrl === undefined;
}

export async function renew(login: Login, timeoutMs: number): Promise<Login> {
  const { authorizationServerUrl: issuer, authorizationServerMetadata, resourceMetadata } = login.discovery;
  const asked = {
    metadata: authorizationServerMetadata,
    resource: resourceMetadata?.resource,
    fetchFn: oauthFetch(timeoutMs),
  };
  const tokens = login.redirectUrl
    ? await refreshAuthorization(issuer, {
      ...asked,
      clientInformation: login.client,
      refreshToken: login.tokens.refresh_token!,
    })
    : await fetchToken(new LoginProvider(login), issuer, { ...asked, scope: login.scope });
  return { ...login, ...withExpiry({ scope: login.tokens.scope, ...tokens }) };
}

/** Ends the tokens as RFC 7009 says, which the SDK does not do. False where the server offers no way. */
export async function revoke({ discovery, client, tokens }: Login, timeoutMs: number): Promise<boolean> {
  const metadata = discovery.authorizationServerMetadata;
  const endpoint = metadata && "revocation_endpoint" in metadata && metadata.revocation_endpoint;
  if (typeof endpoint !== "string") return false;
  const { client_id, client_secret = "" } = client;
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  const basic = method === "client_secret_basic";
  for (const token of [tokens.refresh_token, tokens.access_token]) {
    if (!token) continue;
    const { ok, status } = await oauthFetch(timeoutMs)(assertSecureTokenEndpoint(endpoint), {
      method: "POST",
      headers: basic ? { authorization: `Basic ${btoa(`${client_id}:${client_secret}`)}` } : {},
      body: new URLSearchParams({
        token,
        ...!basic && { client_id },
        ...method === "client_secret_post" && { client_secret },
      }),
    });
    // A server need not revoke access tokens, and may end them with their refresh token.
    const optional = token === tokens.access_token && tokens.refresh_token;
    if (!ok && !optional) throw new Error(`The authorization server answered with HTTP ${status}`);
  }
  return true;
}
