import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { statOf } from "../../../base/file-identity.ts";
import { isObject } from "../../../base/json.ts";

/** The top of the Git checkout that the lab was started in, or else that folder itself. */
export function checkoutFolder(start = resolve()): string {
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (statOf(join(folder, ".git"))) return folder;
  }
  return start;
}

/** Replaces folders in every text and key of a value. A value that names none comes back as it is. */
export class FolderSwap {
  readonly #replacements = new Map<string, string>();
  readonly #folders?: RegExp;

  constructor(pairs: [from: string, to: string][]) {
    for (const pair of pairs) {
      const [from, to] = pair.map((folder) => spellingsOf(folder.replace(/[\\/]+$/, "")));
      // Every path starts with the top of the file system.
      if (!from![0] || !to![0]) continue;
      for (const [i, spelling] of from!.entries()) {
        if (!this.#replacements.has(spelling)) this.#replacements.set(spelling, to![i]!);
      }
    }
    const longestFirst = [...this.#replacements.keys()].sort((a, b) => b.length - a.length);
    if (longestFirst.length === 0) return;
    // Whole names only: /srv/app is not in /srv/app2 or /old/srv/app. JSON inside text spells a line break \n.
    const [start, end] = [String.raw`(?<=^|[^\p{L}\d_.~-]|\\[nrt])`, String.raw`(?!\.?[\p{L}\d_-])`];
    this.#folders = new RegExp(`${start}(?:${longestFirst.map(RegExp.escape).join("|")})${end}`, "gu");
  }

  isIn(value: unknown): boolean {
    if (!this.#folders) return false;
    if (typeof value === "string") return value.search(this.#folders) !== -1;
    if (Array.isArray(value)) return value.some((item) => this.isIn(item));
    return isObject(value) && this.isIn(Object.entries(value));
  }

  apply<Value>(value: Value): Value {
    return this.isIn(value) ? this.#swapped(value) as Value : value;
  }

  #swapped(value: unknown): unknown {
    if (typeof value === "string") {
      return value.replace(this.#folders!, (from) => this.#replacements.get(from)!);
    }
    if (Array.isArray(value)) return value.map((item) => this.#swapped(item));
    return isObject(value)
      ? Object.fromEntries(this.#swapped(Object.entries(value)) as [string, unknown][])
      : value;
  }
}

/** As it is, inside JSON text, and as a URI. */
function spellingsOf(folder: string): string[] {
  return [folder, JSON.stringify(folder).slice(1, -1), folder && pathToFileURL(folder).href];
}

/** The folders of a recording, and where they are now. */
export interface MovedPaths {
  toRecorded: FolderSwap;
  toCurrent: FolderSwap;
}

/** Undefined where nothing has moved. */
export function movedPaths(paths: Record<string, string> = {}): MovedPaths | undefined {
  const pairs = Object.entries(paths).map((
    [was, now],
  ): [string, string] => [was, resolve(checkoutFolder(), now)]);
  if (pairs.every(([was, now]) => was === now)) return undefined;
  return {
    toCurrent: new FolderSwap(pairs),
    toRecorded: new FolderSwap(pairs.map(([was, now]) => [now, was])),
  };
}
