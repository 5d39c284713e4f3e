import { UserError } from "../../base/errors.ts";
import type { Store } from "../store.ts";
import { causeOf, Database } from "./database.ts";
import { migrate } from "./migrations.ts";
import { PostgresRows } from "./rows.ts";
import { PostgresState } from "./state.ts";
import { type Retention, Sweeper } from "./sweeper.ts";
import { mayRetryWithoutTls } from "./tls.ts";

/** A store that instances share. It creates or upgrades its own schema. */
export async function openPostgres(
  url: string,
  retention: Retention,
  warn: (text: string) => void,
): Promise<Required<Store>> {
  const { database, sessionSecret } = await connect(url, warn);
  const sweeper = new Sweeper(database, retention);
  const rows = new PostgresRows(database, sweeper);
  // An instance on Deno Deploy may never live to its first timer.
  sweeper.sweep();
  return {
    state: new PostgresState(database, retention.maxAgeMs),
    rows,
    sessionSecret,
    async close() {
      await rows.close();
      await sweeper.close();
      await database.close();
    },
  };
}

async function connect(
  url: string,
  warn: (text: string) => void,
  causeWithTls?: string,
): Promise<{ database: Database; sessionSecret: string }> {
  let database: Database | undefined;
  try {
    // This reads the certificate files that the URL names.
    database = new Database(url, warn, causeWithTls !== undefined);
    await migrate(database.sql);
    const [shared] = await database.sql`select session_secret from toolcall_lab.shared`;
    return { database, sessionSecret: shared!.session_secret };
  } catch (error) {
    if (error instanceof UserError && !database) throw error;
    await database?.close();
    const last = causeOf(error);
    if (database && mayRetryWithoutTls(database.sql, error)) return await connect(url, warn, last);
    const cause = (causeWithTls ?? last) === last ? last : `${causeWithTls}. Without TLS: ${last}`;
    const place = database ? ` at ${database.place}` : "";
    throw new UserError(`Cannot use the database${place} (--database): ${cause}.${hintFor(cause)}`);
  }
}

function hintFor(cause: string): string {
  // Other drivers' options, such as Prisma's ?schema=, go to the server as settings.
  if (cause.includes("configuration parameter")) return " Remove it from the URL's query.";
  if (/self.signed|unable to (get|verify)/.test(cause)) {
    return " To trust it, add sslrootcert=FILE to the URL.";
  }
  return /no encryption$|not support SSL/.test(cause) && !cause.includes("Without TLS")
    ? " Check sslmode in the URL, and PGSSLMODE."
    : "";
}
