// What differs on Deno Deploy, where nobody passes a flag.
import type { LabSettings } from "../../app/settings.ts";

function onDeploy(): boolean {
  return Deno.env.get("DENO_DEPLOY") === "true";
}

/** Elsewhere `DATABASE_URL` may be some other program's database. */
export function deployDefaults(): Partial<Pick<LabSettings, "host" | "database">> {
  if (!onDeploy()) return {};
  return { host: "0.0.0.0", database: Deno.env.get("DATABASE_URL")?.trim() || undefined };
}

/** What will go wrong, among several short-lived instances, for want of a setting. */
export function deployWarnings({ sessionSecret, database, token }: LabSettings): string[] {
  if (!onDeploy()) return [];
  return [
    !sessionSecret && !database &&
    "MCP_SESSION_SECRET is not set, so each instance answers 404 to the sessions of the others. " +
      "Set it to a long random text, or assign a database.",
    !token && "LAB_TOKEN is not set, so /traces and the admin routes are closed.",
    !database && "No database is assigned, so each instance has its own trace and scenario state.",
  ].filter((warning) => warning !== false);
}
