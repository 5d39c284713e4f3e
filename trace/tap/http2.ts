// Some SDKs, AWS's among them, open a plain connection with HTTP/2 and have no fallback. Deno.serve reads it, on a
// loopback port of its own, because Deno's node:http2 server can crash the process when a client says GOAWAY.
import { once } from "node:events";
import { Agent, type IncomingMessage, request as send, type Server } from "node:http";
import { connect, type Socket } from "node:net";
import { pipeline, Readable } from "node:stream";
import { UNPROXIED } from "./dial.ts";

const PREFACE = "PRI";
const LOOPBACK = "127.0.0.1";
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-connection|transfer-encoding|upgrade|te)$/;
const BODILESS_STATUS = [204, 205, 304];

interface Address {
  host?: string;
  port?: number;
}

/** Sends each HTTP/2 request to the same server as HTTP/1.1. It returns what drops the connections that it holds. */
export function acceptHttp2(server: Server): () => Promise<void> {
  const [serveHttp1] = server.listeners("connection") as ((socket: Socket) => void)[];
  const held = new Set<Socket>();
  let bridge: Deno.HttpServer<Deno.NetAddr> | undefined;

  function serveHttp2(socket: Socket): void {
    const own = { host: socket.localAddress, port: socket.localPort };
    bridge ??= Deno.serve(
      {
        hostname: LOOPBACK,
        port: 0,
        onListen(): void {},
        onError: () => new Response(null, { status: 502 }),
      },
      (request) => forward(request, own),
    );
    const inner = connect({ host: LOOPBACK, port: bridge.addr.port, noDelay: true });
    socket.on("close", () => inner.destroy());
    socket.pipe(inner.on("error", () => socket.destroy())).pipe(socket);
  }

  server.removeAllListeners("connection").on("connection", (socket: Socket) => {
    held.add(socket);
    socket.on("close", () => held.delete(socket)).on("error", () => socket.destroy());
    socket.once("readable", () => {
      const start: Uint8Array | null = socket.read();
      if (!start) return void socket.destroy();
      socket.unshift(start);
      if (String.fromCharCode(...start.subarray(0, PREFACE.length)) === PREFACE) return serveHttp2(socket);
      held.delete(socket);
      serveHttp1!.call(server, socket);
    });
  });
  return async () => {
    for (const socket of held) socket.destroy();
    await bridge?.shutdown();
  };
}

async function forward({ url, method, headers, body, signal }: Request, to: Address): Promise<Response> {
  const { host, pathname, search } = new URL(url);
  const passed = Object.fromEntries([["host", host], ...headers].filter(([name]) => !HOP_BY_HOP.test(name!)));
  const agent = new Agent(UNPROXIED);
  const inner = send({ ...to, method, path: pathname + search, headers: passed, agent, signal });
  // A failure on either side shows as an error of the answer.
  pipeline(body ?? [], inner.on("error", () => {}), () => {});
  const [answer] = await once(inner, "response") as [IncomingMessage];
  const status = answer.statusCode!;
  const bodiless = BODILESS_STATUS.includes(status);
  return new Response(bodiless ? null : Readable.toWeb(answer) as ReadableStream, {
    status,
    headers: Object.entries(answer.headers).filter(([name]) => !HOP_BY_HOP.test(name))
      .flatMap(([name, values = []]) => [values].flat().map((value) => [name, value])),
  });
}
