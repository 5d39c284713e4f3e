import { Buffer } from "node:buffer";
import { reasonOf, UserError } from "./errors.ts";

/** The client left, broke the framing, or sent a body that cannot be decoded, so it is no error of the server's. */
export class BrokenRequest extends UserError {
  constructor(message: string, readonly status: 400 | 415 = 400) {
    super(message);
  }
}

/**
 * Reads a request or response body, or returns undefined as soon as it is known to pass the limit. `headers` stand in
 * for the source's own, which are slow to ask. With `{}` a declared length is not believed.
 */
export async function readCapped(
  source: Request | Response,
  limit: number,
  headers?: Record<string, string>,
): Promise<string | undefined> {
  const header = (name: string): string | undefined =>
    headers ? headers[name] : source.headers.get(name) ?? undefined;
  const declared = header("content-length");
  if (declared !== undefined && Number(declared) > limit) return undefined;
  // A request's length is enforced by the HTTP server. A response's may count compressed bytes.
  // `text()` leaves a copy of the bytes with the request, so it is not for long ones.
  const isShort = declared !== undefined && Number(declared) < 4 * 2 ** 20;
  if (isShort && source instanceof Request && header("content-encoding") === undefined) {
    return await source.text().catch(brokeOff);
  }
  const bytes =
    await (source instanceof Request ? readRequestBytes(source, limit) : readCappedBytes(source.body, limit));
  return bytes && new TextDecoder().decode(bytes);
}

/** A request's body with its Content-Encoding undone. The limit holds both before and after. */
export async function readRequestBytes(request: Request, limit: number): Promise<Uint8Array | undefined> {
  if (Number(request.headers.get("content-length")) > limit) return undefined;
  const bytes = await readCappedBytes(request.body, limit).catch(brokeOff);
  const encoding = request.headers.get("content-encoding");
  if (!encoding || !bytes?.length) return bytes;
  const { decompress } = await import("./decompress.ts");
  return decompress(bytes, encoding, limit);
}

/** All of a stream, or undefined as soon as it passes the limit. */
export async function readCappedBytes(
  body: AsyncIterable<Uint8Array> | null,
  limit: number,
): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const source = body?.[Symbol.asyncIterator]();
  for (let next; (next = await source?.next()) && !next.done;) {
    // Not awaited, since cancelling a body that was cloned waits for its twin.
    if ((size += next.value.length) > limit) return void source!.return?.().catch(() => {});
    chunks.push(next.value);
  }
  return Buffer.concat(chunks);
}

function brokeOff(error: unknown): never {
  throw new BrokenRequest(`The request broke off: ${reasonOf(error)}.`);
}
