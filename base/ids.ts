import { flat } from "./flat.ts";

/** A prefix and 24 random hex digits, the shape of chat and call ids. */
export function mintId(prefix: string): string {
  // The first and last groups of a UUID carry no version bits, and V8 draws UUIDs from a pooled buffer.
  const uuid = crypto.randomUUID();
  return flat(prefix, uuid.slice(0, 8), uuid.slice(9, 13), uuid.slice(24));
}
