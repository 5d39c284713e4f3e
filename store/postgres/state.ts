import { createHash } from "node:crypto";
import type { State } from "../store.ts";
import type { Database } from "./database.ts";

interface Wish {
  change(current: unknown): unknown;
  ttlMs: number;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface Stored {
  value: string;
  live: boolean;
}

/**
 * Updates are compare-and-set, so an instance that dies holds no lock. An instance applies all of its waiting updates
 * of a key in one write, so only instances compete, however many clients there are.
 */
export class PostgresState implements State {
  readonly #waiting = new Map<string, Wish[]>();

  /** A value that is given no lifetime lasts for `defaultTtlMs` after its last update. */
  constructor(private readonly database: Database, private readonly defaultTtlMs: number) {}

  async get<T>(key: string): Promise<T | undefined> {
    return valueOf(await this.#read(key)) as T | undefined;
  }

  update<T>(key: string, change: (current: T | undefined) => T, ttlMs = this.defaultTtlMs): Promise<T> {
    return new Promise((resolve, reject) => {
      const wish = { change, ttlMs, resolve, reject } as Wish;
      const queue = this.#waiting.get(key);
      if (queue) queue.push(wish);
      else this.#drain(key, [wish]);
    });
  }

  async clear(prefix: string): Promise<void> {
    const start = JSON.stringify(prefix).slice(0, -1);
    await this.database.run((sql) => sql`delete from toolcall_lab.state where starts_with(key, ${start})`);
  }

  async #drain(key: string, queue: Wish[]): Promise<void> {
    this.#waiting.set(key, queue);
    try {
      while (queue.length > 0) await this.#attempt(key, queue);
    } catch (error) {
      // A write whose answer was lost may have been made, so none is repeated.
      for (const wish of queue) wish.reject(error);
    }
    this.#waiting.delete(key);
  }

  /** Takes the wishes off the queue unless another instance wrote first. */
  async #attempt(key: string, queue: Wish[]): Promise<void> {
    const stored = await this.#read(key);
    let next = stored?.live ? stored.value : undefined;
    let ttlMs: number | undefined;
    const settlements = queue.map((wish) => {
      try {
        const value = wish.change(next === undefined ? undefined : JSON.parse(next));
        next = JSON.stringify(value);
        ttlMs = wish.ttlMs;
        return () => wish.resolve(value);
      } catch (error) {
        return () => wish.reject(error);
      }
    });
    if (ttlMs !== undefined && !await this.#swap(key, stored, next!, ttlMs)) return;
    queue.splice(0, settlements.length);
    for (const settle of settlements) settle();
  }

  async #read(key: string): Promise<Stored | undefined> {
    const [stored] = await this.database.run((sql) =>
      sql<Stored[]>`select value, expires_at > now() as live from toolcall_lab.state where id = ${idOf(key)}`
    );
    return stored;
  }

  async #swap(key: string, before: Stored | undefined, value: string, ttlMs: number): Promise<boolean> {
    const { count } = await this.database.run((sql) => {
      const expiry = sql`now() + make_interval(secs => ${ttlMs / 1000})`;
      return before
        ? sql`
          update toolcall_lab.state set value = ${value}, expires_at = ${expiry}
          where id = ${idOf(key)} and value = ${before.value} and (expires_at > now()) = ${before.live}`
        : sql`
          insert into toolcall_lab.state values (${idOf(key)}, ${JSON.stringify(key)}, ${value}, ${expiry})
          on conflict do nothing`;
    });
    return count === 1;
  }
}

function valueOf(stored: Stored | undefined): unknown {
  return stored?.live ? JSON.parse(stored.value) : undefined;
}

/** A key holds a caller's chat id, which may be too long for an index, or hold what Postgres refuses as text. */
function idOf(key: string): string {
  return createHash("sha256").update(JSON.stringify(key)).digest("base64url");
}
