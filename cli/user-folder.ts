import { isAbsolute, join } from "node:path";
import { NAME } from "../base/version.ts";

const FOLDERS = {
  config: {
    xdg: "XDG_CONFIG_HOME",
    windows: "APPDATA",
    darwin: "Library/Application Support",
    other: ".config",
  },
  cache: { xdg: "XDG_CACHE_HOME", windows: "LOCALAPPDATA", darwin: "Library/Caches", other: ".cache" },
};

/** The lab's folder among the user's settings or caches. Undefined where the environment names none. */
export function userFolder(
  kind: keyof typeof FOLDERS,
  env = Deno.env.toObject(),
  os: string = Deno.build.os,
): string | undefined {
  const { xdg, windows, darwin, other } = FOLDERS[kind];
  const own = os === "windows" ? env[windows] : env.HOME && join(env.HOME, os === "darwin" ? darwin : other);
  // The XDG specification has a relative path ignored.
  const folder = env[xdg] && isAbsolute(env[xdg]) ? env[xdg] : own;
  return folder ? join(folder, NAME) : undefined;
}
