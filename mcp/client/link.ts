import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import type { Advice } from "../../base/advice.ts";
import { sleep } from "../../base/sleep.ts";
import { formatBytes } from "../../base/text.ts";
import { isRequest } from "../jsonrpc.ts";
import { ConnectionError } from "./errors.ts";

/** A transport for the SDK that hands it sealed replies (see sealed.ts), and can explain its own failures. */
export interface Link extends Transport {
  /** How messages name the server. */
  readonly label: string;
  /** Whether to open the stream on which an HTTP server asks outside any request. */
  listens?: boolean;
  /** What to check when the server stays silent. */
  silenceHint: (advice: Advice) => string;
  /** The SDK calls `close` when a handshake fails, but a link may be tried again. Only `end` ends it. */
  end(): Promise<void>;
}

export const MAX_REPLY_BYTES = 64 * 2 ** 20;

export function tooLarge(label: string): ConnectionError {
  return new ConnectionError(
    "reply",
    `${label} sent a reply over the limit of ${formatBytes(MAX_REPLY_BYTES)}.`,
  );
}

export function timedOut(link: Link, method: string, ms: number): ConnectionError {
  const problem = `Timed out: ${link.label} did not answer ${method} within ${Math.round(ms) / 1000} s.`;
  return new ConnectionError("timeout", problem, undefined, link.silenceHint);
}

/** Ends one pending request of the SDK with a local error, which `explain` takes out again. */
export function failure(id: string | number, error: ConnectionError): JSONRPCMessage {
  return { jsonrpc: "2.0", id, error: { code: 0, message: error.message, data: error } };
}

export function requestId(message: object): string | number | undefined {
  return isRequest(message) ? message.id : undefined;
}

/** What the work gives, or undefined where it takes longer. The work itself goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const timer = new AbortController();
  try {
    return await Promise.race([work, sleep(ms, timer.signal).then(() => undefined)]);
  } finally {
    timer.abort();
  }
}
