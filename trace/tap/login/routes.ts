import type { Refusal } from "../../../base/refusal.ts";
import type { Dialer } from "../dial.ts";
import { type Destination, type Router, split } from "../router.ts";
import type { Upstream } from "../upstreams.ts";
import {
  type Endpoint,
  ProtectedServer,
  type Provider,
  RESOURCE_METADATA,
  SERVER_METADATA,
} from "./providers.ts";
import { documentIn, sendForMetadata } from "./send.ts";
import { learnResource } from "./view.ts";

/** A step of a login, and whose it is. `url` lacks the client's query. */
export type LoginRoute =
  & { server: ProtectedServer; scope?: string; url: URL }
  & ({ step: "resource" } | { step: "metadata" | Endpoint | "callback"; provider: Provider });

const SCOPE = "(?:/scope/(?<scope>[^/]{1,200}))?";
const DOCUMENT = String.raw`/\.well-known/(?:oauth-authorization-server|openid-configuration)`;
const ENDPOINT = "/(?<endpoint>authorize|token|register)";
const OF_PROVIDER = new RegExp(
  String.raw`^(?<prefix>${DOCUMENT})?${SCOPE}(?<path>/_oauth/(?<index>\d+)/\w+)` +
    String.raw`(?:(?<suffix>${DOCUMENT})|${ENDPOINT}|(?<callback>/callback/\w+))?/?$`,
);
/** Where a client looks when nothing has told it where to. */
const AT_ROOT = new RegExp(`^${SCOPE}(?:(?<document>${DOCUMENT}|${RESOURCE_METADATA})|${ENDPOINT})/?$`);
const OF_SERVER = new RegExp(`^${SCOPE}(?<document>${DOCUMENT}|${RESOURCE_METADATA})(?<rest>/.*)$`);

/** Finds the authorization server that a request is for, among those that the upstreams have named. */
export class LoginRoutes {
  readonly #servers: ProtectedServer[];

  constructor(upstreams: Upstream[], private readonly router: Router, private readonly dialer: Dialer) {
    this.#servers = upstreams.filter(({ wire }) => wire === "mcp")
      .map((upstream, index) => new ProtectedServer(upstream, index));
  }

  has(target: string): boolean {
    const [path] = split(target);
    return this.#servers.length > 0 && [OF_PROVIDER, AT_ROOT, OF_SERVER].some((route) => route.test(path));
  }

  /** Notes a server's challenge, and leads it to the metadata on the tap. */
  challenge(value: string, { upstream, scope }: Destination, origin: string): string {
    const server = this.#servers.find((known) => known.upstream === upstream);
    if (!server) return value;
    server.awaitsDiscovery = !server.named.some(({ metadata }) => metadata);
    return value.replace(/(?<=\bresource_metadata\s*=\s*"?)[^"\s,]+/i, (named) => {
      const url = URL.parse(named);
      if (url?.origin !== upstream.url.origin) return named;
      server.metadataUrl = url;
      return origin + RESOURCE_METADATA + (scope === undefined ? "" : `/scope/${scope}`) + upstream.mount;
    });
  }

  /** With `mayAsk`, what a client still knows from an earlier tap is asked of the upstream again. */
  async route(target: string, mayAsk: boolean): Promise<LoginRoute | Refusal> {
    const [path] = split(target);
    const groups = OF_PROVIDER.exec(path)?.groups;
    if (groups) return await this.#ofProvider(groups, mayAsk);
    const atRoot = AT_ROOT.exec(path)?.groups;
    if (atRoot) return this.#atRoot(atRoot);
    const { document, rest, scope } = OF_SERVER.exec(path)!.groups!;
    // The router knows the paths of servers below OAuth's own documents.
    const found = this.router.route(RESOURCE_METADATA + rest);
    if ("status" in found) return found;
    const server = this.#servers.find(({ upstream }) => upstream === found.upstream)!;
    const url = new URL(found.upstream.url.origin + found.target.replace(RESOURCE_METADATA, document!));
    const place = { server, scope: /^\/scope\/([^/]+)/.exec(rest!)?.[1] ?? scope, url };
    if (document !== RESOURCE_METADATA) return { ...place, step: "metadata", provider: server.atOrigin };
    return { ...place, step: "resource", url: server.metadataUrl ?? url };
  }

  async #ofProvider(
    groups: Record<string, string | undefined>,
    mayAsk: boolean,
  ): Promise<LoginRoute | Refusal> {
    const { prefix, suffix, scope, path, index, endpoint, callback } = groups;
    const server = this.#servers[Number(index)];
    if (server && mayAsk && !server.providerAt(path!)) await this.#askResource(server);
    const provider = server?.providerAt(path!);
    const document = prefix ?? suffix;
    if (!server || !provider || !(document ?? endpoint ?? callback)) {
      return {
        status: 404,
        message: "No server behind the tap names this authorization server. Log in again.",
      };
    }
    const place = { server, provider, scope };
    if (document) return { ...place, step: "metadata", url: provider.metadataUrl(document, !prefix) };
    if (callback) return { ...place, step: "callback", url: new URL(callback, provider.issuer) };
    if (mayAsk && !provider.metadata) await this.#askProvider(provider);
    return endpointRoute(place, endpoint as Endpoint);
  }

  #atRoot({ scope, document, endpoint }: Record<string, string | undefined>): LoginRoute | Refusal {
    const all = this.#servers;
    const waiting = all.length === 1 ? all : all.filter(({ awaitsDiscovery }) => awaitsDiscovery);
    // A guess would hand one server's code or token to another. A document is public.
    const unnamed = document && waiting.length === 0
      ? all.find(({ upstream }) => !upstream.server)
      : undefined;
    const server = waiting.length === 1 ? waiting[0] : unnamed;
    if (!server) {
      const message = "This step of a login does not say which of the tap's MCP servers it is for. " +
        "Start a tap for each server, or start the client with `run`, which changes no URL.";
      return { status: 404, message };
    }
    if (!document) {
      return endpointRoute(
        { server, scope, provider: server.named[0] ?? server.atOrigin },
        endpoint as Endpoint,
      );
    }
    const place = { server, scope, url: new URL(document, server.upstream.url) };
    if (document === RESOURCE_METADATA) return { ...place, step: "resource" };
    return { ...place, step: "metadata", provider: server.atOrigin };
  }

  async #askResource(server: ProtectedServer): Promise<void> {
    const { url } = server.upstream;
    const usual = [url.pathname, ""].map((path) => new URL(RESOURCE_METADATA + path, url));
    const metadata = await this.#firstDocument(server.metadataUrl ? [server.metadataUrl] : usual);
    if (metadata) learnResource(server, metadata);
  }

  async #askProvider(provider: Provider): Promise<void> {
    const urls = SERVER_METADATA.map((document) => provider.metadataUrl(document, false));
    provider.metadata = await this.#firstDocument([...urls, provider.metadataUrl(SERVER_METADATA[1]!, true)]);
  }

  async #firstDocument(urls: URL[]): Promise<ReturnType<typeof documentIn>> {
    for (const url of urls) {
      const request = { method: "GET", url, rawHeaders: ["Accept", "application/json"] };
      const document = await sendForMetadata(this.dialer, request).then(documentIn, () => undefined);
      if (document) return document;
    }
  }
}

function endpointRoute(
  place: { server: ProtectedServer; provider: Provider; scope?: string },
  step: Endpoint,
): LoginRoute | Refusal {
  const url = place.provider.endpoint(step);
  if (place.server.mayReach(url)) return { ...place, step, url };
  return { status: 502, message: `The authorization server names no HTTPS URL for /${step}.` };
}
