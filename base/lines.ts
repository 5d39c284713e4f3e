import { Buffer } from "node:buffer";

const NEWLINE = 0x0a;

/**
 * Splits UTF-8 into lines, without their endings. A line past the limit is never held: it is reported as null as
 * soon as it passes, and the rest of it is skipped.
 */
export class LineSplitter {
  #parts: Uint8Array[] = [];
  #size = 0;

  constructor(private readonly maxBytes: number) {}

  *push(chunk: Uint8Array): Generator<string | null> {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let start = 0; start < bytes.length;) {
      const newline = bytes.indexOf(NEWLINE, start);
      const end = newline === -1 ? bytes.length : newline;
      const fitted = this.#size <= this.maxBytes;
      this.#size += end - start;
      if (this.#size <= this.maxBytes) this.#parts.push(bytes.subarray(start, end));
      else if (fitted) yield null;
      if (newline !== -1) yield* this.#take();
      start = end + 1;
    }
  }

  /** The last line, where the input did not end with a newline. */
  *flush(): Generator<string> {
    if (this.#size > 0) yield* this.#take();
  }

  *#take(): Generator<string> {
    const [parts, size] = [this.#parts, this.#size];
    this.#parts = [];
    this.#size = 0;
    if (size > this.maxBytes) return;
    const text = (parts.length === 1 ? parts[0] as Buffer : Buffer.concat(parts)).toString();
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
