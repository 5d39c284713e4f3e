// A replayed stdio server runs inside `run`. The process that its client starts only copies bytes to a socket.
import { createServer, type Socket } from "node:net";
import { once } from "node:events";
import type { RecordedServers } from "./recorded-servers.ts";

export interface StdioSockets extends Disposable {
  /** The loopback port of each server, by its label. */
  ports: Map<string, number>;
}

export async function openStdioSockets(servers: RecordedServers, labels: string[]): Promise<StdioSockets> {
  using stack = new DisposableStack();
  const ports = new Map<string, number>();
  const open = new Set<Socket>();
  stack.defer(() => open.forEach((socket) => socket.destroy()));
  for (const label of labels) {
    const listener = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      open.add(socket.on("error", () => socket.destroy()).on("close", () => open.delete(socket)));
      servers.serveStdio(
        label,
        socket.iterator({ destroyOnReturn: false }),
        (line) => void socket.write(line),
      )
        .then(() => socket.end(), () => socket.destroy());
    });
    stack.defer(() => void listener.close());
    await once(listener.listen(0, "127.0.0.1"), "listening");
    ports.set(label, (listener.address() as { port: number }).port);
  }
  const running = stack.move();
  return { ports, [Symbol.dispose]: () => running.dispose() };
}
