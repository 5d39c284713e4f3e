import { UserError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";

const MAX_WARNINGS = 10;

/** Reports the lines that hold no row. It holds its warnings until there is a row, since a file with none gets one error instead. */
export class Skips {
  #count = 0;
  #held: [place: string, reason: string][] | undefined = [];

  constructor(private readonly source: string, private readonly warn: (message: string) => void) {}

  add(position: number, reason: string): void {
    if (++this.#count > MAX_WARNINGS) return;
    const place = `${this.source}:${position}`;
    if (this.#held) this.#held.push([place, reason]);
    else this.#report(place, reason);
  }

  sawRow(): void {
    this.#held?.forEach(([place, reason]) => this.#report(place, reason));
    this.#held = undefined;
  }

  end(): void {
    const [place, reason] = this.#held?.[0] ?? [];
    if (place) {
      throw new UserError(
        `Cannot read ${place}: ${reason}. No line holds a row. A trace is JSON Lines (one row a line) or HAR.`,
      );
    }
    if (this.#count > MAX_WARNINGS) {
      this.warn(`${this.source}: skipped ${plural(this.#count, "line")} in all.`);
    }
  }

  #report(place: string, reason: string): void {
    this.warn(`Skipped ${place}: ${reason}.`);
  }
}
