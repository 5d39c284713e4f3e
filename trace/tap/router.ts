import { LRUCache } from "lru-cache";
import type { Refusal } from "../../base/refusal.ts";
import { quote } from "../../base/text.ts";
import { isModelList } from "../../wires/detect.ts";
import { rootOf } from "../../wires/sdk-urls.ts";
import { WIRES } from "../../wires/wires.ts";
import type { Channel } from "./channel.ts";
import { clientPath, type Upstream } from "./upstreams.ts";

/** Where a request goes. A target is a path with its query, as the request line has it. */
export interface Destination {
  upstream: Upstream;
  target: string;
  scope?: string;
  /** The Host header to send, where it is not the upstream's own. */
  host?: string;
  /** On the old SSE transport, where the reply to this request will appear. */
  channel?: Channel;
}

const NOT_THE_MODELS = /^\/(mcp(\/|$)|servers\/|_moved\/|_oauth\/|\.well-known\/oauth-)/;
const WELL_KNOWN = /^(\/\.well-known\/oauth-[\w-]+)(\/.*)?$/;
const SCOPED = /^\/scope\/([^/]{1,200})(\/.*)$/;
/** In any spelling that some server resolves. */
const DOT_SEGMENT = /(\/|\\|%(25)*(2f|5c))(\.|%(25)*2e){1,2}($|[/\\;#]|%(25)*(2f|5c|3b|00))/i;

/** Maps the tap's paths to the upstreams', and back. */
export class Router {
  /** Targets outside the fixed routes that an upstream itself has sent a client to. */
  readonly #learned = new LRUCache<string, Destination>({
    max: 10_000,
    maxSize: 2 ** 23,
    sizeCalculation: (destination, target) => destination.target.length + target.length,
  });
  readonly #servers: Upstream[];
  readonly #model?: Upstream;
  readonly #modelRoot: string;

  /** `isOwn` tells the targets that the tap answers itself. */
  constructor(private readonly upstreams: Upstream[], private readonly isOwn: (target: string) => boolean) {
    this.#servers = upstreams.filter(({ wire }) => wire === "mcp");
    this.#model = upstreams.find(({ wire }) => wire === "model");
    this.#modelRoot = rootOf(this.#model?.mount ?? "");
  }

  route(target: string): Destination | Refusal {
    if (target.startsWith("/")) return this.#learned.get(target) ?? this.#fixedRoute(target);
    return { status: 400, message: "The tap is no forward proxy: a request names a path, not a URL." };
  }

  /** The tap's target for a URL on the upstream's origin. It leads exactly there, so that no loop is added. */
  targetFor(url: URL, { upstream, scope }: Destination): string {
    const target = url.pathname + url.search;
    const prefix = scope === undefined ? "" : `/scope/${scope}`;
    const below = upstream.mount + target.slice(baseOf(upstream).length);
    const candidates = [upstream.mount + url.search, below, target].map((path) => prefix + path);
    const known = candidates.find((candidate) => {
      const found = this.route(candidate);
      return "upstream" in found && found.upstream === upstream && found.target === target &&
        !this.isOwn(candidate);
    });
    if (known !== undefined) return known;
    const moved = `${prefix}/_moved/${this.upstreams.indexOf(upstream)}${target}`;
    this.#learned.set(moved, { upstream, target, scope });
    return moved;
  }

  /** Opens the route that an old SSE server announces, unless that would take another upstream's traffic. */
  learnEndpoint(target: string, destination: Destination): void {
    const fixed = this.#fixedRoute(target);
    if ("upstream" in fixed && fixed.upstream !== destination.upstream) {
      const { wire, mount } = fixed.upstream;
      const modelApi = isModelPath(split(target)[0]) ||
        (mount !== "" && target.startsWith(mount));
      if (wire === "mcp" || (modelApi && !/session/i.test(target))) return;
    }
    this.#learned.set(target, destination);
  }

  #fixedRoute(target: string): Destination | Refusal {
    const [whole, query] = split(target);
    // The model may itself be a scope of a lab, where other APIs have other versions than the one that was given.
    const modelsOwn = this.#modelRoot && isBelow(whole, this.#modelRoot) &&
      (isBelow(whole, this.#model!.mount) || !NOT_THE_MODELS.test(whole.slice(this.#modelRoot.length)));
    const [, scope, path = whole] = (modelsOwn ? null : SCOPED.exec(whole)) ?? [];
    const [, document, resource = ""] = WELL_KNOWN.exec(path) ?? [];
    const wanted = document ? resource.replace(SCOPED, "$2") : path;
    const server = this.#servers.find(({ mount }) => isBelow(wanted, mount));
    if ((server || document) && DOT_SEGMENT.test(path)) {
      return { status: 400, message: `The path ${quote(path)} has a "." or ".." segment.` };
    }
    if (server) {
      const rest = wanted === clientPath(server) ? "" : wanted.slice(server.mount.length);
      const own = rest ? baseOf(server) + rest : server.url.pathname;
      return {
        upstream: server,
        scope,
        target: document ? document + own + query : own + queryFor(server, query),
      };
    }
    const upstream = document ? this.#mainServer() : NOT_THE_MODELS.test(path) ? undefined : this.#model;
    if (upstream) return { upstream, scope, target: path + query };
    const served = this.upstreams.map(({ wire, mount }) => wire === "mcp" ? mount : "the model's own paths");
    return {
      status: 404,
      message: `The tap has no upstream for ${quote(path)}. It serves: ${served.join(", ")}.`,
    };
  }

  #mainServer(): Upstream | undefined {
    return this.#servers.length === 1 ? this.#servers[0] : this.#servers.find(({ server }) => !server);
  }
}

/** A path that a wire knows, or one below a prefix where providers keep their other routes. */
function isModelPath(path: string): boolean {
  return /\/(v\d\w*|api)(\/|$)/.test(path) || WIRES.some((wire) => wire.path.test(path)) ||
    isModelList({ method: "GET", url: `http://localhost${path}`, headers: {} });
}

/** The client's query, and those parameters of the upstream's URL that it does not set. */
function queryFor({ url }: Upstream, query: string): string {
  if (!url.search) return query;
  const nameOf = (parameter: string): string => parameter.split("=", 1)[0]!;
  const own = query.length > 1 ? query.slice(1).split("&") : [];
  const given = new Set(own.map(nameOf));
  const missing = url.search.slice(1).split("&").filter((parameter) => !given.has(nameOf(parameter)));
  return `?${[...missing, ...own].join("&")}`;
}

function baseOf({ url }: Upstream): string {
  return url.pathname.replace(/\/$/, "");
}

function isBelow(path: string, mount: string): boolean {
  return path === mount || path.startsWith(`${mount}/`);
}

export function split(target: string): [path: string, query: string] {
  const at = target.indexOf("?");
  return at === -1 ? [target, ""] : [target.slice(0, at), target.slice(at)];
}
