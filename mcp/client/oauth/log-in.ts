import {
  auth,
  computeScopeUnion,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  OAuthError,
  selectResourceURL,
  validateAuthorizationResponseIssuer,
} from "@modelcontextprotocol/client";
import { UserError } from "../../../base/errors.ts";
import { connect } from "../connect.ts";
import type { ConnectOptions } from "../connection.ts";
import { ConnectionError, ServerError } from "../errors.ts";
import { labelOf } from "../http-faults.ts";
import { withLogins } from "./bearer.ts";
import { type Login, type LoginFile, secretsOf, withExpiry } from "./login-file.ts";
import { LoginProvider } from "./provider.ts";
import { describeOAuthFailure, oauthFetch } from "./requests.ts";

/** Takes the user to the authorization server, and brings back the query of its redirect. */
export interface UserAgent {
  readonly redirectUrl: string;
  visit(authorizationUrl: URL, state: string): Promise<URLSearchParams>;
}

export interface LoginOptions {
  file: LoginFile;
  timeoutMs: number;
  /** Without one, the grant is client credentials. */
  userAgent?: UserAgent;
  /** Without one, the lab registers. */
  client?: Login["client"];
  /** Asked for beside what the server names, and what the last login asked for. */
  scope?: string;
}

type Challenge = ReturnType<typeof extractWWWAuthenticateParams>;

const NAME_A_CLIENT = "Register a client with the provider, and give its id with --client-id.";

/** Logs in, keeps the login, and checks that the server takes it. */
export async function logIn(server: URL, options: LoginOptions): Promise<Login> {
  const { file, timeoutMs, userAgent, client } = options;
  const earlier = file.get(server);
  const challenge = await challengeOf(server, timeoutMs);
  const provider = new LoginProvider({ client, redirectUrl: userAgent?.redirectUrl });
  const { login } = provider;
  const fetchFn = oauthFetch(timeoutMs);
  const serverUrl = Object.assign(new URL(server), { username: "", password: "" });
  let step = "discovery";
  let redirect: URLSearchParams | undefined;
  try {
    const found = await discoverOAuthServerInfo(serverUrl, { ...challenge, fetchFn });
    const { authorizationServerMetadata: metadata, resourceMetadata } = login.discovery = found;
    // A server of 2025-03-26 may have no metadata, and its endpoints at fixed paths.
    if (!challenge && !metadata) throw new Error("The server asks for no login, and has no OAuth metadata");
    await selectResourceURL(serverUrl, provider, resourceMetadata);
    const sameIssuer = earlier?.discovery.authorizationServerUrl === found.authorizationServerUrl;
    if (client && client === earlier?.client && !sameIssuer) {
      throw new Error("The server has another authorization server than before. Give --client-id anew");
    }
    const named = challenge?.scope ??
      (options.scope ? undefined : resourceMetadata?.scopes_supported?.join(" "));
    login.scope = computeScopeUnion(sameIssuer ? earlier?.scope : undefined, named, options.scope);

    const asked = { serverUrl, scope: login.scope, fetchFn };
    step = !userAgent ? "token" : client ? "authorization" : "registration";
    await auth(provider, asked);
    if (userAgent) {
      step = "authorization";
      const url = provider.authorizationUrl!;
      if (!/^https?:$/.test(url.protocol)) throw new Error("Its authorization_endpoint is no web address");
      redirect = await userAgent.visit(url, provider.sentState);
      const answer = readRedirect(redirect, found);
      step = "token";
      await auth(provider, { ...asked, ...answer });
    }
  } catch (error) {
    const secrets = [...secretsOf(login), provider.verifier, redirect?.get("code") ?? ""];
    throw new UserError(
      `The login to ${labelOf(server)} failed at the ${step} step. ${describeOAuthFailure(error, secrets)}`,
      { hint: step === "registration" && !login.client ? NAME_A_CLIENT : "" },
    );
  }
  const made = { ...login as Login, preRegistered: client !== undefined, ...withExpiry(login.tokens!) };
  await file.update(server, () => made);
  await listTools(server, { timeoutMs, authorize: withLogins(file, timeoutMs) });
  return made;
}

/** An error in a redirect is believed only once its issuer is known to be the right one. */
function readRedirect(
  query: URLSearchParams,
  { authorizationServerMetadata: metadata }: Login["discovery"],
): { authorizationCode: string; iss?: string } {
  const { code, iss, error, error_description: description } = Object.fromEntries(query);
  validateAuthorizationResponseIssuer({
    iss,
    expectedIssuer: metadata?.issuer,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  });
  if (error) throw new OAuthError(error, description ?? "");
  if (!code) throw new Error("The redirect has no code");
  return { authorizationCode: code, iss };
}

/** What the server says to a caller without a token. Some ask only after the handshake, and some only in a call. */
async function challengeOf(server: URL, timeoutMs: number): Promise<Challenge | undefined> {
  let challenge: Challenge | undefined;
  async function watching(request: Request): Promise<Response> {
    const response = await fetch(request);
    if (response.status === 401) challenge ??= extractWWWAuthenticateParams(response);
    return response;
  }
  await listTools(server, { timeoutMs, fetch: watching }).catch((error) => {
    if (!challenge && !(error instanceof ConnectionError && error.status === 403)) throw error;
  });
  return challenge;
}

async function listTools(url: URL, options: ConnectOptions): Promise<void> {
  const connection = await connect({ url }, options);
  try {
    await connection.listTools();
  } catch (error) {
    // A server without tools has still let the request in.
    if (!(error instanceof ServerError)) throw error;
  } finally {
    await connection.close();
  }
}
