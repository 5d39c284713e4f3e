/** Everything that outlives a request. */
export interface Store {
  state: State;
  rows: Rows;
  /** The same for all the instances that share the store. */
  sessionSecret?: string;
  close?(): Promise<void>;
}

/** The store cannot be used for now. The message is fit for any caller. */
export class StoreFailure extends Error {}

/** Small JSON values by key. */
export interface State {
  get<T>(key: string): Promise<T | undefined>;
  /** Atomic. `change` must be pure and return a new value, since a shared store may have to run it again. */
  update<T>(key: string, change: (current: T | undefined) => T, ttlMs?: number): Promise<T>;
  clear(prefix: string): Promise<void>;
}

/** Trace rows as JSON text, in the order of their arrival. The scope of unscoped traffic is the empty string. */
export interface Rows {
  append(scope: string, line: string): void | Promise<void>;
  /** The rows of a scope whose position is above `after`. Positions start at 1 and are never reused. */
  read(scope: string, after?: number): AsyncIterable<StoredRow>;
  clear(scope: string): Promise<void>;
  /** How many rows of a scope were given up to stay within the limit, since it was last cleared. */
  dropped(scope: string): Promise<number>;
}

export interface StoredRow {
  position: number;
  line: string;
}
