import { UserError } from "../../base/errors.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { capturing, type Fetch } from "../../mcp/capture.ts";
import type { Watcher } from "../../mcp/exchange.ts";
import { explainSilence } from "./errors.ts";
import { fetchUnpooled } from "./fetch-unpooled.ts";
import { fetchWhole, type WholeResponse } from "./fetch-whole.ts";

export interface SendOptions {
  /** For one attempt, up to the last byte of its reply. */
  timeoutMs: number;
  fetch?: Fetch;
  chatId?: string;
  /** Hears of the exchange. */
  watcher?: Watcher;
  signal?: AbortSignal;
}

/** Every request of the lab to a model goes through here. Where no whole response comes, it throws a `ModelError`. */
export async function send(
  url: URL,
  given: Record<string, string>,
  body: string | undefined,
  { timeoutMs, fetch = fetchUnpooled, chatId, watcher, signal }: SendOptions,
): Promise<WholeResponse> {
  const headers = {
    "accept": "application/json",
    "user-agent": `${NAME}/${VERSION}`,
    ...body && { "content-type": "application/json" },
    ...chatId && { "x-chat-id": chatId },
    ...given,
  };
  const late = AbortSignal.timeout(Math.ceil(timeoutMs));
  const request = new Request(url, {
    method: body ? "POST" : "GET",
    headers,
    body,
    // A redirect would take the key to another host.
    redirect: "manual",
    signal: signal ? AbortSignal.any([signal, late]) : late,
  });
  try {
    return await fetchWhole(watcher ? capturing(watcher, { wire: "model" }, fetch) : fetch, request);
  } catch (error) {
    signal?.throwIfAborted();
    throw explainSilence(url.origin + url.pathname, error, late.aborted ? timeoutMs : undefined);
  }
}

export function checkKey(key: string | undefined): void {
  if (/[^ -~]/.test(key ?? "")) {
    throw new UserError("The API key holds a line break or another character that a header cannot carry.");
  }
}
