import postgres from "postgres";
import { reasonOf, UserError } from "../../base/errors.ts";
import { StoreFailure } from "../store.ts";
import { defaultSslMode } from "./tls.ts";

export type Sql = postgres.Sql;

/** A call during an outage waits this long for its state, and as long again for its row. */
const TIMEOUT_SECONDS = 5;

/** A pool of connections, whose outages are told once and whose errors name no host or password. */
export class Database {
  readonly sql: Sql;
  /** The address without credentials, for the operator. */
  readonly place: string;
  #down = false;

  /** `plain` turns TLS off, whatever the URL says. */
  constructor(url: string, readonly warn: (text: string) => void, plain = false) {
    const parsed = URL.parse(url);
    if (!parsed || !/^postgres(ql)?:$/.test(parsed.protocol)) {
      throw new UserError(
        "Bad value for --database: expected postgres://USER:PASSWORD@HOST:PORT/NAME. " +
          "Percent-encode any / ? # or @ in the password.",
      );
    }
    this.place = parsed.host + parsed.pathname;
    this.sql = postgres(url, {
      ssl: plain ? false : defaultSslMode(parsed),
      // Hosted databases allow few connections, and their poolers may lose a prepared statement.
      max: 5,
      prepare: false,
      fetch_types: false,
      idle_timeout: 60,
      connect_timeout: TIMEOUT_SECONDS,
      query_timeout: TIMEOUT_SECONDS,
      cancel_timeout: 1,
      backoff: () => 0.2,
      onnotice() {},
      connection: { application_name: "toolcall-lab" },
    });
  }

  async run<T>(work: (sql: Sql) => PromiseLike<T>): Promise<T> {
    try {
      const result = await work(this.sql);
      if (this.#down) this.warn(`The database at ${this.place} works again.`);
      this.#down = false;
      return result;
    } catch (error) {
      if (!this.#down) this.warn(`The database at ${this.place} failed: ${causeOf(error)}. Still trying.`);
      this.#down = true;
      throw new StoreFailure(
        "The lab's database is unavailable. Try again: the lab reconnects by itself, and its log has the cause.",
      );
    }
  }

  close(): Promise<void> {
    return this.sql.end({ timeout: 1 });
  }
}

/** A name with several addresses fails with one error for each, and no message. */
export function causeOf(error: unknown): string {
  return reasonOf(error instanceof AggregateError ? error.errors[0] : error);
}
