import { isAbsolute, join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { NAME } from "../../base/version.ts";

/** Undefined where the environment names no folder of the user's. */
export function loginsPath(env = Deno.env.toObject(), os: string = Deno.build.os): string | undefined {
  const { XDG_CONFIG_HOME: xdg, APPDATA, HOME } = env;
  const own = os === "windows"
    ? APPDATA
    : HOME && join(HOME, os === "darwin" ? "Library/Application Support" : ".config");
  // The XDG specification has a relative path ignored.
  const folder = xdg && isAbsolute(xdg) ? xdg : own;
  return folder ? join(folder, NAME, "logins.json") : undefined;
}

export function requireLoginsPath(): string {
  const path = loginsPath();
  if (path) return path;
  throw new UserError("There is no folder to keep logins in. Set HOME or XDG_CONFIG_HOME.");
}
