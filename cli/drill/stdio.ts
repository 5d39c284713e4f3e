// What takes the place of a stdio server: a process that joins its stdio to the run's lab. So a fault is counted in
// one place, however often the client starts the server.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import process from "node:process";
import type { App } from "../../app/lab.ts";

const HOST = "127.0.0.1";

export async function serveStandIns(app: App): Promise<Disposable & { port: number }> {
  const { StdioConnection } = await import("../../mcp/stdio.ts");
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, async (socket) => {
    sockets.add(socket.on("error", () => socket.destroy()));
    const connection = new StdioConnection(
      app.server,
      app.tracing.recorder,
      (line) => void socket.write(line),
    );
    await connection.read(socket.iterator({ destroyOnReturn: false })).catch(() => {});
    socket.end();
    await connection.drained();
  });
  await once(server.listen(0, HOST), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose](): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Ends with the connection, so it cannot outlive its drill. */
export async function standIn(port: number): Promise<never> {
  const socket = connect({ host: HOST, port, noDelay: true });
  process.stdin.pipe(socket).pipe(process.stdout);
  await once(socket, "end");
  await new Promise((resolve) => process.stdout.write("", resolve));
  Deno.exit(0);
}
