import { UserError } from "../../base/errors.ts";
import { formatBytes } from "../../base/text.ts";
import type { State } from "../../store/store.ts";
import type { Located } from "./mock.ts";

const MAX_OVERRIDES = 1000;
export const MAX_OVERRIDE_BYTES = 4 * 2 ** 20;

/** An entry that a test added at run time. Its `source` is `override:ID`. */
export type Override<Entry> = Located<Entry> & { id: string };

export type OverrideSection = "rules" | "faults" | "model";

const NONE: readonly never[] = [];

/** The rules, faults or scripted replies that were added to each scope. They are in the store, so a reset removes them. */
export class Overrides<Entry extends object> {
  constructor(private readonly store: State, private readonly section: OverrideSection) {}

  /** The latest additions come first. */
  async list(scope: string): Promise<readonly Override<Entry>[]> {
    return await this.store.get<Override<Entry>[]>(this.#key(scope)) ?? NONE;
  }

  async add(scope: string, entries: readonly Entry[]): Promise<Override<Entry>[]> {
    const added = entries.map((entry) => {
      const id = crypto.randomUUID().slice(0, 8);
      return { id, source: `override:${id}`, ...entry };
    });
    await this.store.update<Override<Entry>[]>(this.#key(scope), (earlier = []) => {
      const all = [...added, ...earlier];
      if (all.length <= MAX_OVERRIDES && JSON.stringify(all).length <= MAX_OVERRIDE_BYTES) return all;
      throw new UserError(
        `A scope holds at most ${MAX_OVERRIDES} added ${entriesOf(this.section)}, of ${
          formatBytes(MAX_OVERRIDE_BYTES)
        } ` +
          "in all. Remove some, reset the scope, or put them in a mock file.",
      );
    });
    return added;
  }

  /** Removes one, or without an id all. Gives how many there were. */
  async remove(scope: string, id?: string): Promise<number> {
    const goes = (entry: Override<Entry>): boolean => id === undefined || entry.id === id;
    const count = (await this.list(scope)).filter(goes).length;
    await this.store.update<Override<Entry>[]>(
      this.#key(scope),
      (all = []) => all.filter((one) => !goes(one)),
    );
    return count;
  }

  #key(scope: string): string {
    return `mock:${scope}:overrides:${this.section}`;
  }
}

export function entriesOf(section: OverrideSection): string {
  return section === "model" ? "replies" : section;
}
