/**
 * The driver reads PGSSLMODE itself, but reports `disable` just as it reports no mode, for which the store prefers
 * TLS. In the URL the store can see it.
 */
export function withDisabledTls(database: string | undefined): string | undefined {
  const mode = Deno.env.get("PGSSLMODE") || Deno.env.get("PGSSL");
  const url = mode === "disable" || mode === "false" ? URL.parse(database ?? "") : null;
  if (!url || url.searchParams.has("sslmode") || url.searchParams.has("ssl")) return database;
  url.searchParams.set("sslmode", "disable");
  return url.href;
}
