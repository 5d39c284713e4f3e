import { reasonOf, UserError } from "../../base/errors.ts";
import { mintId } from "../../base/ids.ts";
import { LineSplitter } from "../../base/lines.ts";
import { formatBytes } from "../../base/text.ts";
import { signalGroup, spawn } from "../../mcp/client/child.ts";
import type { Watcher } from "../../mcp/exchange.ts";
import { Channel } from "./channel.ts";
import { StdioNotes } from "./stdio-notes.ts";

const MAX_SERVER_LINE_BYTES = 16 * 2 ** 20 - 1;
/** How long the output may stay silent after the exit. A process that the server started may hold it open. */
const LAST_OUTPUT_MS = 500;

type Bytes = ReadableStream<Uint8Array>;

/** The client's side. Nothing of the tap's own is written to `output`. */
export interface StdioEnds {
  input: Bytes;
  output: WritableStream<Uint8Array>;
  errors: WritableStream<Uint8Array>;
}

export interface StdioTap {
  signal(signal: Deno.Signal): void;
  /** Resolves once the server has exited, its output has been passed on and every request is on record. */
  exited: Promise<Deno.CommandStatus>;
}

/** Starts a server, passes the bytes of both sides on untouched, and reports each exchange. */
export async function tapStdio(
  command: string[],
  ends: StdioEnds,
  watcher: Watcher,
  maxRequestBytes: number,
): Promise<StdioTap> {
  const notes = new StdioNotes();
  const noting: Watcher = {
    lingering: (exchange) => watcher.lingering(exchange),
    finished(exchange) {
      notes.addTo(exchange);
      return watcher.finished(exchange);
    },
  };
  const channel = new Channel(noting, { sessionId: mintId("stdio_") });
  let child: Deno.ChildProcess;
  try {
    child = spawn(command);
  } catch (error) {
    await channel.note(undefined, reasonOf(error), "unreachable");
    throw new UserError(reasonOf(error));
  }
  const tooLong = (side: string, limit: number): Promise<void> =>
    channel.note(
      undefined,
      `The ${side} sent a line past ${formatBytes(limit)}. It passed, but is not recorded.`,
    );
  const requests = watchLines(
    maxRequestBytes,
    (line) => line === null ? tooLong("client", maxRequestBytes) : channel.fromClient(line),
  );
  const replies = watchLines(
    MAX_SERVER_LINE_BYTES,
    (line) => line === null ? tooLong("server", MAX_SERVER_LINE_BYTES) : channel.fromServer(line),
  );
  const untilLeft = new TransformStream<Uint8Array, Uint8Array>({ flush: () => notes.clientLeft() });
  const errors = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      notes.keepStderr(chunk);
      controller.enqueue(chunk);
    },
  });
  // A side that has gone closes the other's pipe, as it would without the tap.
  ends.input.pipeThrough(requests).pipeThrough(untilLeft).pipeTo(child.stdin).catch(() => {});
  const passing = Promise.allSettled([
    untilSilentAfter(child.status, child.stdout).pipeThrough(replies).pipeTo(ends.output),
    untilSilentAfter(child.status, child.stderr).pipeThrough(errors).pipeTo(ends.errors, {
      preventClose: true,
      preventAbort: true,
    }),
  ]);
  let signalled = false;

  async function exit(): Promise<Deno.CommandStatus> {
    const status = await child.status;
    notes.serverExited();
    await passing;
    const how = status.signal ? `was ended by ${status.signal}` : `exited with code ${status.code}`;
    if (!channel.busy && !status.success && !signalled) {
      await channel.note(undefined, `The server ${how}.`, "server_closed");
    }
    await channel.close({ cut: "server_closed", failure: `The server ${how} before it replied.` });
    return status;
  }

  return {
    exited: exit(),
    signal(signal) {
      signalled = true;
      notes.clientLeft();
      signalGroup(child, signal);
    },
  };
}

/** Each chunk goes on once the lines that it completes have been seen. */
function watchLines(
  maxBytes: number,
  see: (line: string | null) => Promise<void>,
): TransformStream<Uint8Array, Uint8Array> {
  const splitter = new LineSplitter(maxBytes);
  async function seeAll(lines: Iterable<string | null>): Promise<void> {
    for (const line of lines) if (line === null || line.trim()) await see(line);
  }
  return new TransformStream({
    async transform(chunk, controller) {
      await seeAll(splitter.push(chunk));
      controller.enqueue(chunk);
    },
    flush: () => seeAll(splitter.flush()),
  });
}

function untilSilentAfter(exit: Promise<unknown>, bytes: Bytes): Bytes {
  const reader = bytes.getReader();
  let [exited, reading] = [false, false];
  let timer: ReturnType<typeof setTimeout> | undefined;
  const giveUpSoon = (): void => {
    if (exited && reading) timer = setTimeout(() => reader.cancel(), LAST_OUTPUT_MS);
  };
  exit.then(() => exited = true).then(giveUpSoon);
  return new ReadableStream({
    async pull(controller) {
      reading = true;
      giveUpSoon();
      const { done, value } = await reader.read();
      reading = false;
      clearTimeout(timer);
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
