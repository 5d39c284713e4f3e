import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { userFolder } from "../user-folder.ts";

/** Undefined where the environment names no folder of the user's. */
export function loginsPath(env = Deno.env.toObject(), os: string = Deno.build.os): string | undefined {
  const folder = userFolder("config", env, os);
  return folder && join(folder, "logins.json");
}

export function requireLoginsPath(): string {
  const path = loginsPath();
  if (path) return path;
  throw new UserError("There is no folder to keep logins in. Set HOME or XDG_CONFIG_HOME.");
}
