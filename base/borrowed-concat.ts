import { Buffer } from "node:buffer";

const SCRATCH_BYTES = 4 * 2 ** 20;
let scratch: Buffer | undefined;

/** `Buffer.concat` into memory that the next call reuses. Fresh pages cost several times what the copy does. */
export function borrowedConcat(parts: Uint8Array[]): Buffer {
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  if (size > SCRATCH_BYTES) return Buffer.concat(parts);
  scratch ??= Buffer.allocUnsafe(SCRATCH_BYTES);
  let end = 0;
  for (const part of parts) {
    scratch.set(part, end);
    end += part.length;
  }
  return scratch.subarray(0, size);
}
