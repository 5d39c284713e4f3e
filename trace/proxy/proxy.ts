import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { LRUCache } from "lru-cache";
import type { Watcher } from "../../mcp/exchange.ts";
import { sameSecret } from "../../mcp/signer.ts";
import type { Channel } from "../tap/channel.ts";
import { listenRaw } from "../tap/node-server.ts";
import { endRelays, type Limit, Relay } from "../tap/relay.ts";
import type { Destination } from "../tap/router.ts";
import { createAuthority } from "./authority.ts";
import { toMockModel } from "./mock-model.ts";
import { toMockServer } from "./mock-server.ts";
import { type Network, Outbound } from "./outbound.ts";
import { type ServerAddress, toRecordedServer } from "./recorded-routes.ts";
import { SortedLog } from "./sorted-log.ts";
import { Sorter } from "./sorter.ts";
import { Tunnels } from "./tunnels.ts";
import { isLocal, loginOf } from "./user-proxy.ts";

const HOST = "127.0.0.1";
const GRACE_MS = 1000;
const MAX_NOTES = 10;
const MAX_KEPT_REQUEST = 64 * 2 ** 20;
/** The proxy refuses nothing that the program could send without it. */
const NO_LIMIT: Limit = { bytes: Infinity, refusal: { status: 413, message: "" } };
const CHALLENGE = 'Basic realm="toolcall-lab run"';

export interface ProxyOptions {
  watcher: Watcher;
  network: Network;
  /** The origins of this run's own lab and tap, which record for themselves. */
  own: string[];
  /** The origin of the mock model, where that answers in place of models on other machines. */
  mockModel?: string;
  /** The recording that the mocks at this origin replay. What it holds is answered there, also for this machine's URLs. */
  replay?: { origin: string; servers: readonly ServerAddress[]; hasReplies: boolean };
}

export interface RunningProxy {
  /** With the login that it demands. */
  url: string;
  /** The certificate of its authority, in PEM. */
  certificate: string;
  /** What it could not read or reach. */
  notes: Set<string>;
  close(): Promise<void>;
}

/** A forward proxy on loopback that reports model, MCP and OAuth exchanges, and passes all others. */
export async function startProxy(
  { watcher, network, own, mockModel, replay }: ProxyOptions,
): Promise<RunningProxy> {
  const authority = await createAuthority();
  const ownHosts = own.map((origin) => new URL(origin).host);
  const exceptions = [...network.proxies.exceptions, ...ownHosts];
  const proxies = { ...!network.sealed && network.proxies, exceptions };
  const outbound = new Outbound({ ...network, proxies }, admits);
  const sorter = new Sorter();
  const running = new Set<Relay>();
  const tunnelled = new WeakMap<Socket, URL>();
  /** On the old SSE transport, where the replies to each endpoint appear. */
  const channels = new LRUCache<string, Channel>({ max: 1000 });
  const notes = new Set<string>();
  const note = (text: string): void => void (notes.size < MAX_NOTES && notes.add(text));
  const login = new URL(`http://run:${crypto.randomUUID().replaceAll("-", "")}@${HOST}`);
  const isLoggedIn = ({ headers }: IncomingMessage): boolean =>
    sameSecret(loginOf(login)!, (headers["proxy-authorization"] ?? "").replace(/^basic +/i, "Basic "));

  function admits({ host }: URL): boolean {
    if (!network.sealed || ownHosts.includes(host)) return true;
    note(`A connection to ${host} was refused, since this run reaches only its mocks.`);
    return false;
  }

  function mocked(request: IncomingMessage, asked: Destination): Destination | undefined {
    if (own.includes(asked.upstream.url.origin)) return undefined;
    const recorded = replay?.servers.length &&
      toRecordedServer(request, asked, replay.origin, replay.servers);
    if (recorded || !mockModel) return recorded || undefined;
    if (network.sealed) {
      return toMockServer(request, asked, mockModel) ?? toMockModel(request, asked, mockModel);
    }
    return isLocal(asked.upstream.url) && !replay?.hasReplies
      ? undefined
      : toMockModel(request, asked, mockModel);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const tunnel = tunnelled.get(request.socket);
    if (!tunnel && !isLoggedIn(request)) {
      return void response.writeHead(407, { "proxy-authenticate": CHALLENGE }).end();
    }
    const asked = destinationOf(request, tunnel);
    if (!asked) return void response.writeHead(400).end("A request to a proxy names a whole URL.\n");
    const destination = mocked(request, asked) ?? asked;
    if (!admits(destination.upstream.url)) {
      return void response.writeHead(403).end("This run reaches only its mocks.\n");
    }
    const { origin } = destination.upstream.url;
    const url = origin + destination.target;
    const log = new SortedLog(watcher, request, {
      url,
      maxRequest: MAX_KEPT_REQUEST,
      channel: request.method === "POST" ? channels.get(url) : undefined,
      sorter: own.includes(origin) ? undefined : sorter,
      // A 502 would tell a program that waits for a port that something listens there.
      onUnreachable(failure): void {
        if (/certificate|your proxy/.test(failure)) note(failure);
        request.socket.destroy();
      },
    });
    const relay = new Relay(
      {
        request,
        destination,
        mapLocation: (location) => location,
        followEndpoint: (address, channel) => void channels.set(URL.parse(address, url)?.href ?? "", channel),
      },
      response,
      log,
    );
    running.add(relay);
    await relay.run(outbound, NO_LIMIT).finally(() => running.delete(relay));
  }

  const server = await listenRaw({ host: HOST, port: 0 }, serve);
  // An upload may take longer than the default of five minutes.
  server.http.requestTimeout = 0;
  const tunnels = new Tunnels({
    authority,
    outbound,
    note,
    serveHttp(socket, origin): void {
      tunnelled.set(socket, origin);
      server.http.emit("connection", socket);
    },
  });
  server.http.on("connect", (request: IncomingMessage, socket: Socket, head: Uint8Array) => {
    socket.on("error", () => socket.destroy());
    const refuse = (status: string): void =>
      void socket.end(`HTTP/1.1 ${status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`);
    if (!isLoggedIn(request)) {
      return refuse(`407 Proxy Authentication Required\r\nProxy-Authenticate: ${CHALLENGE}`);
    }
    if (!URL.canParse(`http://${request.url}`)) return refuse("400 Bad Request");
    socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
    if (head.length > 0) socket.unshift(head);
    tunnels.serve(socket, request.url!).catch(() => socket.destroy());
  });
  return {
    url: `http://${login.username}:${login.password}@${HOST}:${server.port}`,
    certificate: authority.certificate,
    notes,
    close: () =>
      server.close(async () => {
        await endRelays(running, GRACE_MS);
        tunnels.close();
        outbound.close();
      }),
  };
}

/** The target is cut out as text, since `URL` would tidy a path that may be signed. */
function destinationOf({ url = "", headers }: IncomingMessage, tunnel?: URL): Destination | undefined {
  const [, origin, rest = url] = /^((?:http|ws)s?:\/\/[^/?]*)(.*)$/is.exec(url) ?? [];
  const upstream = origin ? URL.parse(origin.replace(/^ws/i, "http")) : tunnel;
  if (!upstream) return undefined;
  const target = rest.startsWith("/") ? rest : `/${rest}`;
  return { upstream: { wire: "mcp", url: upstream, mount: "" }, target, host: headers.host };
}
