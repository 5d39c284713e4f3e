import { Buffer } from "node:buffer";

const NEWLINE = 0x0a;
const LONG_BYTES = 2 * 2 ** 20;

/**
 * Splits UTF-8 into lines, without their endings. A line past the limit is never held: it is reported as null as
 * soon as it passes, and the rest of it is skipped.
 */
export class LineSplitter {
  #parts: Uint8Array[] = [];
  /** In place of the parts of a long line. It is freed at once, and they would wait for the garbage collector. */
  #long?: ArrayBuffer;
  #size = 0;

  constructor(private readonly maxBytes: number) {}

  *push(chunk: Uint8Array): Generator<string | null> {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let start = 0; start < bytes.length;) {
      const newline = bytes.indexOf(NEWLINE, start);
      const end = newline === -1 ? bytes.length : newline;
      const fitted = this.#size <= this.maxBytes;
      this.#size += end - start;
      if (this.#size <= this.maxBytes) this.#keep(bytes.subarray(start, end));
      else if (fitted) yield null;
      if (newline !== -1) yield* this.#take();
      start = end + 1;
    }
  }

  /** The last line, where the input did not end with a newline. */
  *flush(): Generator<string> {
    if (this.#size > 0) yield* this.#take();
  }

  #keep(part: Uint8Array): void {
    this.#parts.push(part);
    if (this.#size < LONG_BYTES) return;
    const long = this.#long ?? new ArrayBuffer(0);
    this.#long = long.byteLength < this.#size ? long.transfer(2 * this.#size) : long;
    let end = this.#size;
    for (const part of this.#parts.splice(0).reverse()) {
      new Uint8Array(this.#long).set(part, end -= part.length);
    }
  }

  *#take(): Generator<string> {
    const [long, size] = [this.#long, this.#size];
    const parts = long && size <= this.maxBytes ? [Buffer.from(long, 0, size)] : this.#parts;
    this.#long = undefined;
    this.#parts = [];
    this.#size = 0;
    if (size > this.maxBytes) return;
    const text = (parts.length === 1 ? parts[0] as Buffer : Buffer.concat(parts)).toString();
    long?.transfer(0);
    yield text.slice(text.startsWith("\uFEFF") ? 1 : 0, text.endsWith("\r") ? -1 : undefined);
  }
}

export async function* readLines(
  input: AsyncIterable<Uint8Array>,
  maxBytes: number,
): AsyncGenerator<string | null> {
  const splitter = new LineSplitter(maxBytes);
  for await (const chunk of input) for (const line of splitter.push(chunk)) yield line;
  yield* splitter.flush();
}
