import { Agent, type ClientRequest, type IncomingMessage, request as httpRequest } from "node:http";
import { Agent as TlsAgent, request as httpsRequest } from "node:https";
import type { Socket } from "node:net";
import { reasonOf } from "../../base/errors.ts";
import { certificateFault } from "../../mcp/client/certificate-faults.ts";
import { skipEmptyWrites } from "./empty-writes.ts";
import { endToEnd, type RawHeaders } from "./headers.ts";
import type { Destination } from "./router.ts";

export const MAX_HEADER_BYTES = 256 * 1024;
const CONNECT_SECONDS = 10;
/** Shorter than common servers' own limits. Reusing a connection as it is closed would be a fault of the tap's making. */
const IDLE_MS = 1500;
/** Under NODE_USE_ENV_PROXY, Deno sends the requests of any agent that lacks this to the proxy of the environment. */
export const UNPROXIED = { proxyEnv: {} };
/** With the default of 256 free sockets a crowd keeps opening new ones, and a busy Deno takes seconds to notice each. */
const POOL = { ...UNPROXIED, keepAlive: true, timeout: IDLE_MS, maxFreeSockets: Infinity };

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused. Is it running?",
  ENOTFOUND: "its name was not found.",
  EAI_AGAIN: "its name could not be looked up.",
};

type RequestHead = Pick<IncomingMessage, "method" | "headers" | "rawHeaders">;

/** Whom a request is sent to, and what it asks that one for. */
export interface Route {
  agent: Agent;
  host: string;
  port: number;
  path: string;
  extraHeaders?: RawHeaders;
}

/** Opens requests to upstreams. `fetch` would not do: it adds headers, decompresses and tidies paths. */
export class Dialer {
  protected readonly plain: Agent = new Agent(POOL);
  protected readonly tls: Agent = new TlsAgent(POOL);
  /** The headers that were meant for the tap. */
  protected readonly ownHeaders: string[] = ["host", "x-lab-token"];
  /** When each upstream last began a response. */
  readonly #answeredAt = new Map<string, number>();

  /** `onConnect` runs once the upstream has been reached. */
  open(
    from: RequestHead,
    { upstream: { url }, target, host = url.host }: Destination,
    onConnect: () => void,
  ): ClientRequest {
    const headers = headersFor(from, host, this.ownHeaders);
    const { extraHeaders = [], ...route } = this.route(url, target);
    headers.push(...extraHeaders);
    const framed = "content-length" in from.headers || "transfer-encoding" in from.headers;
    const bare = !framed && from.method !== "GET";
    const secure = route.agent === this.tls;
    const request = (secure ? httpsRequest : httpRequest)({
      ...route,
      method: from.method,
      headers: bare ? undefined : headers,
      setHost: false,
      maxHeaderSize: MAX_HEADER_BYTES,
    });
    if (bare) {
      // Only headers that are set one by one can be kept from announcing a body that the client did not.
      for (let i = 0; i < headers.length; i += 2) request.appendHeader(headers[i]!, headers[i + 1]!);
      request.removeHeader("content-length");
      request.removeHeader("transfer-encoding");
    }
    request.once("response", () => this.#answeredAt.set(url.host, performance.now()));
    request.once("socket", (socket: Socket) => {
      // A tunnel through a SOCKS proxy is connected when it is handed over.
      if (request.reusedSocket || !(secure || socket.connecting)) return onConnect();
      if (secure) skipEmptyWrites(socket);
      socket.setNoDelay(true);
      const timer = setInterval(() => {
        // While the upstream answers others, the delay is the tap's own: Deno attends to its newest sockets last.
        const silentMs = performance.now() - (this.#answeredAt.get(url.host) ?? -Infinity);
        if (silentMs < CONNECT_SECONDS * 1000) return;
        request.destroy(new Error(`no connection within ${CONNECT_SECONDS} seconds`));
      }, CONNECT_SECONDS * 1000);
      socket.once("close", () => clearInterval(timer)).once(secure ? "secureConnect" : "connect", () => {
        clearInterval(timer);
        onConnect();
      });
    });
    return request;
  }

  close(): void {
    this.plain.destroy();
    this.tls.destroy();
  }

  protected route(url: URL, target: string): Route {
    return { agent: url.protocol === "https:" ? this.tls : this.plain, ...addressOf(url), path: target };
  }
}

export function addressOf({ hostname, port, protocol }: URL): { host: string; port: number } {
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}

export function isWebSocket({ headers, method }: RequestHead): boolean {
  return method === "GET" && headers.upgrade?.toLowerCase() === "websocket";
}

export function causeOf(error: Error & { code?: string }): string {
  if (error.code?.startsWith("HPE_")) return `its answer is not valid HTTP (${error.message}).`;
  return CAUSES[error.code ?? ""] ?? certificateFault(reasonOf(error)) ??
    `${reasonOf(error) || error.code}.`.replace(/\?\.$/, "?");
}

function headersFor(from: RequestHead, host: string, own: string[]): string[] {
  const { connection, "transfer-encoding": coding, upgrade } = from.headers;
  const headers = endToEnd(
    from.rawHeaders,
    connection,
    (name, value) => own.includes(name) ? undefined : value,
  );
  headers.unshift("Host", host);
  if (coding) headers.push("Transfer-Encoding", coding);
  if (isWebSocket(from) && /upgrade/i.test(connection ?? "")) {
    headers.push("Connection", "Upgrade", "Upgrade", upgrade!);
  }
  return headers;
}
