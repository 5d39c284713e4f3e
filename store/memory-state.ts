import { LRUCache } from "lru-cache";
import type { State } from "./store.ts";

const MAX_BYTES = 64 * 2 ** 20;
const ENTRY_OVERHEAD_BYTES = 200;

export class MemoryState implements State {
  readonly #values = new LRUCache<string, { value: unknown; expiresAt: number }>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ value }, key) => key.length + JSON.stringify(value).length + ENTRY_OVERHEAD_BYTES,
  });

  constructor(private readonly now: () => number = Date.now) {}

  get<T>(key: string): Promise<T | undefined> {
    return Promise.resolve(this.#current<T>(key));
  }

  update<T>(key: string, change: (current: T | undefined) => T, ttlMs = Infinity): Promise<T> {
    const value = change(this.#current<T>(key));
    this.#values.set(key, { value, expiresAt: this.now() + ttlMs });
    return Promise.resolve(value);
  }

  clear(prefix: string): Promise<void> {
    for (const key of [...this.#values.keys()]) if (key.startsWith(prefix)) this.#values.delete(key);
    return Promise.resolve();
  }

  #current<T>(key: string): T | undefined {
    const entry = this.#values.get(key);
    return entry && entry.expiresAt > this.now() ? entry.value as T : undefined;
  }
}
