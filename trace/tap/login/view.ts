import { asString, type JsonObject } from "../../../base/json.ts";
import type { Rewrite } from "../../../mcp/exchange.ts";
import { type Endpoint, ENDPOINTS, idOf, type ProtectedServer, type Provider } from "./providers.ts";

/**
 * A server's login as one client of the tap sees it. A value is changed only where it is right for the server's own
 * URL, so whatever a client would refuse directly it also refuses through the tap.
 */
export class LoginView {
  readonly rewritten: Rewrite[] = [];
  /** The tap's origin, and the scope. */
  readonly #base: string;

  constructor(readonly server: ProtectedServer, private readonly origin: string, readonly scope?: string) {
    this.#base = origin + (scope === undefined ? "" : `/scope/${scope}`);
  }

  resourceMetadata(metadata: JsonObject): JsonObject {
    const { server } = this;
    const resource = learnResource(server, metadata);
    if (resource === undefined) return metadata;
    const shown: JsonObject = { ...metadata };
    shown.resource = this.#change("resource", server.resource!, this.#base + resource);
    if (!Array.isArray(metadata.authorization_servers)) return shown;
    shown.authorization_servers = metadata.authorization_servers.map((issuer) => {
      const provider = server.named.find((known) => known.issuer === issuer);
      return provider ? this.#change("authorization_servers", issuer, this.#base + provider.path) : issuer;
    });
    return shown;
  }

  serverMetadata(provider: Provider, metadata: JsonObject): JsonObject {
    provider.metadata = metadata;
    if (provider.isNamed) this.server.awaitsDiscovery = false;
    const shown: JsonObject = { ...metadata, issuer: this.#issuer(provider, "issuer") };
    for (const [name, member] of Object.entries(ENDPOINTS)) {
      const url = asString(metadata[member]);
      if (url === undefined || !this.server.mayReach(provider.endpoint(name as Endpoint))) continue;
      shown[member] = this.#change(member, url, `${this.#base}${provider.path}/${name}`);
    }
    return shown;
  }

  /** Puts the server's name for itself where a query or a form has the tap's. */
  restoreResource(params: URLSearchParams): URLSearchParams {
    const { resource, upstream: { url, mount } } = this.server;
    return new URLSearchParams([...params].map(([name, value]) => {
      const isTap = name === "resource" && covers(this.#base + mount, value);
      return [name, isTap ? this.#change(name, value, resource ?? url.origin + url.pathname) : value];
    }));
  }

  /** The authorization server's answer to the client, with the issuer that the client knows. */
  answer(provider: Provider, redirect: URL): string {
    const { searchParams } = redirect;
    if (searchParams.has("iss") && searchParams.get("iss") === provider.metadata?.issuer) {
      searchParams.set("iss", String(this.#issuer(provider, "iss")));
    }
    return redirect.href;
  }

  /** Where the tap takes that answer from a browser, which has left it for the provider's own pages. */
  callbackFor(provider: Provider, redirect: string): string {
    return this.#change("redirect_uri", redirect, `${this.#base}${provider.path}/callback/${idOf(redirect)}`);
  }

  #issuer({ issuer: expected, metadata, path, isNamed }: Provider, field: string): unknown {
    const stated = metadata?.issuer;
    if (typeof stated !== "string" || bare(stated) !== bare(expected)) return stated;
    // Strict clients refuse a slash that the name of the issuer lacks.
    const slash = stated.length > expected.length ? "/" : "";
    return this.#change(field, stated, (isNamed ? this.#base + path : this.origin) + slash);
  }

  #change(field: string, from: string, to: string): string {
    this.rewritten.push({ field, from, to });
    return to;
  }
}

/** Gives the path on the tap of the resource that the metadata names, unless that is another server. */
export function learnResource(server: ProtectedServer, metadata: JsonObject): string | undefined {
  const { url, mount } = server.upstream;
  const resource = asString(metadata.resource) ?? "";
  const isParent = covers(resource, url.href);
  if (!isParent && !covers(url.href, resource)) return;
  server.resource = resource;
  server.learn(metadata);
  return isParent ? mount : mount + new URL(resource).pathname.slice(bare(url.pathname).length);
}

/** Clients accept a resource that is the server's URL, or a parent of it. */
function covers(parent: string, child: string): boolean {
  const [outer, inner] = [parent, child].map((text) => URL.parse(text))
    .map((url) => url && `${url.origin}${bare(url.pathname)}/`);
  return !!outer && !!inner?.startsWith(outer);
}

function bare(url: string): string {
  return url.replace(/\/$/, "");
}
