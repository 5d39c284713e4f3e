// Where the driver's choice of TLS differs from that of libpq, which is what a Postgres URL is written for.
import { asObject } from "../../base/json.ts";
import type { Sql } from "./database.ts";

/** The driver turns TLS on or off by each of these, and an option of ours would override them. */
const PARAMETERS = ["sslmode", "ssl", "sslrootcert", "sslcert", "sslkey"];
const VARIABLES = ["PGSSLMODE", "PGSSL"];

/** The driver's own default is never to try TLS. */
export function defaultSslMode({ searchParams }: URL): "prefer" | undefined {
  const chosen = PARAMETERS.some((name) => searchParams.has(name)) ||
    VARIABLES.some((name) => Deno.env.get(name));
  return chosen ? undefined : "prefer";
}

/** The driver goes without TLS only where the server offers none, and not where the offer then fails. */
export function mayRetryWithoutTls({ options: { ssl } }: Sql, error: unknown): boolean {
  // 28000 is the refusal of pg_hba.conf. A wrong password has another code, and is not sent again in the clear.
  return (ssl === "prefer" || ssl === "allow") &&
    /^(28000$|ERR_(SSL|TLS)_)/.test(String(asObject(error).code));
}
