import { Buffer } from "node:buffer";
import { STDIN_PATH, whyUnreadable } from "../../base/data-file.ts";
import { fileURLToPath } from "node:url";
import { UserError } from "../../base/errors.ts";
import { labTrace } from "./lab-trace.ts";

export interface ReadOptions {
  /** Told of each line that is skipped. The default writes to stderr. */
  warn?: (message: string) => void;
  /** For a running lab that was started with `--token`. */
  token?: string;
  /** Told how many rows a running lab has dropped from its memory, if any. */
  onDropped?: (rows: number) => void;
}

/** Where a trace comes from. */
export interface Input {
  name: string;
  /** The file's path, where it is a file. */
  path?: string;
  bytes(): AsyncIterable<Uint8Array>;
}

/** Each read is a trip to another thread. */
const CHUNK_BYTES = 512 * 2 ** 10;
const MARK_STARTS = [0xef, 0xfe, 0xff];

/** A file, `-` for stdin, or the URL of a running lab. */
export function inputOf(source: string | URL, options: ReadOptions): Input {
  const text = String(source);
  if (text === "-" || text === STDIN_PATH) return { name: "stdin", bytes: () => Deno.stdin.readable };
  if (/^https?:\/\//i.test(text)) return labTrace(text, options);
  const path = /^file:\/\//i.test(text) ? fileURLToPath(text) : text;
  return { name: path, path, bytes: () => fileBytes(path) };
}

async function* fileBytes(path: string): AsyncGenerator<Uint8Array> {
  try {
    using file = await Deno.open(path);
    if ((await file.stat()).isDirectory) throw new Error("it is a folder. Name the files in it");
    for (;;) {
      const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
      const length = await file.read(chunk);
      if (length === null) return;
      // A pipe gives little at a time, and a view would keep the whole chunk in memory.
      yield length < CHUNK_BYTES ? Buffer.from(chunk.subarray(0, length)) : chunk;
    }
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${whyUnreadable(error)}.`);
  }
}

/** The start of a stream, read until `enough` holds or it ends, and the whole stream again. */
export async function peek(
  bytes: AsyncIterable<Uint8Array>,
  enough: (head: Buffer) => boolean,
): Promise<[head: Buffer, whole: AsyncIterable<Uint8Array>]> {
  const rest = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  let ended = false;
  while (!ended && !enough(head)) {
    const next = await rest.next();
    if (next.done) ended = true;
    else head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    try {
      yield head;
      if (!ended) yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return [head, whole()];
}

/** A file's text, as UTF-8 bytes. It is UTF-8 already unless a byte order mark says UTF-16, as PowerShell's `>` does. */
export async function* decoded(given: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [head, bytes] = await peek(given, ({ length }) => length > 0);
  if (!MARK_STARTS.includes(head[0]!)) return yield* bytes;
  const { DecodeStream } = await import("encoding-sniffer");
  const decoder = new DecodeStream({ defaultEncoding: "utf-8", maxBytes: 3 });
  // A pipeline would read ahead, and so wait on stdin after its reader has left.
  for await (const chunk of bytes) {
    decoder.write(chunk);
    for (let text; (text = decoder.read());) yield Buffer.from(text);
  }
  for await (const text of decoder.end()) yield Buffer.from(text);
}
