import { UserError } from "../../base/errors.ts";
import type { Store } from "../store.ts";
import { causeOf, Database } from "./database.ts";
import { migrate } from "./migrations.ts";
import { PostgresRows } from "./rows.ts";
import { PostgresState } from "./state.ts";
import { type Retention, Sweeper } from "./sweeper.ts";

/** A store that instances share. It creates or upgrades its own schema. */
export async function openPostgres(
  url: string,
  retention: Retention,
  warn: (text: string) => void,
): Promise<Required<Store>> {
  const database = new Database(url, warn);
  let sessionSecret: string;
  try {
    await migrate(database.sql);
    sessionSecret = (await database.sql`select session_secret from toolcall_lab.shared`)[0]!.session_secret;
  } catch (error) {
    await database.close();
    const cause = causeOf(error);
    // Other drivers' options, such as Prisma's ?schema=, go to the server as settings.
    const hint = cause.includes("configuration parameter") ? " Remove it from the URL's query." : "";
    throw new UserError(`Cannot use the database at ${database.place} (--database): ${cause}.${hint}`);
  }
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
