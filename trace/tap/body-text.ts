import type { Transform } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import * as zlib from "node:zlib";
import { reasonOf } from "../../base/errors.ts";
import { EVENT_STREAM_TYPE, Transcript } from "../../base/event-stream.ts";

const DECOMPRESSORS: Record<string, (first: Uint8Array) => Transform> = {
  "gzip": () => zlib.createGunzip(),
  "x-gzip": () => zlib.createGunzip(),
  // Some servers leave out the zlib header, whose first byte ends in 8.
  "deflate": (first) => (first[0]! & 0x0f) === 8 ? zlib.createInflate() : zlib.createInflateRaw(),
  "br": () => zlib.createBrotliDecompress(),
  "zstd": () => zlib.createZstdDecompress(),
};
const BINARY_TYPE = /^(audio|image|video|multipart)\//i;
const MAX_INFLATED_CHUNK = 64 * 2 ** 20;

/** Reads a copy of a body's bytes as text, for the trace alone. */
export class BodyText {
  /** Why the rest could not be read. */
  failure?: string;
  /** The bytes of a body that is no text. */
  skipped = 0;
  /** Where the body is a binary event stream. */
  readonly transcript?: Transcript;
  readonly #binary: boolean;
  readonly #codings: string[];
  readonly #layers: Transform[] = [];
  readonly #decoder: StringDecoder | Transcript;

  constructor(headers: Record<string, string>) {
    this.#binary = BINARY_TYPE.test(headers["content-type"] ?? "");
    if (headers["content-type"]?.toLowerCase().startsWith(EVENT_STREAM_TYPE)) {
      this.transcript = new Transcript();
    }
    this.#decoder = this.transcript ?? new StringDecoder("utf8");
    this.#codings = headers["content-encoding"]?.toLowerCase().split(/\s*,\s*/)
      .filter((coding) => Object.hasOwn(DECOMPRESSORS, coding)).reverse().slice(0, 4) ?? [];
  }

  /** Its bytes are the text, so `decode` can stand in for `read`. */
  get isPlain(): boolean {
    return !this.#binary && this.#codings.length === 0;
  }

  decode(bytes: Uint8Array): string {
    return this.#decoder.write(bytes);
  }

  async read(bytes: Uint8Array): Promise<string> {
    if (this.#binary || this.failure) {
      this.skipped += bytes.length;
      return "";
    }
    if (this.isPlain) return this.decode(bytes);
    let parts = [bytes];
    for (const [depth, coding] of this.#codings.entries()) {
      if (parts.length === 0) break;
      const layer = this.#layers[depth] ??= DECOMPRESSORS[coding]!(parts[0]!);
      try {
        parts = await inflate(layer, parts);
      } catch (error) {
        this.failure = `The ${coding} body cannot be decoded: ${reasonOf(error)}.`;
        return "";
      }
    }
    return parts.map((part) => this.decode(part)).join("");
  }

  close(): void {
    for (const layer of this.#layers) layer.destroy();
  }
}

function inflate(layer: Transform, input: Uint8Array[]): Promise<Uint8Array[]> {
  const output: Uint8Array[] = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    const collect = (): void => {
      for (let part = layer.read(); part !== null; part = layer.read()) {
        output.push(part);
        size += part.length;
        if (size > MAX_INFLATED_CHUNK) layer.destroy(new Error("one chunk grows past 64 MiB"));
      }
    };
    const done = (): void => {
      collect();
      if (layer.errored) reject(layer.errored);
      else resolve(output);
    };
    // Bytes after the end of the compressed data are ignored.
    if (layer.destroyed || layer.readableEnded) return resolve([]);
    for (const event of ["readable", "error", "close"]) layer.removeAllListeners(event);
    layer.on("readable", collect).on("error", reject).on("close", done);
    for (const [i, part] of input.entries()) layer.write(part, i === input.length - 1 ? done : undefined);
  });
}
