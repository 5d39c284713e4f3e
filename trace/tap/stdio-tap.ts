import { reasonOf, UserError } from "../../base/errors.ts";
import { mintId } from "../../base/ids.ts";
import { LineSplitter } from "../../base/lines.ts";
import { formatBytes } from "../../base/text.ts";
import { preciseNow, type Watcher } from "../../mcp/exchange.ts";
import { Channel } from "./channel.ts";
import type { StdioEvent } from "./stdio-backlog.ts";
import { StdioNotes } from "./stdio-notes.ts";
import type { StdioRelay } from "./stdio-relay.ts";

const MAX_SERVER_LINE_BYTES = 16 * 2 ** 20 - 1;

/** Reports each exchange of the relay that `start` gives, until the server has exited and all is on record. */
export async function tapStdio(
  start: () => StdioRelay,
  watcher: Watcher,
  maxRequestBytes: number,
  server?: string,
  secrets?: readonly string[],
): Promise<Deno.CommandStatus> {
  /** The time of the event in hand, where it comes from the backlog. */
  let past: number | undefined;
  const now = (): number => past ?? preciseNow();
  const notes = new StdioNotes(now, secrets);
  const noting: Watcher = {
    lingering: (exchange) => watcher.lingering(exchange),
    finished(exchange) {
      notes.addTo(exchange);
      return watcher.finished(exchange);
    },
  };
  const channel = new Channel(noting, { sessionId: mintId("stdio_"), server }, now);
  let relay: StdioRelay;
  try {
    relay = start();
  } catch (error) {
    await channel.note(undefined, reasonOf(error), "unreachable");
    throw new UserError(reasonOf(error));
  }
  const requests = linesOf("client", maxRequestBytes, (line) => channel.fromClient(line));
  const replies = linesOf("server", MAX_SERVER_LINE_BYTES, (line) => channel.fromServer(line));
  let signalled = false;

  function linesOf(
    side: string,
    maxBytes: number,
    see: (line: string) => Promise<void>,
  ): (chunk?: Uint8Array) => Promise<void> {
    const splitter = new LineSplitter(maxBytes);
    const tooLong = `The ${side} sent a line past ${formatBytes(maxBytes)}. It passed, but is not recorded.`;
    return async (chunk) => {
      for (const line of chunk ? splitter.push(chunk) : splitter.flush()) {
        if (line === null) await channel.note(undefined, tooLong);
        else if (line.trim()) await see(line);
      }
    };
  }

  async function close(status: Deno.CommandStatus): Promise<void> {
    const how = status.signal ? `was ended by ${status.signal}` : `exited with code ${status.code}`;
    if (!channel.busy && !status.success && !signalled) {
      await channel.note(undefined, `The server ${how}.`, "server_closed");
    }
    await channel.close({ cut: "server_closed", failure: `The server ${how} before it replied.` });
  }

  async function see(event: StdioEvent): Promise<void> {
    switch (event.type) {
      case "stdin":
        await requests(event.chunk);
        return event.chunk ? undefined : notes.clientLeft();
      case "stdout":
        return await replies(event.chunk);
      case "stderr":
        return event.chunk && notes.keepStderr(event.chunk);
      case "signal":
        signalled = true;
        return notes.clientLeft();
      case "exit":
        return notes.serverExited();
      case "close":
        return await close(event.status);
    }
  }

  const origin = preciseNow() - performance.now();
  await relay.backlog.drainTo((event, at) => {
    past = at === undefined ? undefined : origin + at;
    return see(event);
  });
  return await relay.closed;
}
