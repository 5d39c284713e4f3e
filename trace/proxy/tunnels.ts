import { Buffer } from "node:buffer";
import { once } from "node:events";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { TLSSocket } from "node:tls";
import { getExtensionData, readTlsClientHello } from "read-tls-client-hello";
import { reasonOf } from "../../base/errors.ts";
import { addressOf } from "../tap/dial.ts";
import { skipEmptyWrites } from "../tap/empty-writes.ts";
import type { Authority } from "./authority.ts";
import type { Outbound } from "./outbound.ts";

/** After this much silence, the server is asked whether it speaks first, as in SSH or SMTP. */
const SILENCE_MS = 300;
const TLS_HANDSHAKE = 0x16;
const HTTP_REQUEST = /^(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) (?:\/|https?:)/;
const OTHER_UPGRADE = /\r\nupgrade: *(?! |websocket|h2c)/i;
const DISTRUST = /unknown.?ca|bad.?certificate|certificate.?unknown/i;

export interface TunnelOptions {
  authority: Authority;
  outbound: Outbound;
  /** Takes over a connection that speaks HTTP/1. */
  serveHttp(socket: Socket, origin: URL): void;
  note(text: string): void;
}

/** Reads the tunnels that carry HTTP/1, with TLS or without, and passes the bytes of all others. */
export class Tunnels {
  readonly #sockets = new Set<Socket>();
  /** Hosts for which a client has refused this run's certificate. */
  readonly #refused = new Set<string>();

  constructor(private readonly options: TunnelOptions) {}

  /** `address` is a host and its port. */
  async serve(client: Socket, address: string): Promise<void> {
    const [plain, secure] = [new URL(`http://${address}`), new URL(`https://${address}`)];
    const { outbound, serveHttp, note } = this.options;
    const reach = (): Promise<Socket> => outbound.reach(secure);
    const start = await this.#opening(this.#hold(client), reach);
    if (!start) return;
    if (isHttp(start)) return serveHttp(client, plain);
    if (start[0] !== TLS_HANDSHAKE || this.#refused.has(address)) return this.#join(client, await reach());
    const protocols = await offeredProtocols(client);
    if (protocols.length > 0 && !protocols.includes("http/1.1")) {
      note(`A connection to ${secure.host} passed unread, since it offered only ${protocols.join(", ")}.`);
      return this.#join(client, await reach());
    }
    const inner = await this.#decrypt(client, address, addressOf(secure).host);
    const reachSecurely = async (): Promise<Socket> => outbound.secure(this.#hold(await reach()), secure);
    // Whoever has agreed on HTTP speaks first.
    const first = await (protocols.length > 0 ? peek(inner) : this.#opening(inner, reachSecurely));
    if (!first) return;
    if (isHttp(first)) serveHttp(inner, secure);
    else this.#join(inner, await reachSecurely());
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** The client's first bytes, left unread. Undefined where it has gone, or was joined to a server that spoke first. */
  async #opening(client: Socket, reach: () => Promise<Socket>): Promise<Buffer | undefined> {
    const greeted = Promise.withResolvers<undefined>();
    const waiting = new AbortController();
    let server: Promise<Socket | undefined> | undefined;
    const timer = setTimeout(async () => {
      const socket = await (server = reach().then((socket) => this.#hold(socket), () => undefined));
      if (socket && await peek(socket)) greeted.resolve(undefined);
    }, SILENCE_MS);
    const start = await Promise.race([peek(client, waiting.signal), greeted.promise]);
    clearTimeout(timer);
    waiting.abort();
    if (start || client.destroyed || !server) server?.then((socket) => socket?.destroy());
    else await server.then((socket) => socket ? this.#join(client, socket) : client.destroy());
    return start;
  }

  async #decrypt(client: Socket, address: string, host: string): Promise<Socket> {
    const secureContext = await this.options.authority.contextFor(host);
    const inner = new TLSSocket(client, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
    try {
      await once(this.#hold(inner), "secure");
    } catch (error) {
      if (!DISTRUST.test(reasonOf(error))) throw error;
      this.#refused.add(address);
      this.options.note(
        `The program refused this run's certificate for ${address}, so later connections to it passed unread. ` +
          "Have it trust the file that SSL_CERT_FILE names, or give that URL as --model or --mcp.",
      );
      throw error;
    }
    return skipEmptyWrites(inner);
  }

  #join(client: Socket, server: Socket): void {
    for (const [from, to] of [[client, this.#hold(server)], [server, client]] as const) {
      from.allowHalfOpen = true;
      from.on("close", () => to.destroySoon()).pipe(to);
    }
  }

  #hold(socket: Socket): Socket {
    if (this.#sockets.has(socket)) return socket;
    this.#sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => this.#sockets.delete(socket));
  }
}

function isHttp(start: Buffer): boolean {
  const [head = ""] = start.toString("latin1").split("\r\n\r\n", 1);
  return HTTP_REQUEST.test(head) && !OTHER_UPGRADE.test(head);
}

/** What has come so far, once that is at least `size` bytes, left unread. Undefined at the end of the stream. */
function peek(socket: Socket, signal?: AbortSignal, size = 1): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    const parts: Buffer[] = [];
    const done = (): void => {
      socket.off("readable", read).off("end", ended).off("close", done);
      signal?.removeEventListener("abort", done);
      const bytes = Buffer.concat(parts);
      if (bytes.length > 0) socket.unshift(bytes);
      resolve(bytes.length >= size ? bytes : undefined);
    };
    const ended = (): void => void socket.destroy();
    const read = (): void => {
      for (let part = socket.read(); part; part = socket.read()) parts.push(part);
      if (parts.reduce((sum, part) => sum + part.length, 0) >= size) done();
    };
    socket.on("readable", read).on("end", ended).on("close", done);
    signal?.addEventListener("abort", done);
  });
}

/** The ALPN names in the ClientHello, which may come in several packets. */
async function offeredProtocols(client: Socket): Promise<string[]> {
  const header = await peek(client, undefined, 5);
  const record = header && await peek(client, undefined, 5 + header.readUInt16BE(3));
  const hello = await readTlsClientHello(Readable.from([record], { objectMode: false }));
  return getExtensionData(hello, "alpn")?.protocols ?? [];
}
