// It is loaded before the server starts, so it imports nothing that records.
import { signalGroup } from "../../mcp/client/process-group.ts";
import { StdioBacklog } from "./stdio-backlog.ts";

/** How long the output may stay silent after the exit. A process that the server started may hold it open. */
const LAST_OUTPUT_MS = 500;

type Bytes = ReadableStream<Uint8Array>;

/** The client's side. Nothing of the tap's own is written to `output`. */
export interface StdioEnds {
  input: Bytes;
  output: WritableStream<Uint8Array>;
  errors: WritableStream<Uint8Array>;
}

/** Passes the bytes of a client and a server on untouched. Each chunk goes on once the backlog has taken it. */
export class StdioRelay {
  readonly backlog: StdioBacklog = new StdioBacklog();
  /** Resolves once the server has exited, its output has been passed on and the backlog is drained. */
  readonly closed: Promise<Deno.CommandStatus>;

  constructor(private readonly child: Deno.ChildProcess, ends: StdioEnds) {
    // A side that has gone closes the other's pipe, as it would without the tap.
    ends.input.pipeThrough(this.#watch("stdin")).pipeTo(child.stdin).catch(() => {});
    const passing = Promise.allSettled([
      untilSilentAfter(child.status, child.stdout).pipeThrough(this.#watch("stdout")).pipeTo(ends.output),
      untilSilentAfter(child.status, child.stderr).pipeThrough(this.#watch("stderr")).pipeTo(ends.errors, {
        preventClose: true,
        preventAbort: true,
      }),
    ]);
    this.closed = child.status.then(async (status) => {
      await this.backlog.add({ type: "exit" });
      await passing;
      await this.backlog.add({ type: "close", status });
      return status;
    });
  }

  signal(signal: Deno.Signal): void {
    this.backlog.add({ type: "signal" });
    signalGroup(this.child, signal);
  }

  #watch(type: "stdin" | "stdout" | "stderr"): TransformStream<Uint8Array, Uint8Array> {
    return new TransformStream({
      transform: async (chunk, controller) => {
        await this.backlog.add({ type, chunk });
        controller.enqueue(chunk);
      },
      flush: () => this.backlog.add({ type }),
    });
  }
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
