import type { IncomingRequest } from "../../mcp/http/incoming-request.ts";

/** The OAuth scope that every request needs. */
export const BASE_SCOPE = "mcp";
export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";
/** What the faults name in place of the lab. Nothing can be served there. */
export const OTHER_RESOURCE = "https://other.invalid/mcp";

/** One scope of the lab, at the address by which the client reached it. Each is an issuer of its own. */
export class Site {
  readonly origin: string;
  readonly #base: string;

  constructor({ request, headers }: IncomingRequest, scope: string) {
    const stated = (standard: string): string | undefined =>
      headers[`x-forwarded-${standard}`]?.split(",")[0]?.trim() ??
        new RegExp(`^(?:[^,]*;\\s*)?${standard}="?([^";,]+)`, "i").exec(headers.forwarded ?? "")?.[1];
    const direct = URL.parse(request.url) ?? new URL("http://localhost");
    const protocol = stated("proto")?.toLowerCase() === "https" ? "https:" : direct.protocol;
    this.origin = (URL.parse(`${protocol}//${stated("host") ?? direct.host}`) ?? direct).origin;
    // As the client spells it, since it compares the metadata with its own URL.
    this.#base = scope && (/\/scope\/[^/]+/.exec(direct.pathname)?.[0] ?? "");
  }

  get issuer(): string {
    return this.origin + this.#base;
  }

  metadataUrl(path: string): string {
    return this.origin + RESOURCE_METADATA + this.#base + path;
  }

  /** Whether a `resource` parameter names one of its MCP endpoints, or all of them. */
  serves(resource: string): boolean {
    const named = URL.parse(resource);
    if (!named || named.hash) return false;
    const place = named.origin + named.pathname.replace(/\/$/, "");
    return ["", "/mcp", "/sse"].some((path) => place === this.issuer + path);
  }

  /** Instances, and the names of one instance, differ in origin, so only the path tells the scopes apart. */
  isAudience(audience: string): boolean {
    const path = URL.parse(audience)?.pathname;
    return audience !== OTHER_RESOURCE && path !== undefined && this.serves(this.origin + path);
  }
}
