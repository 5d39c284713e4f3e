import { createHmac } from "node:crypto";
import { bearerToken } from "../base/credentials.ts";
import type { Refusal } from "../base/refusal.ts";
import { quote } from "../base/text.ts";
import { sameSecret } from "../mcp/signer.ts";
import { isSecure } from "../web/route.ts";
import type { FrontSettings } from "./settings.ts";

/**
 * - `open`: anyone. `host`: anyone who names an allowed host.
 * - `service`: the MCP and model routes, which the pages of allowed origins may call.
 * - `relay`: the same behind `tap`, where an MCP request's Authorization belongs to the upstream.
 * - `oauth`: the login and the MCP routes under `--oauth`, where the authorization server asks for the token.
 * - `page`: pages that do no more than the MCP route would, and show nobody else's traffic.
 * - `private`: whatever shows or changes the trace. Away from loopback that is closed until there is a token.
 */
export type Access = "open" | "host" | "service" | "relay" | "oauth" | "page" | "private";

type AccessSettings = Pick<FrontSettings, "host" | "token" | "allowHost" | "corsOrigin">;
type HeaderOf = (name: string) => string | null | undefined;

/** Docker Desktop's name for the host. It is not in public DNS, so no outside page can have it as its origin. */
const DOCKER_HOST = "host.docker.internal";

/** The Host, Origin and token checks, and CORS. */
export class AccessChecks {
  /** Whether the lab listens on loopback alone. */
  readonly local: boolean;
  #lastGoodHost?: string;

  constructor(private readonly settings: AccessSettings) {
    this.local = isLoopback(settings.host);
  }

  /** `key` is what a request to a model holds in its API's own place for a key. */
  check(access: Access, header: HeaderOf, key?: string): Refusal | undefined {
    if (access === "open") return;
    if (access === "host") return this.#checkHost(header);
    if (access === "oauth") return this.#checkHost(header) ?? this.#checkOrigin(header, true);
    if (access === "service" || access === "relay") {
      return this.#checkHost(header) ?? this.#checkOrigin(header, true) ??
        this.#checkToken(header, access === "service", key);
    }
    if (access === "private" && !this.local && !this.settings.token) {
      return {
        status: 403,
        message: "Away from loopback this route needs a token. Start the lab with --token.",
      };
    }
    return this.#checkHost(header) ?? this.#checkOrigin(header, false) ?? checkSite(header) ??
      (this.#hasCookie(header) ? undefined : this.#checkToken(header, true));
  }

  /** The Set-Cookie value that lets a browser in, if `given` is the token. */
  cookieFor(given: string, request: Request): string | undefined {
    const { token } = this.settings;
    if (!token || !sameSecret(token, given)) return;
    const pass = passOf(token, request.headers.get("host"));
    return `${pass}; Path=/; HttpOnly; SameSite=Strict${isSecure(request) ? "; Secure" : ""}`;
  }

  /** A page that has rebound its own name to this address still sends that name. */
  #checkHost(header: HeaderOf): Refusal | undefined {
    const host = header("host");
    const { allowHost } = this.settings;
    if (!host || host === this.#lastGoodHost || (!this.local && allowHost.length === 0)) return;
    const name = host.toLowerCase().replace(/:\d*$/, "");
    const allowed = allowHost.some((entry) => ["*", name, host.toLowerCase()].includes(entry.toLowerCase()));
    if (allowed || isLoopback(name) || name === DOCKER_HOST) return void (this.#lastGoodHost = host);
    return {
      status: 403,
      message: `The Host ${quote(host)} is not allowed. If it is yours, add it with --allow-host.`,
    };
  }

  /** Lets the pages of the configured origins read the response, and answers their preflight. */
  withCors(request: Request, serve: () => Promise<Response>): Response | Promise<Response> {
    const headers = this.#corsHeaders(request);
    if (!headers) return serve();
    if (request.method === "OPTIONS") return new Response(null, { status: 204, headers });
    return serve().then((response) => {
      for (const [name, value] of Object.entries(headers)) response.headers.set(name, value);
      return response;
    });
  }

  #corsHeaders(request: Request): Record<string, string> | undefined {
    if (this.settings.corsOrigin.length === 0) return;
    const origin = request.headers.get("origin");
    if (origin === null || !this.#configured(origin)) return;
    const headers = {
      "access-control-allow-origin": origin,
      "access-control-expose-headers": "Mcp-Session-Id, MCP-Protocol-Version, WWW-Authenticate, Retry-After",
      "vary": "Origin",
    };
    return request.method !== "OPTIONS" ? headers : {
      ...headers,
      "access-control-allow-methods": "GET, POST, DELETE, OPTIONS",
      // Echoed, because Mcp-Param-* names are open-ended.
      "access-control-allow-headers": request.headers.get("access-control-request-headers") ??
        "Content-Type, Accept, Authorization, Mcp-Session-Id, MCP-Protocol-Version, Last-Event-ID",
      "access-control-max-age": "86400",
    };
  }

  #configured(origin: string): boolean {
    return this.settings.corsOrigin.some((allowed) => allowed === "*" || allowed === origin.toLowerCase());
  }

  #checkOrigin(header: HeaderOf, othersMayCall: boolean): Refusal | undefined {
    const origin = header("origin");
    if (origin === null || origin === undefined) return;
    const url = URL.parse(origin);
    if (url && url.host === header("host")?.toLowerCase()) return;
    if (othersMayCall && (this.#configured(origin) || (this.local && url && isLoopback(url.hostname)))) {
      return;
    }
    const hint = othersMayCall
      ? "If it is yours, add it with --cors-origin."
      : "Only the lab's own pages may use this route.";
    return { status: 403, message: `The Origin ${quote(origin)} is not allowed. ${hint}` };
  }

  #hasCookie(header: HeaderOf): boolean {
    const { token } = this.settings;
    const cookies = header("cookie");
    if (!token || !cookies) return false;
    const pass = passOf(token, header("host"));
    return cookies.split(";").some((cookie) => sameSecret(pass, cookie.trim()));
  }

