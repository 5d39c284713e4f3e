import { LRUCache } from "lru-cache";

const WINDOW_MS = 60_000;
const MAX_CLIENTS = 10_000;

/**
 * A sliding window for each client. The function it returns counts one use and gives 0, or refuses and gives
 * the seconds to wait. A refusal is not counted, so a client that keeps asking still gets its turn.
 */
export function rateLimit(perMinute: number, now: () => number): (client: string) => number {
  if (perMinute <= 0) return () => 0;
  const uses = new LRUCache<string, number[]>({ maxSize: MAX_CLIENTS, sizeCalculation: () => 1 });
  return (client) => {
    const time = now();
    const recent = (uses.get(client) ?? []).filter((at) => at > time - WINDOW_MS);
    if (recent.length >= perMinute) return Math.ceil(((recent[0] ?? time) + WINDOW_MS - time) / 1000);
    uses.set(client, [...recent, time]);
    return 0;
  };
}
