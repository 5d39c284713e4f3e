import { reasonOf, UserError } from "../base/errors.ts";
import { within } from "../mcp/client/link.ts";
import type { ConnectionInfo } from "../mcp/http/incoming-request.ts";

export type Handler = (request: Request, info?: ConnectionInfo) => Response | Promise<Response>;

export interface Service {
  handler: Handler;
  /** Ends streams and running calls, and then the log. */
  close(): Promise<void>;
}

export interface Listening extends AsyncDisposable {
  /** The base URL, without a final slash. */
  url: string;
  close(): Promise<void>;
}

/** How long requests that are on their way in get to become running calls, which the service then waits for. */
const ARRIVING_MS = 250;
/** How long a client that has stalled may hold up the end. */
const LAST_BYTES_MS = 1000;

/** Hosts a service on a port. Closing the result closes the service too. */
export async function listen(
  service: Service,
  { host, port }: { host: string; port: number },
): Promise<Listening> {
  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = Deno.serve({
      hostname: host.replace(/^\[|\]$/g, ""),
      port,
      onListen() {},
      onError: (error) => Response.json({ error: reasonOf(error) }, { status: 500 }),
    }, inBatches(service.handler));
  } catch (error) {
    await service.close();
    throw new UserError(
      error instanceof Deno.errors.AddrInUse
        ? `Cannot listen on ${host}:${port}: the port is already in use. Stop what uses it, or choose another with --port.`
        : `Cannot listen on ${host}:${port}: ${reasonOf(error)}. Check --host and --port.`,
    );
  }
  const name = ["0.0.0.0", "::", "[::]"].includes(host)
    ? "127.0.0.1"
    : /^[^[].*:|^:/.test(host)
    ? `[${host}]`
    : host;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => closing ??= stop(server, service);
  return { url: `http://${name}:${server.addr.port}`, close, [Symbol.asyncDispose]: close };
}

/**
 * Starts together the requests that arrive in one turn of the event loop. They then pass each stage one after the
 * other, while its code is in the processor's cache, and with no system call in between.
 */
function inBatches(handler: Handler): Handler {
  let turn: Promise<void> | undefined;
  return async (request, info) => {
    await (turn ??= new Promise((resolve) => setImmediate(() => resolve(turn = undefined))));
    return handler(request, info);
  };
}

async function stop(server: Deno.HttpServer, service: Service): Promise<void> {
  const drained = server.shutdown();
  await within(ARRIVING_MS, drained);
  await service.close();
  await within(LAST_BYTES_MS, drained);
  server.unref();
}
