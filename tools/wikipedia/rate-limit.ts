import { LRUCache } from "lru-cache";

const WINDOW_MS = 60_000;
const MAX_CLIENTS = 10_000;

/** Asking is apart from counting, so that a use which any limit refuses is charged to none. */
export interface RateLimit {
  /** 0 if the client may go on. */
  secondsToWait(client: string): number;
  count(client: string): void;
}

/** A sliding window for each client. 0 is no limit. */
export function rateLimit(perMinute: number, now: () => number): RateLimit {
  if (perMinute <= 0) return { secondsToWait: () => 0, count() {} };
  const uses = new LRUCache<string, number[]>({ maxSize: MAX_CLIENTS, sizeCalculation: () => 1 });
  const recent = (client: string): number[] =>
    (uses.get(client) ?? []).filter((at) => at > now() - WINDOW_MS);
  return {
    secondsToWait(client) {
      const times = recent(client);
      return times.length < perMinute ? 0 : Math.ceil((times[0]! + WINDOW_MS - now()) / 1000);
    },
    count: (client) => void uses.set(client, [...recent(client), now()]),
  };
}
