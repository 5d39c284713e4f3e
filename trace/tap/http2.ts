// Some SDKs, AWS's among them, open a plain connection with HTTP/2 and have no fallback.
import { type OutgoingHttpHeaders, request as send, type Server } from "node:http";
import type { Http2Server, Http2ServerRequest, Http2ServerResponse } from "node:http2";
import type { Socket } from "node:net";
import { pipeline } from "node:stream";

const PREFACE = "PRI";
const NOT_PASSED_ON = /^(?::|(?:connection|keep-alive|proxy-connection|transfer-encoding|upgrade|te)$)/;

/** Sends each HTTP/2 request to the same server as HTTP/1.1. It returns what drops the connections that it holds. */
export function acceptHttp2(server: Server): () => void {
  const [serveHttp1] = server.listeners("connection") as ((socket: Socket) => void)[];
  const held = new Set<Socket>();
  let http2: Promise<Http2Server> | undefined;
  server.removeAllListeners("connection").on("connection", (socket: Socket) => {
    held.add(socket);
    socket.on("close", () => held.delete(socket)).on("error", () => socket.destroy());
    socket.once("readable", async () => {
      const start: Uint8Array | null = socket.read();
      if (!start) return void socket.destroy();
      socket.unshift(start);
      if (String.fromCharCode(...start.subarray(0, PREFACE.length)) !== PREFACE) {
        held.delete(socket);
        return serveHttp1!.call(server, socket);
      }
      http2 ??= import("node:http2").then(({ createServer }) => createServer(forward));
      (await http2).emit("connection", socket);
    });
  });
  return () => held.forEach((socket) => socket.destroy());
}

function forward(request: Http2ServerRequest, response: Http2ServerResponse): void {
  const { method, url: path, authority, socket: { localAddress: host, localPort: port } } = request;
  const headers = { host: authority, ...passedOn(request.headers) };
  const fail = (error?: Error | null): void => void (error && response.destroy(error));
  try {
    const inner = send({ host, port, method, path, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode!, passedOn(answer.headers));
      pipeline(answer, response, fail);
    });
    response.on("close", () => inner.destroy());
    request.pipe(inner.on("error", fail));
  } catch (error) {
    fail(error as Error);
  }
}

function passedOn(headers: OutgoingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name)));
}
