import zlib from "node:zlib";
import { BrokenRequest } from "./body.ts";
import { reasonOf } from "./errors.ts";
import { asObject } from "./json.ts";
import { quote } from "./text.ts";

const DECODERS = new Map<string, (bytes: Uint8Array, options: { maxOutputLength: number }) => Uint8Array>([
  ["identity", (bytes) => bytes],
  ["gzip", zlib.gunzipSync],
  ["x-gzip", zlib.gunzipSync],
  ["deflate", zlib.inflateSync],
  ["br", zlib.brotliDecompressSync],
  // Older versions of Deno have no zstd, so there it gets 415.
  ["zstd", zlib.zstdDecompressSync],
]);

/** Undoes a request's Content-Encoding, or returns undefined as soon as the result passes the limit. */
export function decompress(bytes: Uint8Array, encoding: string, limit: number): Uint8Array | undefined {
  const decode = DECODERS.get(encoding.toLowerCase());
  if (!decode) {
    throw new BrokenRequest(
      `Cannot read the Content-Encoding ${quote(encoding)}. Send the body uncompressed, or as gzip.`,
      415,
    );
  }
  try {
    const decoded = decode(bytes, { maxOutputLength: Math.ceil(limit) });
    // Deno's Brotli and zstd yield nothing, and no error, for data that is cut short.
    if (decoded.length === 0) throw new Error("it decodes to nothing");
    return decoded;
  } catch (error) {
    if (asObject(error).code === "ERR_BUFFER_TOO_LARGE") return undefined;
    throw new BrokenRequest(
      `Cannot read the body as ${encoding}, which its Content-Encoding names: ${reasonOf(error)}.`,
    );
  }
}
