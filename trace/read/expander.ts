import { asObject, isObject, type JsonObject, nestsDeeperThan, tryParse } from "../../base/json.ts";
import { BODIES, checksumOf, type Compact } from "../compactor.ts";
import type { Series } from "./series.ts";
import { Shelf } from "./shelf.ts";

const MAX_HELD_BYTES = 128 * 2 ** 20;

/** Gives the compact lines of one source their long fields back. It has to see them in their order. */
export class Expander implements Disposable {
  readonly #shelf = new Shelf(MAX_HELD_BYTES);

  constructor(private readonly limits: { length: number; depth: number }) {}

  [Symbol.dispose](): void {
    this.#shelf[Symbol.dispose]();
  }

  /** Makes a line's members those of a whole row, in place. Else it says in a few words why it cannot. */
  expand(line: JsonObject, position: number): string | undefined {
    const { compact, crc32: sum } = line;
    if (!isCompact(compact) || checksumOf([JSON.stringify(compact)]) !== sum) {
      return "it is damaged or was edited: its checksum does not fit";
    }
    delete line.compact;
    delete line.crc32;
    if (compact.after !== undefined) this.#shelf.forget(compact.after);
    const series = this.#shelf.take(compact.series);
    series.add({ first: compact.first, pieces: compact.pieces, position });
    const fault = this.#fill(line, compact.fields, series);
    this.#shelf.put(compact.series, series);
    return fault;
  }

  #fill(line: JsonObject, fields: Compact["fields"], series: Series): string | undefined {
    let room = this.limits.length;
    for (const [field, id] of Object.entries(fields)) {
      const spelled = series.spell(id, room);
      if ("fault" in spelled) return spelled.fault;
      const { text } = spelled;
      room -= text.length;
      const [side, key] = BODIES.find((path) => path.join(".") === field) ?? [];
      const [holder, name] = side ? [asObject(line[side]), key!] : [line, field];
      if (!Object.hasOwn(holder, name) || holder[name] !== null) {
        return "it is damaged: a long field has no place";
      }
      const value = side ? text : nestsDeeperThan(text, this.limits.depth) ? undefined : tryParse(text);
      if (value === undefined) return "a long field is not valid JSON, or nests too deep";
      holder[name] = value;
    }
  }
}

function isCompact(value: unknown): value is Compact {
  const { series, after = "", first, pieces, fields } = asObject(value);
  const areNumbers = (list: unknown): boolean => Array.isArray(list) && list.every(Number.isSafeInteger);
  return typeof series === "string" && typeof after === "string" && Number.isSafeInteger(first) &&
    Array.isArray(pieces) && pieces.every((piece) => typeof piece === "string" || areNumbers(piece)) &&
    isObject(fields) && areNumbers(Object.values(fields));
}
