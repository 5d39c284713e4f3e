// Where the driver's choice of TLS differs from that of libpq, which is what a Postgres URL is written for.
import postgres from "postgres";
import { asObject } from "../../base/json.ts";

/** The driver's own default is never to try TLS. An option of ours would override a mode that the user chose. */
export function defaultSslMode(url: URL): "prefer" | undefined {
  // A pool connects on its first query, so this only shows what the driver made of the URL and of PGSSLMODE.
  const chosen = url.searchParams.has("sslmode") || url.searchParams.has("ssl") ||
    postgres(url.href).options.ssl;
  return chosen ? undefined : "prefer";
}

/** The driver goes without TLS only where the server offers none, and not where the offer then fails. */
export function mayRetryWithoutTls({ options: { ssl } }: postgres.Sql, error: unknown): boolean {
  // 28000 is the refusal of pg_hba.conf. A wrong password has another code, and is not sent again in the clear.
  return (ssl === "prefer" || ssl === "allow") &&
    /^(28000$|ERR_(SSL|TLS)_)/.test(String(asObject(error).code));
}
