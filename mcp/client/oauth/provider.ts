import type {
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthDiscoveryState,
} from "@modelcontextprotocol/client";
import { NAME, VERSION } from "../../../base/version.ts";
import type { Login } from "./login-file.ts";

/** What the SDK's OAuth client learns during one login. It keeps nothing on disk. */
export class LoginProvider implements OAuthClientProvider {
  /** The SDK would print its warnings, which quote the server. */
  readonly sdkLogger = { warn(): void {} };
  readonly sentState = crypto.randomUUID();
  authorizationUrl?: URL;
  verifier = "";

  constructor(readonly login: Partial<Login>) {}

  get redirectUrl(): string | undefined {
    return this.login.redirectUrl;
  }

  get clientMetadata(): OAuthClientMetadata {
    const { redirectUrl } = this;
    return {
      client_name: NAME,
      software_version: VERSION,
      redirect_uris: redirectUrl ? [redirectUrl] : [],
      grant_types: redirectUrl ? ["authorization_code", "refresh_token"] : ["client_credentials"],
      response_types: ["code"],
      token_endpoint_auth_method: this.#authMethod(),
    };
  }

  state = (): string => this.sentState;
  clientInformation = (): Login["client"] | undefined => this.login.client;
  saveClientInformation = (client: Login["client"]): void => void (this.login.client = client);
  discoveryState = (): OAuthDiscoveryState | undefined => this.login.discovery;
  saveDiscoveryState = (discovery: OAuthDiscoveryState): void => void (this.login.discovery = discovery);
  tokens = (): undefined => undefined;
  saveTokens = (tokens: Login["tokens"]): void => void (this.login.tokens = tokens);
  codeVerifier = (): string => this.verifier;
  saveCodeVerifier = (verifier: string): void => void (this.verifier = verifier);
  redirectToAuthorization = (url: URL): void => void (this.authorizationUrl = url);

  prepareTokenRequest(scope?: string): URLSearchParams | undefined {
    if (this.redirectUrl) return undefined;
    return new URLSearchParams({ grant_type: "client_credentials", ...scope && { scope } });
  }

  /** A public client where the server takes one. */
  #authMethod(): string | undefined {
    const offered = this.login.discovery?.authorizationServerMetadata?.token_endpoint_auth_methods_supported;
    return ["none", "client_secret_basic", "client_secret_post"].find((way) =>
      offered?.includes(way) ?? true
    );
  }
}
