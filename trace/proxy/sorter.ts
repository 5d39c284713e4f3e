import { LRUCache } from "lru-cache";
import { parseCaptured } from "../../base/captured.ts";
import { asObject, asString } from "../../base/json.ts";
import type { Exchange } from "../../mcp/exchange.ts";
import { isModelList } from "../../wires/detect.ts";
import { MCP_PATH, OAUTH_PATH, wireShownBy } from "../read/har-wires.ts";

type Wire = Exchange["wire"];

const OAUTH_ENDPOINTS = ["authorization", "token", "registration", "revocation", "device_authorization"];
/** Other services have paths such as /responses too. */
const MODEL_FIELD = /"(?:model|messages|contents|input|prompt)"\s*:/;

/** Tells model, MCP and OAuth exchanges from the rest, by what each shows and by what earlier ones did. */
export class Sorter {
  /** MCP and OAuth endpoints. */
  readonly #places = new LRUCache<string, true>({ max: 1000 });
  readonly #modelOrigins = new LRUCache<string, true>({ max: 1000 });

  /** Undefined where nothing so far shows a wire. A login belongs to the MCP wire. */
  wireOf(exchange: Exchange): Wire | undefined {
    const { request } = exchange;
    const { origin, pathname } = new URL(request.url!);
    const place = placeOf(request.url!);
    const shown = wireShownBy(exchange);
    if (shown === "model" && (request.method !== "POST" || MODEL_FIELD.test(request.body ?? ""))) {
      this.#modelOrigins.set(origin, true);
      return "model";
    }
    if (shown === "mcp" || isMcpSocket(exchange, place)) this.#places.set(place, true);
    if (this.#places.has(place) || this.#isLogin(exchange, pathname)) return "mcp";
    return isModelList(request) && this.#modelOrigins.has(origin) ? "model" : undefined;
  }

  /** Notes where an exchange of the MCP wire sends the client to log in. */
  learn({ request, response }: Exchange): void {
    const named = /resource_metadata="([^"]+)"/.exec(response?.headers?.["www-authenticate"] ?? "")?.[1];
    const metadata = OAUTH_PATH.test(request.url ?? "") ? asObject(parseCaptured(response?.body)) : {};
    for (const url of [named, ...OAUTH_ENDPOINTS.map((name) => asString(metadata[`${name}_endpoint`]))]) {
      if (url && URL.canParse(url)) this.#places.set(placeOf(url), true);
    }
  }

  /** A program's other logins, to a cloud or to its vendor, are no part of a tool call. */
  #isLogin({ request: { body = "" } }: Exchange, path: string): boolean {
    if (OAUTH_PATH.test(path)) return this.#places.size > 0 || path.includes("/oauth-");
    return /(^|&)grant_type=/.test(body) && /(^|&)resource=http/.test(body);
  }
}

function isMcpSocket({ request: { headers = {} } }: Exchange, place: string): boolean {
  return !!headers.upgrade &&
    (MCP_PATH.test(place) || /\bmcp\b/.test(headers["sec-websocket-protocol"] ?? ""));
}

function placeOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, "");
}
