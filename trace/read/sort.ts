import { Buffer } from "node:buffer";
import { readLines } from "../../base/lines.ts";
import { merge, type Timed } from "./merge.ts";
import { type Block, Scratch } from "./scratch.ts";

const RUN_BYTES = 8 * 2 ** 20;
const BLOCK_BYTES = 2 ** 15;

interface Held {
  key: string;
  start: number;
  end: number;
}

/** Lines in the order of their keys, ties as they came. Past `runBytes` they are sorted in runs on disk. */
export async function* sortLines(
  lines: AsyncIterable<Timed<string>>,
  runBytes = RUN_BYTES,
): AsyncGenerator<string> {
  using scratch = new Scratch();
  const runs: Block[][] = [];
  // Held as bytes in one buffer, since strings that outlive a collection would grow the heap several times over.
  const buffer = Buffer.allocUnsafeSlow(runBytes);
  let held: Held[] = [];
  const sorted = (): Buffer[] =>
    held.sort((a, b) => a.key < b.key ? -1 : a.key > b.key ? 1 : 0)
      .map(({ start, end }) => buffer.subarray(start, end));

  for await (const [key, line] of lines) {
    // A long line waits on disk, since merging holds one record of every run.
    const content = line.length > runBytes / 1024 ? `@${scratch.append(Buffer.from(line))}` : `=${line}`;
    const record = `${key} ${content}\n`;
    if ((held.at(-1)?.end ?? 0) + Buffer.byteLength(record) > runBytes) {
      runs.push(Array.from(joined(sorted()), (bytes) => scratch.append(bytes)));
      held = [];
    }
    const start = held.at(-1)?.end ?? 0;
    const end = start + buffer.write(record, start);
    // Read back, so that the key is no slice that keeps a longer string alive.
    held.push({ key: buffer.toString("latin1", start, start + key.length), start, end });
  }
  const last = ReadableStream.from(joined(sorted()));
  for await (const content of merge([...runs.map((blocks) => scratch.chunks(blocks)), last].map(recordsIn))) {
    const text = content.slice(1);
    if (content.startsWith("=")) yield text;
    else yield Buffer.from(scratch.read(text.split(",").map(Number) as Block).buffer).toString();
  }
}

function* joined(records: Buffer[]): Generator<Uint8Array> {
  let first = 0;
  let size = 0;
  for (const [index, record] of records.entries()) {
    size += record.length;
    if (size < BLOCK_BYTES && index < records.length - 1) continue;
    yield Buffer.concat(records.slice(first, index + 1));
    [first, size] = [index + 1, 0];
  }
}

async function* recordsIn(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Timed<string>> {
  for await (const record of readLines(bytes, Infinity)) {
    const space = record!.indexOf(" ");
    yield [record!.slice(0, space), record!.slice(space + 1)];
  }
}
