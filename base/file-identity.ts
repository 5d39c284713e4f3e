import { type Stats, statSync } from "node:fs";
import { resolve } from "node:path";

/** Undefined where there is nothing to look at, for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Equal for two names of one file: also through a link, or where the file does not exist yet. */
export function identityOf(path: string): string {
  const info = statOf(path);
  return info?.ino ? `${info.dev}:${info.ino}` : resolve(path);
}

export function sameFile(a: string, b: string): boolean {
  return identityOf(a) === identityOf(b);
}
