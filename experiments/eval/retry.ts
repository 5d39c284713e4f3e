import pRetry from "p-retry";
import { sleep } from "../../base/sleep.ts";
import { ModelError } from "../../wires/client/errors.ts";

/** A longer wait means that a quota is used up. */
const MAX_WAIT_MS = 5 * 60_000;
/** Without the jitter, requests that were refused together would come back together. */
const BACKOFF = { minTimeout: 300, maxTimeout: 30_000, randomize: true };
const RETRIES_AFTER_A_FAULT = 2;

export interface RetryOptions {
  /** Further attempts after a 429. Other passing faults get at most two. */
  retries: number;
  onWait?: (ms: number) => void;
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

  send<T>(attempt: () => Promise<T>, { signal, mayRetry }: SendOptions = {}): Promise<T> {
    const { retries, onWait } = this.options;
    const endsWait = AbortSignal.any([this.#quota.signal, ...signal ? [signal] : []]);
    // p-retry drops an answer that comes after its signal aborts, so its own can abort only during a backoff.
    const backoff = new AbortController();
    const endBackoff = (): void => backoff.abort(endsWait.reason);
    let faults = 0;
    return pRetry(async () => {
      endsWait.removeEventListener("abort", endBackoff);
      await this.#waitForTurn(endsWait);
      return await attempt().catch((error) => this.#heed(error));
    }, {
      ...BACKOFF,
      retries,
      signal: backoff.signal,
      // A Retry-After takes the place of the backoff.
      shouldConsumeRetry: () => this.#notBefore <= Date.now(),
      async shouldRetry({ error, attemptNumber, retryDelay }): Promise<boolean> {
        if (!(error instanceof ModelError) || !mayPass(error) || attemptNumber > retries) return false;
        if (error.status !== 429 && ++faults > RETRIES_AFTER_A_FAULT) return false;
        if (await mayRetry?.(error) === false) return false;
        if (retryDelay > 0) onWait?.(retryDelay);
        endsWait.throwIfAborted();
        endsWait.addEventListener("abort", endBackoff);
        return true;
      },
    });
  }

  #heed(error: unknown): never {
    const { final, retryAfterMs = 0 } = error instanceof ModelError ? error.details : {};
    if (final === "no_quota") this.#quota.abort(error);
    this.#notBefore = Math.max(this.#notBefore, Date.now() + retryAfterMs);
    throw error;
  }

  async #waitForTurn(signal?: AbortSignal): Promise<void> {
    for (let ms; (ms = this.#notBefore - Date.now()) > 0;) {
      if (ms > MAX_WAIT_MS) {
        const wait = `The endpoint asks for a wait of ${Math.ceil(ms / 60_000)} minutes.`;
        const hint = "Check the quota, or run this again later.";
        throw new ModelError("refused", wait, 429, { hint, final: "no_retry" });
      }
      this.options.onWait?.(ms);
      await sleep(ms, signal);
    }
  }
}

/** Whether the same request may well get a reply later. */
function mayPass({ kind, status = 0, details }: ModelError): boolean {
  if (details.final || kind === "timeout") return false;
  return kind !== "refused" || status >= 500 || [408, 409, 429].includes(status);
}
