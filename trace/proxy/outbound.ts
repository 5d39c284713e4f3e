import { once } from "node:events";
import { Agent, type IncomingMessage, request as httpRequest } from "node:http";
import { Agent as TlsAgent, request as httpsRequest } from "node:https";
import { connect, isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect as connectTls, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { percentDecoded } from "../../base/text.ts";
import { addressOf, causeOf, Dialer, type Route, UNPROXIED } from "../tap/dial.ts";
import { loginOf, proxyFor, type UserProxies } from "./user-proxy.ts";

const PROXY_ANSWER_MS = 30_000;

/** How the program would have reached the outside by itself. */
export interface Network {
  proxies: UserProxies;
  /** The trusted certificates, in PEM. */
  roots: string[];
  /** Only the run's own servers are reached, and the mocks answer for all other models and MCP servers. */
  sealed?: boolean;
}

/** Reaches upstreams through the user's own proxy, and checks their certificates against the user's own roots. */
export class Outbound extends Dialer {
  /** A run has no token, so one that the program sends is for the lab behind it. */
  protected override readonly ownHeaders = ["host"];
  #context?: SecureContext;

  /** `admits` is asked before each connection. */
  constructor(private readonly network: Network, private readonly admits = (_: URL): boolean => true) {
    super();
    for (const [agent, scheme] of [[this.plain, "http"], [this.tls, "https"]] as const) {
      agent.createConnection = ({ host, port }, done): undefined => {
        const url = new URL(`${scheme}://${isIP(host!) === 6 ? `[${host}]` : host}:${port}`);
        const forwarding = network.proxies.http?.origin === url.origin;
        const reached = forwarding ? Promise.resolve(connect(addressOf(url))) : this.reach(url);
        reached.then(
          (socket) => done!(null, scheme === "https" ? this.secure(socket, url) : socket),
          (error) => done!(error, undefined as unknown as Duplex),
        );
      };
    }
  }

  /** A connection that carries bytes to the URL's host and port. A direct one may still be connecting. */
  async reach(url: URL): Promise<Socket> {
    if (!this.admits(url)) throw new Error("this run reaches only its mocks");
    const proxy = proxyFor(url, this.network.proxies);
    if (!proxy) return connect({ ...addressOf(url), noDelay: true, autoSelectFamily: true });
    try {
      return await (isSocks(proxy) ? throughSocks(proxy, url) : this.#throughConnect(proxy, url));
    } catch (error) {
      throw new Error(`your proxy at ${proxy.host} failed: ${causeOf(error as Error).replace(/\.$/, "")}`);
    }
  }

  secure(socket: Socket, url: URL): TLSSocket {
    const { host } = addressOf(url);
    const servername = isIP(host) ? undefined : host;
    return connectTls({ socket, host, servername, secureContext: this.#trusted() });
  }

  /** Plain HTTP is forwarded, since many proxies open a tunnel to port 443 alone. */
  protected override route(url: URL, target: string): Route {
    const proxy = proxyFor(url, this.network.proxies);
    if (!proxy || url.protocol === "https:" || isSocks(proxy)) return super.route(url, target);
    const login = loginOf(proxy);
    return {
      ...super.route(proxy, url.origin + target),
      extraHeaders: login ? ["Proxy-Authorization", login] : [],
    };
  }

  #trusted(): SecureContext {
    return this.#context ??= createSecureContext({ ca: this.network.roots });
  }

  async #throughConnect(proxy: URL, url: URL): Promise<Socket> {
    const path = `${url.hostname}:${addressOf(url).port}`;
    const login = loginOf(proxy);
    const request = (proxy.protocol === "https:" ? httpsRequest : httpRequest)({
      ...addressOf(proxy),
      method: "CONNECT",
      path,
      headers: { host: path, ...login && { "proxy-authorization": login } },
      agent: new (proxy.protocol === "https:" ? TlsAgent : Agent)(UNPROXIED),
      ca: this.network.roots,
      servername: isIP(addressOf(proxy).host) ? "" : proxy.hostname,
    });
    const timer = setTimeout(() => request.destroy(new Error("it did not answer")), PROXY_ANSWER_MS);
    const [answer, socket, head] = await once(request.end(), "connect")
      .finally(() => clearTimeout(timer)) as [IncomingMessage, Socket, Uint8Array];
    if (answer.statusCode! >= 300) {
      socket.destroy();
      throw new Error(`it answered ${answer.statusCode} ${answer.statusMessage}`);
    }
    if (head.length > 0) socket.unshift(head);
    return socket;
  }
}

function isSocks({ protocol }: URL): boolean {
  return protocol.startsWith("socks");
}

async function throughSocks(proxy: URL, url: URL): Promise<Socket> {
  const { SocksClient } = await import("socks");
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    destination: addressOf(url),
    timeout: PROXY_ANSWER_MS,
    proxy: {
      host: addressOf(proxy).host,
      port: Number(proxy.port || 1080),
      type: proxy.protocol.startsWith("socks4") ? 4 : 5,
      userId: percentDecoded(proxy.username),
      password: percentDecoded(proxy.password),
    },
  });
  return socket;
}
