import type { IncomingMessage, ServerResponse } from "node:http";
import { flat } from "../../base/flat.ts";
import { formatBytes } from "../../base/text.ts";
import { within } from "../../mcp/client/link.ts";
import type { Exchange, Watcher } from "../../mcp/exchange.ts";
import { passageThrough } from "./addresses.ts";
import { Dialer } from "./dial.ts";
import { HttpLog } from "./http-log.ts";
import { LoginRelay } from "./login/login-relay.ts";
import { LoginRoutes } from "./login/routes.ts";
import { pump } from "./pump.ts";
import { answerWith } from "./refusal.ts";
import type { Refusal } from "../../base/refusal.ts";
import { EARLY_ANSWER_MS, endRelays, type Limit, Relay } from "./relay.ts";
import { type Destination, Router, split } from "./router.ts";
import type { Upstream } from "./upstreams.ts";

type Wire = Exchange["wire"];

/** Enough to show what was refused, without letting a stranger fill the trace. */
const MAX_REFUSED_CHARACTERS = 64 * 1024;
const LIMIT_FLAGS = { mcp: "--max-request-mb", model: "--max-model-request-mb" };

/** Passes HTTP requests and WebSockets to the upstreams, and reports each exchange. */
export class HttpTap {
  readonly #router: Router;
  readonly #logins: LoginRoutes;
  readonly #loginRelay: LoginRelay;
  readonly #running = new Set<Relay>();
  readonly #limits: Record<Wire, Limit>;
  /** The wire of a request that has no route. */
  readonly #fallbackWire: Wire;

  constructor(
    upstreams: Upstream[],
    isOwn: (target: string) => boolean,
    private readonly watcher: Watcher,
    maxBytes: Record<Wire, number>,
    warn: (message: string) => void,
    private readonly dialer: Dialer = new Dialer(),
  ) {
    this.#router = new Router(upstreams, isOwn);
    this.#logins = new LoginRoutes(upstreams, this.#router, dialer);
    this.#loginRelay = new LoginRelay(this.#logins, dialer, watcher, warn);
    this.#limits = { mcp: limitOf("mcp", maxBytes.mcp), model: limitOf("model", maxBytes.model) };
    this.#fallbackWire = upstreams.at(-1)!.wire;
  }

  /** With a `refusal` from the access checks, the request is only put on record. */
  async serve(request: IncomingMessage, response: ServerResponse, refusal?: Refusal): Promise<void> {
    const [router, logins] = [this.#router, this.#logins];
    if (logins.has(request.url!)) {
      const unanswered = await this.#loginRelay.serve(request, response, refusal);
      return unanswered ? await this.#refuse(request, response, unanswered) : undefined;
    }
    const destination = router.route(request.url!);
    if ("status" in destination) return await this.#refuse(request, response, refusal ?? destination);
    const limit = this.#limits[destination.upstream.wire];
    if (Number(request.headers["content-length"]) > limit.bytes) refusal ??= limit.refusal;
    if (refusal) return await this.#refuse(request, response, refusal, destination);
    const log = this.#openLog(request, destination, limit.bytes);
    const relay = new Relay(passageThrough({ router, logins, request, destination }), response, log);
    this.#running.add(relay);
    await relay.run(this.dialer, limit);
    this.#running.delete(relay);
  }

  /** Undefined for a request that has no upstream. */
  wireOf(request: IncomingMessage): Wire | undefined {
    if (this.#logins.has(request.url!)) return "mcp";
    const destination = this.#router.route(request.url!);
    return "upstream" in destination ? destination.upstream.wire : undefined;
  }

  async close(graceMs: number): Promise<void> {
    await endRelays(this.#running, graceMs);
    this.dialer.close();
  }

  async #refuse(
    request: IncomingMessage,
    response: ServerResponse,
    refusal: Refusal,
    to?: Destination,
  ): Promise<void> {
    const log = this.#openLog(request, to && { ...to, channel: undefined }, MAX_REFUSED_CHARACTERS);
    const read = pump(request, undefined, (bytes) => log.requestChunk(bytes));
    await within(EARLY_ANSWER_MS, read);
    await answerWith(refusal, response, log);
  }

  #openLog(request: IncomingMessage, destination: Destination | undefined, maxRequest: number): HttpLog {
    const target = request.url!;
    if (!destination) {
      const wire = /\/mcp\b|\/\.well-known\/oauth-/.test(target) || this.#logins.has(target)
        ? "mcp"
        : this.#fallbackWire;
      const url = target.startsWith("/") ? `http://${request.headers.host}${target}` : target;
      return new HttpLog(this.watcher, request, { wire, url, maxRequest });
    }
    const { upstream: { wire, server, url: { origin } }, scope, channel } = destination;
    // The query of the configured URL stays out, since it may be a key under any name.
    const url = flat(origin, split(destination.target)[0], split(target)[1]);
    return new HttpLog(this.watcher, request, { wire, server, scope, channel, url, maxRequest });
  }
}

function limitOf(wire: Wire, bytes: number): Limit {
  const message = `The request is past the tap's limit of ${formatBytes(bytes)} (${LIMIT_FLAGS[wire]}).`;
  return { bytes, refusal: { status: 413, message } };
}
