import { wireNamed } from "../wires/wires.ts";
import type { Row } from "./row.ts";

/** A shorter line is not worth the search. */
const MIN_LINE_LENGTH = 2 ** 20;
/** Longer than what a model writes, so that the arguments of a call stay as they are. */
const MIN_LENGTH = 64 * 2 ** 10;
const KEPT = 1024;
const BASE64 = RegExp(`[\\w+/-]{${KEPT}}`, "y");

/** A row's JSON with only the start of each image or file that its request gives the model. Diagnosis only counts those. */
export function withoutRequestMedia(line: string, { event, awaiting, request }: Row): string {
  const before = line.length >= MIN_LINE_LENGTH && !request?.omitted &&
    wireNamed(awaiting ?? event)?.beforeMedia;
  if (!before) return line;
  const parts: string[] = [];
  let copied = 0;
  for (const { index, 0: opening } of line.matchAll(before)) {
    const start = BASE64.lastIndex = index + opening.length;
    const end = line.indexOf('"', start) - 1;
    if (end - start < MIN_LENGTH) continue;
    // With any other escape in it, it is a text.
    if (!BASE64.test(line) || line.indexOf("\\", start) !== end) continue;
    parts.push(line.slice(copied, start + KEPT));
    copied = end;
  }
  return copied === 0 ? line : [...parts, line.slice(copied)].join("");
}
