import { setTimeout } from "node:timers/promises";

/** The longest wait that a timer can hold. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Waits, and rejects with the signal's reason as soon as it aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(Math.min(ms, MAX_TIMER_MS), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
