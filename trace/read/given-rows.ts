import { UserError } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { LOST, type Row } from "../row.ts";
import type { ReadOptions } from "./input.ts";
import { parseLine } from "./parse-line.ts";
import { newExpander, type TraceEntry, warnOf } from "./read-trace.ts";
import { Skips } from "./skips.ts";

const SOURCE = "rows";

/** Rows that a program hands in. It may have parsed the lines of a compact log itself, and those are made whole. */
export async function* givenRows(
  rows: Iterable<Row> | AsyncIterable<Row>,
  options: ReadOptions,
): AsyncGenerator<TraceEntry> {
  const skips = new Skips(SOURCE, warnOf(options));
  skips.sawRow();
  using expander = newExpander();
  let position = 0;
  for await (const given of rows) {
    position++;
    // Through its text, so that the caller's object stays as it is.
    const row = !isObject(given)
      ? "it is not an object"
      : given.v > 1
      ? parseLine(JSON.stringify(given), expander, position)
      : given;
    if (typeof row === "string") {
      throw new UserError(
        `Cannot read row ${position}: ${row}. Give the file's path, or rows from readTrace.`,
      );
    }
    if (row !== given && row.event === LOST) skips.add(position, row.error ?? "it was lost");
    yield { row, source: SOURCE, position };
  }
  skips.end();
}
