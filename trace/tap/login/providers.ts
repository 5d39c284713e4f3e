import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { asArray, asString, type JsonObject } from "../../../base/json.ts";
import type { Upstream } from "../upstreams.ts";

export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";
export const SERVER_METADATA = [
  "/.well-known/oauth-authorization-server",
  "/.well-known/openid-configuration",
];
/** The endpoints that get a route on the tap, by their member in the metadata. */
export const ENDPOINTS = {
  authorize: "authorization_endpoint",
  token: "token_endpoint",
  register: "registration_endpoint",
} as const;
export type Endpoint = keyof typeof ENDPOINTS;

/** An authorization server that an MCP server has named, or that server's own origin. */
export class Provider {
  metadata?: JsonObject;
  /** The redirect URLs of the clients that were registered with the tap's callback beside them. */
  readonly registered: LRUCache<string, string[]> = new LRUCache({ max: 1000 });
  /** Those of logins under way, by the id in the callback's path. */
  readonly redirects: LRUCache<string, string> = new LRUCache({ max: 1000 });
  /** The callback by which each code came, which its token request has to name. */
  readonly codes: LRUCache<string, string> = new LRUCache({ max: 1000 });

  /** `path` is where it is on the tap. */
  constructor(readonly issuer: string, readonly path: string, readonly isNamed: boolean) {}

  /** Whether its answers to an authorization request have `iss`. */
  get sendsIssuer(): boolean {
    return this.metadata?.authorization_response_iss_parameter_supported === true;
  }

  /** Without metadata, clients take the paths of 2025-03-26. */
  endpoint(name: Endpoint): URL | null {
    return URL.parse(asString(this.metadata?.[ENDPOINTS[name]]) ?? `/${name}`, this.issuer);
  }

  /** `isSuffix` puts the document's name after the issuer's path, as OpenID Connect does. */
  metadataUrl(document: string, isSuffix: boolean): URL {
    const { origin, pathname } = new URL(this.issuer);
    const path = pathname.replace(/\/$/, "");
    return new URL(origin + (isSuffix ? path + document : document + path));
  }
}

/** What one MCP server has said about its login. */
export class ProtectedServer {
  /** Where its challenge says that its metadata is. */
  metadataUrl?: URL;
  /** Its own name for itself, where that fits its URL. */
  resource?: string;
  /** It has asked for a login, and no client has found an authorization server that it names. */
  awaitsDiscovery = false;
  /** The first is the one that clients take. */
  named: Provider[] = [];
  /** The authorization server of 2025-03-26. */
  readonly atOrigin: Provider;

  constructor(readonly upstream: Upstream, private readonly index: number) {
    this.atOrigin = this.#provider(upstream.url.origin, false);
  }

  learn({ authorization_servers: issuers }: JsonObject): void {
    this.named = asArray(issuers).slice(0, 16).flatMap((issuer) => {
      if (typeof issuer !== "string" || !this.mayReach(URL.parse(issuer))) return [];
      return this.named.find((known) => known.issuer === issuer) ?? this.#provider(issuer, true);
    });
  }

  providerAt(path: string): Provider | undefined {
    return [...this.named, this.atOrigin].find((provider) => provider.path === path);
  }

  /** A server behind TLS cannot send the tap to one without. */
  mayReach(url: URL | null): url is URL {
    return !!url && ["https:", this.upstream.url.protocol].includes(url.protocol);
  }

  /** Clients bind credentials to the issuer, so the path outlasts a restart and differs for another server. */
  #provider(issuer: string, isNamed: boolean): Provider {
    const { origin, pathname } = this.upstream.url;
    return new Provider(
      issuer,
      `/_oauth/${this.index}/${idOf(`${origin}${pathname} ${isNamed} ${issuer}`)}`,
      isNamed,
    );
  }
}

export function idOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
