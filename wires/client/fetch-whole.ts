import { readCappedBytes } from "../../base/body.ts";
import { formatBytes } from "../../base/text.ts";
import { MAX_REPLY_BYTES, within } from "../../mcp/client/link.ts";
import type { Fetch } from "../../mcp/capture.ts";

export interface WholeResponse {
  status: number;
  headers: Headers;
  text: string;
}

/** A reply began, but cannot be read to its end. The message follows the name of the endpoint. */
export class BodyError extends Error {}

/** How long a stream may stay open after its last event. */
const AFTER_DONE_MS = 250;

/**
 * Reads a reply to its end, so that a timeout covers the body too. It does not hang up at `[DONE]`, which a trace
 * would show as a cut.
 */
export async function fetchWhole(send: Fetch, request: Request): Promise<WholeResponse> {
  // A handler that stands in for fetch need not heed the signal.
  const aborted = Promise.withResolvers<never>();
  request.signal.throwIfAborted();
  request.signal.addEventListener("abort", () => aborted.reject(request.signal.reason), { once: true });
  const read = async (): Promise<WholeResponse> => {
    const { status, headers, body } = await send(request);
    const bytes = await readCappedBytes(body && untilDone(body, request.signal), MAX_REPLY_BYTES);
    if (!bytes) throw new BodyError(`sent a reply over the limit of ${formatBytes(MAX_REPLY_BYTES)}`);
    return { status, headers, text: new TextDecoder().decode(bytes) };
  };
  return await Promise.race([read(), aborted.promise]);
}

async function* untilDone(body: ReadableStream<Uint8Array>, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const reader = body.getReader();
  const hangUp = (): Promise<void> => reader.cancel().catch(() => {});
  signal.addEventListener("abort", hangUp, { once: true });
  const decoder = new TextDecoder();
  let tail = "";
  try {
    while (!signal.aborted) {
      const finished = /\ndata: ?\[DONE\]\s*$/.test(tail);
      const next = reader.read().catch((cause) => {
        if (!finished) throw signal.aborted ? signal.reason : new BodyError("broke off its reply", { cause });
      });
      const step = await (finished ? within(AFTER_DONE_MS, next) : next);
      if (!step?.value) break;
      tail = (tail + decoder.decode(step.value, { stream: true })).slice(-32);
      yield step.value;
    }
  } finally {
    await hangUp();
  }
}
