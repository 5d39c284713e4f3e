import { Buffer } from "node:buffer";
import type { Timed } from "./merge.ts";
import { temporaryFileError } from "./scratch.ts";

/** Lines in the order of their keys, ties as they came. What outgrows SQLite's cache goes to a file with no name. */
export async function* sortLines(lines: AsyncIterable<Timed<string>>): AsyncGenerator<string> {
  const { DatabaseSync } = await import("node:sqlite");
  const db = new DatabaseSync(":memory:");
  try {
    // A blob, since Deno cuts text at a zero byte. The index keeps long lines out of the sorter's memory.
    db.exec(`pragma temp_store = file; create temp table lines (key text, line blob);
      create index by_key on lines (key); begin`);
    const insert = db.prepare("insert into lines values (?, ?)");
    for await (const [key, line] of lines) insert.run(key, Buffer.from(`${line}\n`));
    const select = db.prepare("select line from lines order by key, rowid");
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    for (const { line } of select.iterate()) yield decoder.decode(line as Uint8Array).slice(0, -1);
  } catch (error) {
    throw explainSqlite(error);
  } finally {
    db.close();
  }
}

/** These statements fail only where the temporary file does. */
export function explainSqlite(error: unknown): unknown {
  return (error as { code?: string }).code === "ERR_SQLITE_ERROR" ? temporaryFileError(error) : error;
}
