import { Buffer } from "node:buffer";
import { readLines } from "../../base/lines.ts";
import { merge, type Timed } from "./merge.ts";
import { type Block, Scratch } from "./scratch.ts";

const RUN_BYTES = 16 * 2 ** 20;
const BLOCK_BYTES = 2 ** 16;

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
    const record = `${key} ${line}\n`;
    const size = Buffer.byteLength(record);
    if (held.length > 0 && held.at(-1)!.end + size > runBytes) {
      runs.push(spill(scratch, sorted()));
      held = [];
    }
    const start = held.at(-1)?.end ?? 0;
    if (size > runBytes) runs.push(spill(scratch, [Buffer.from(record)]));
    else {
      buffer.write(record, start);
      // Read back, so that the key is no slice that keeps a longer string alive.
      held.push({ key: buffer.toString("latin1", start, start + key.length), start, end: start + size });
    }
  }
  const last = ReadableStream.from(joined(sorted()));
  yield* merge([...runs.map((blocks) => scratch.chunks(blocks)), last].map(recordsIn));
}

function spill(scratch: Scratch, records: Buffer[]): Block[] {
  return Array.from(joined(records), (bytes) => scratch.append(bytes));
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
