import { parseTree, stripComments } from "jsonc-parser";
import type * as z from "zod";
import { parseDataFile, placesIn, readTextFile } from "../../base/data-file.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { DEFAULT_MAX_DEPTH, formatPath, nestsDeeperThan, valueAt } from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";

/** One object of a BFCL file, which is JSON Lines whatever its name says. A JSON array of them is read too. */
export class BfclEntry {
  constructor(private readonly text: string, readonly place: string) {}

  parse(parser: (text: string) => unknown = JSON.parse): unknown {
    if (nestsDeeperThan(this.text, DEFAULT_MAX_DEPTH)) {
      throw this.error(`it nests deeper than the limit of ${DEFAULT_MAX_DEPTH} levels.`);
    }
    try {
      return parser(this.text);
    } catch (error) {
      throw this.error(`expected one JSON object on each line (${oneLine(reasonOf(error), 120)}).`);
    }
  }

  check<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const { path, message } = parsed.error.issues[0]!;
    const found = valueAt(value, path);
    const field = formatPath(path) || "the line";
    throw this.error(
      `${field} is ${found === undefined ? "missing" : quote(found)}: ${message.replace(/(?<!\?)$/, ".")}`,
    );
  }

  error(problem: string): UserError {
    return new UserError(`Cannot load ${this.place}: ${problem}`);
  }
}

export async function readEntries(path: string): Promise<BfclEntry[]> {
  const written = await readTextFile(path);
  const text = stripComments(written.replace(/^[ \t]*#.*/gm, (line) => " ".repeat(line.length)), " ");
  const place = placesIn(path, text);
  if (!/^\s*\[/.test(text)) {
    return Array.from(
      text.matchAll(/\S[^\r\n]*/g),
      (line) => new BfclEntry(line[0].trim(), place(line.index)),
    );
  }
  parseDataFile(text, path);
  return (parseTree(text)?.children ?? [])
    .map(({ offset, length }) => new BfclEntry(text.slice(offset, offset + length), place(offset)));
}
