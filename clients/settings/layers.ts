// For finding and merging the files that make up a client's settings.
import { dirname, join } from "node:path";
import { statOf } from "../../base/file-identity.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../base/json.ts";
import type { Surroundings } from "./rules.ts";

export function homeOf({ env }: Pick<Surroundings, "env">): string {
  return env.HOME ?? env.USERPROFILE ?? "";
}

/** From the root of the file system down to this folder. */
export function foldersDownTo(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...foldersDownTo(dirname(folder)), folder];
}

/** From the root of the Git repository down to this folder. Undefined outside one. */
export function repositoryDownTo(folder: string): string[] | undefined {
  const folders = foldersDownTo(folder);
  const root = folders.findLastIndex((folder) => statOf(join(folder, ".git")));
  return root === -1 ? undefined : folders.slice(root);
}

/** Objects are merged at every depth. Of all else, the later wins. */
export function deepMerged(layers: JsonObject[]): JsonObject {
  const members = Map.groupBy(layers.flatMap(Object.entries), ([key]) => key);
  return Object.fromEntries(Array.from(members, ([key, entries]) => {
    const values = entries.map(([, value]) => value);
    return [key, isObject(values.at(-1)) ? deepMerged(values.filter(isObject)) : values.at(-1)];
  }));
}

/** The `mcpServers` of all, where a later entry replaces the whole of an earlier one. */
export function serversOf(...layers: JsonObject[]): JsonObject {
  return Object.fromEntries(layers.flatMap(({ mcpServers }) => Object.entries(asObject(mcpServers))));
}

/** Whether `mcp.allowed` or `mcp.excluded` keeps a server out. */
export function isExcluded(server: string, { mcp }: JsonObject): boolean {
  const { allowed, excluded } = asObject(mcp);
  return asArray(excluded).includes(server) ||
    (asArray(allowed).length > 0 && !asArray(allowed).includes(server));
}

/** Each value of a flag, and the position of the word that holds it. `takesList` is for `--flag A B`. */
export function flagValues(
  args: string[],
  names: string[],
  takesList = false,
): { at: number; value: string }[] {
  const found = [];
  let open = false;
  for (const [at, word] of args.entries()) {
    if (word === "--") break;
    const [name, value] = word.split(/=(.*)/s);
    if (open && !word.startsWith("-")) {
      found.push({ at, value: word });
      open = takesList;
    } else {
      open = names.includes(word);
      if (value !== undefined && names.includes(name!)) found.push({ at, value });
    }
  }
  return found;
}
