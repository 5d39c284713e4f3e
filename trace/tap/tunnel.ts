import { Buffer } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { within } from "../../mcp/client/link.ts";
import { pump } from "./pump.ts";
import type { SocketLog } from "./socket-log.ts";

/** How long the second side may keep its half open. */
const LINGER_MS = 5000;

/** Passes the upstream's 101 on, and then the bytes of both sides, until both are done. */
export async function tunnel(
  client: Socket,
  server: Socket,
  answer: IncomingMessage,
  log: SocketLog,
): Promise<void> {
  const { statusCode, statusMessage, rawHeaders } = answer;
  const headers = rawHeaders.map((text, i) => i % 2 === 0 ? `${text}: ` : `${text}\r\n`).join("");
  client.write(Buffer.from(`HTTP/1.1 ${statusCode} ${statusMessage}\r\n${headers}\r\n`, "latin1"));
  let first: "client" | "server" | undefined;

  async function carry(side: "client" | "server", from: Socket, to: Socket): Promise<void> {
    const clean = await pump(from, to, (bytes) => log.add(side, bytes));
    first ??= side;
    if (clean) to.end();
    else to.destroySoon();
  }

  const halves = [carry("client", client, server), carry("server", server, client)];
  await Promise.race(halves);
  await within(LINGER_MS, Promise.all(halves));
  await log.end({ cut: `${first!}_closed`, failure: `The ${first} dropped the socket without closing it.` });
  client.destroySoon();
  server.destroySoon();
}
