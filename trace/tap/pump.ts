import type { Readable, Writable } from "node:stream";

const MAX_QUEUED_BYTES = 256 * 1024;

export type Sink = Pick<Writable, "write" | "destroyed" | "on" | "off">;

/**
 * Passes each chunk on once `observe` has seen it, and reads no faster than `to` takes them. Resolves when all that
 * came has been passed: true at a clean end, false where `from` broke off. It ends neither side.
 */
export function pump(
  from: Readable,
  to: Sink | undefined,
  observe: (chunk: Uint8Array) => void | Promise<void>,
  ready: Promise<unknown> = Promise.resolve(),
): Promise<boolean> {
  let last = ready;
  let queued = 0;
  async function pass(chunk: Uint8Array): Promise<void> {
    await observe(chunk);
    if (to && !to.destroyed && !to.write(chunk)) await drained(to);
    queued -= chunk.length;
    if (queued === 0) from.resume();
  }
  return new Promise((resolve) => {
    // Unlike `for await`, this keeps the chunks that came just before an abort.
    from.on("data", (chunk: Uint8Array) => {
      queued += chunk.length;
      if (queued > MAX_QUEUED_BYTES) from.pause();
      last = last.then(() => pass(chunk)).catch(() => from.destroy());
    });
    from.on("end", () => last.then(() => resolve(true)));
    from.on("close", () => last.then(() => resolve(false)));
    from.on("error", () => last.then(() => resolve(false)));
  });
}

function drained(to: Sink): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      to.off("drain", done).off("close", done);
      resolve();
    };
    to.on("drain", done).on("close", done);
  });
}
