const MAX_BYTES = 2 ** 20;
/** What an event counts for besides its chunk, so that many small ones are bounded too. */
const EVENT_BYTES = 256;
/** A client that has had its answer and says nothing for this long has finished its handshake. */
const QUIET_MS = 50;
const MAX_UNRECORDED_MS = 1000;
const TOOL_CALL = /tools\\?\/call/;

/** What happens between a client and a server's process. A stream's last event has no chunk. */
export type StdioEvent =
  | { type: "stdin" | "stdout" | "stderr"; chunk?: Uint8Array }
  | { type: "signal" | "exit" }
  | { type: "close"; status: Deno.CommandStatus };

/** An event from the backlog comes with its time, on the clock of `performance.now()`. */
export type StdioListener = (event: StdioEvent, at?: number) => Promise<void>;

/** Keeps events until the recorder has loaded, so that a handshake does not wait for it. */
export class StdioBacklog {
  readonly #due = Promise.withResolvers<void>();
  readonly #drained = Promise.withResolvers<void>();
  readonly #deadline = setTimeout(this.#due.resolve, MAX_UNRECORDED_MS);
  readonly #events: [StdioEvent, number][] = [];
  #bytes = 0;
  #quiet?: ReturnType<typeof setTimeout>;
  #listener?: StdioListener;

  /** When to load the recorder. Loading blocks the thread, and so the bytes: it waits for a pause if it can. */
  readonly due: Promise<void> = this.#due.promise;

  /** Resolves when the event's bytes may pass. */
  async add(event: StdioEvent): Promise<void> {
    if (this.#listener) return await this.#listener(event);
    const chunk = "chunk" in event ? event.chunk : undefined;
    // No tool runs before the settings are checked, and an answered call is always on record.
    if (event.type === "stdin" && TOOL_CALL.test(new TextDecoder().decode(chunk))) {
      await this.#untilDrained();
      return await this.add(event);
    }
    // A chunk may be a view of a much larger buffer.
    this.#events.push([chunk ? { ...event, chunk: chunk.slice() } as StdioEvent : event, performance.now()]);
    this.#bytes += EVENT_BYTES + (chunk?.length ?? 0);
    if (event.type === "stdin" || event.type === "stdout") clearTimeout(this.#quiet);
    if (event.type === "stdout") this.#quiet = setTimeout(this.#due.resolve, QUIET_MS);
    if (event.type === "close" || this.#bytes > MAX_BYTES) await this.#untilDrained();
  }

  /** Hands over what was kept, in order, and then each event as it comes. */
  async drainTo(listener: StdioListener): Promise<void> {
    for (const [event, at] of this.#events) await listener(event, at);
    this.#events.length = 0;
    this.#listener = listener;
    clearTimeout(this.#deadline);
    clearTimeout(this.#quiet);
    this.#drained.resolve();
  }

  #untilDrained(): Promise<void> {
    this.#due.resolve();
    return this.#drained.promise;
  }
}