  #checkToken(header: HeaderOf, bearer: boolean, key?: string): Refusal | undefined {
    const { token } = this.settings;
    if (!token) return;
    if (key && sameSecret(token, key)) return;
    const given = header("x-lab-token") ?? (bearer ? bearerToken(header("authorization")) ?? key : undefined);
    if (given && sameSecret(token, given)) return;
    const how = bearer ? "Authorization: Bearer TOKEN" : "X-Lab-Token: TOKEN";
    const or = key === undefined ? "" : ", or give it to the client as its API key";
    return {
      status: 401,
      message: `The lab's token is ${given ? "wrong" : "missing"}. Send the header "${how}"${or}.`,
      headers: bearer ? { "www-authenticate": given ? 'Bearer error="invalid_token"' : "Bearer" } : undefined,
    };
  }
}

/** A browser sends a cookie to every port of a host, so the name holds the port and the value is not the token. */
function passOf(token: string, host: string | null | undefined): string {
  const port = /:(\d+)$/.exec(host ?? "")?.[1] ?? "";
  return `lab_pass${port}=${createHmac("sha256", token).update("browser").digest("base64url")}`;
}

/** Without an Origin, another site may still lead a person to a page, but may not load one by itself. */
function checkSite(header: HeaderOf): Refusal | undefined {
  if (!isFromElsewhere(header) || header("sec-fetch-dest") === "document") return;
  return FROM_ELSEWHERE;
}

/** Nor may it send a form. */
export function checkForm({ method, headers }: Request): Refusal | undefined {
  const changes = method !== "GET" && method !== "HEAD";
  return changes && isFromElsewhere((name) => headers.get(name)) ? FROM_ELSEWHERE : undefined;
}

const FROM_ELSEWHERE: Refusal = {
  status: 403,
  message: "The request came from another site. Only the lab's own pages may use this route.",
};

function isFromElsewhere(header: HeaderOf): boolean {
  return ["cross-site", "same-site"].includes(header("sec-fetch-site") ?? "");
}

export function isLoopback(host: string): boolean {
  return /^(localhost\.?|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}
