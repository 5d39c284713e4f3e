// The tap listens with node:http, because Deno.serve reorders and adds headers, compresses and tidies paths.
import {
  createServer,
  type IncomingMessage,
  type Server,
  type ServerOptions,
  ServerResponse,
} from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { reasonOf, UserError } from "../../base/errors.ts";
import { within } from "../../mcp/client/link.ts";
import { isWebSocket, MAX_HEADER_BYTES } from "./dial.ts";
import { acceptHttp2 } from "./http2.ts";

/** Longer than clients keep a connection, so that the tap never closes one as it is reused. */
const IDLE_MS = 15 * 60_000;
/** How long a client that has stalled may hold up the end. */
const LAST_BYTES_MS = 1000;

export interface NodeServer {
  port: number;
  http: Server;
  /** Takes no more connections, runs `finish`, and then drops those that are left. */
  close(finish: () => Promise<void>): Promise<void>;
}

/** A WebSocket handshake reaches `serve` like any request, so that a refusal is an ordinary response. */
export async function listenRaw(
  { host, port }: { host: string; port: number },
  serve: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<NodeServer> {
  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    serve(request, response).catch(() => response.destroy());
  };
  const server = createServer({
    maxHeaderSize: MAX_HEADER_BYTES,
    keepAliveTimeout: IDLE_MS,
    requireHostHeader: false,
    shouldUpgradeCallback: isWebSocket,
  } as ServerOptions, handle);
  const dropHttp2 = acceptHttp2(server);
  server.on("checkContinue", handle).on("checkExpectation", handle);
  server.on("upgrade", (request, socket, head) => {
    if (head.length > 0) socket.unshift(head);
    handle(request, responseOn(socket as Socket, request));
  });
  await new Promise<void>((resolve, reject) => {
    server.on("error", (error: Error & { code?: string }) => {
      const cause = error.code === "EADDRINUSE"
        ? "the port is already in use. Stop what uses it, or choose another with --port"
        : `${reasonOf(error)}. Check --host and --port`;
      reject(new UserError(`Cannot listen on ${host}:${port}: ${cause}.`));
    });
    server.listen(port, host.replace(/^\[|\]$/g, ""), resolve);
  });
  return {
    port: (server.address() as AddressInfo).port,
    http: server,
    async close(finish) {
      const closed = new Promise((resolve) => server.close(resolve));
      await finish();
      await new Promise((resolve) => setTimeout(resolve));
      server.closeIdleConnections();
      await within(LAST_BYTES_MS, closed);
      server.closeAllConnections();
      await dropHttp2();
    },
  };
}

/** Answers with a `Response`, for the routes that the tap shares with the lab. */
export async function respond(response: ServerResponse, answer: Response): Promise<void> {
  const { pipeline } = await import("node:stream/promises");
  response.writeHead(answer.status, [...answer.headers].flat());
  await pipeline(answer.body ?? [], response);
}

function responseOn(socket: Socket, request: IncomingMessage): ServerResponse {
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  response.on("finish", () => socket.destroySoon());
  socket.on("drain", () => response.emit("drain")).on("error", () => socket.destroy());
  // A client that leaves before the upstream has answered the handshake.
  socket.on("end", () => response.socket && socket.destroy());
  return response;
}

/** A request's URL and headers, as the web's types have them. */
export function headOf({ url, headers }: IncomingMessage): Pick<Request, "url" | "headers"> {
  const entries = Object.entries(headers).map(([name, value]) => [name, String(value)]);
  return { url: `http://localhost${url}`, headers: new Headers(entries) };
}
