import { Buffer } from "node:buffer";
import { type Block, Scratch } from "./scratch.ts";
import { Series } from "./series.ts";

/**
 * The series of one source. A log does not say when a writer has ended, so none can be forgotten: past a limit, those
 * that were used longest ago wait in a temporary file.
 */
export class Shelf implements Disposable {
  readonly #held = new Map<string, Series>();
  readonly #spilled = new Map<string, Block[]>();
  readonly #scratch = new Scratch();
  #heldBytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** An unknown name gives an empty series. */
  take(name: string): Series {
    const held = this.#remove(name);
    if (held) return held;
    const series = new Series();
    for (const block of this.#spilled.get(name) ?? []) {
      series.add(JSON.parse(Buffer.from(this.#scratch.read(block).buffer).toString()));
    }
    return series;
  }

  /** The newest stays in memory, whatever its size. */
  put(name: string, series: Series): void {
    for (const [oldest, { batches }] of this.#held) {
      if (this.#heldBytes + series.bytes <= this.maxBytes) break;
      const blocks = this.#spilled.get(oldest) ?? [];
      for (const batch of batches.slice(blocks.length)) {
        blocks.push(this.#scratch.append(Buffer.from(JSON.stringify(batch))));
      }
      this.#spilled.set(oldest, blocks);
      this.#remove(oldest);
    }
    this.#held.set(name, series);
    this.#heldBytes += series.bytes;
  }

  forget(name: string): void {
    this.#remove(name);
    this.#spilled.delete(name);
  }

  [Symbol.dispose](): void {
    this.#scratch[Symbol.dispose]();
  }

  #remove(name: string): Series | undefined {
    const series = this.#held.get(name);
    this.#held.delete(name);
    this.#heldBytes -= series?.bytes ?? 0;
    return series;
  }
}
