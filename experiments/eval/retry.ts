import { sleep } from "../../base/sleep.ts";
import { ModelError } from "../../wires/client/errors.ts";
import { fetchUnpooled } from "../../wires/client/fetch-unpooled.ts";
import type { Fetch } from "../../mcp/capture.ts";

/** A longer wait means that a quota is used up. */
const MAX_WAIT_MS = 5 * 60_000;
const FIRST_WAIT_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const RETRIES_AFTER_A_FAULT = 2;

export interface RetryOptions {
  /** Further attempts after a 429. Other passing faults get at most two. */
  retries: number;
  /** Replaces the advice on a refused key. */
  keyAdvice?: string;
  onWait?: (ms: number) => void;
  fetch?: Fetch;
}

interface SendOptions {
  /** Ends a wait, and never a request that is under way. */
  signal?: AbortSignal;
  /** Can hold a failure to be final. */
  mayRetry?: (error: ModelError) => Promise<boolean>;
}

/** Paces the requests to one model. A Retry-After holds back all of them, not only the one that got it. */
export class Pacer {
  #notBefore = 0;
  readonly #quota = new AbortController();

  constructor(private readonly options: RetryOptions) {}

  /** The refusal that said that the quota is used up, once there has been one. */
  get noQuota(): ModelError | undefined {
    return this.#quota.signal.reason;
  }

  /** For the endpoint to send with, since its errors do not carry the headers. */
  readonly fetch: Fetch = async (request) => {
    const response = await (this.options.fetch ?? fetchUnpooled)(request);
    const wait = [429, 503].includes(response.status) ? retryAfterMs(response.headers) : undefined;
    if (wait !== undefined) this.#notBefore = Math.max(this.#notBefore, Date.now() + wait);
    return response;
  };

  async send<T>(attempt: () => Promise<T>, { signal, mayRetry }: SendOptions = {}): Promise<T> {
    const { retries, onWait, keyAdvice } = this.options;
    const endsWait = AbortSignal.any([this.#quota.signal, ...signal ? [signal] : []]);
    for (let [failures, faults] = [0, 0];; failures++) {
      await this.#waitForTurn(endsWait);
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        if (keyAdvice && error.status === 401) {
          error.message = error.message.replace(/Check the key.*/, keyAdvice);
        }
        if (error.final === "no_quota") this.#quota.abort(error);
        if (error.final || error.kind === "timeout" || !mayPass(error)) throw error;
        if (error.status !== 429) faults++;
        if (failures >= retries || faults > RETRIES_AFTER_A_FAULT || await mayRetry?.(error) === false) {
          throw error;
        }
      }
      if (this.#notBefore > Date.now()) continue;
      // Without the jitter, requests that were refused together would come back together.
      const ms = Math.min(FIRST_WAIT_MS * 2 ** failures, MAX_BACKOFF_MS) * (1 - Math.random() / 4);
      onWait?.(ms);
      await sleep(ms, endsWait);
    }
  }

  async #waitForTurn(signal?: AbortSignal): Promise<void> {
    for (let ms; (ms = this.#notBefore - Date.now()) > 0;) {
      if (ms > MAX_WAIT_MS) {
        const wait = `The endpoint asks for a wait of ${Math.ceil(ms / 60_000)} minutes.`;
        throw new ModelError("refused", `${wait} Check the quota, or run this again later.`, 429);
      }
      this.options.onWait?.(ms);
      await sleep(ms, signal);
    }
  }
}

/** Whether the same request may well get a reply later. */
function mayPass({ kind, status = 0 }: ModelError): boolean {
  return kind !== "refused" || status >= 500 || [408, 409, 429].includes(status);
}

/** Seconds or a date, or OpenAI's header in milliseconds. */
export function retryAfterMs(headers: Headers, now: number = Date.now()): number | undefined {
  const [exact, stated] = [headers.get("retry-after-ms") ?? "", headers.get("retry-after") ?? ""];
  const isNumber = /^\d+(\.\d+)?$/;
  if (isNumber.test(exact)) return Number(exact);
  if (isNumber.test(stated)) return Number(stated) * 1000;
  const date = /GMT$/.test(stated) ? Date.parse(stated) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
