import { createParser } from "eventsource-parser";
import { DEFAULT_MAX_DEPTH, isDeeperThan, nestsDeeperThan, tryParse } from "./json.ts";

const MAX_DEPTH = DEFAULT_MAX_DEPTH * 5;
/** A longer text is scanned first, since parsing nothing but brackets takes many times its size in memory. */
const SHORT_LENGTH = 64 * 2 ** 10;

/** Parses captured text. What is not JSON, or is too deep to walk safely, reads as undefined. */
export function parseCaptured(text: string | undefined): unknown {
  if (text === undefined) return undefined;
  if (text.length > SHORT_LENGTH) return nestsDeeperThan(text, MAX_DEPTH) ? undefined : tryParse(text);
  const value = tryParse(text);
  return text.length > 2 * MAX_DEPTH && isDeeperThan(value, MAX_DEPTH) ? undefined : value;
}

/** The `data` of each event in captured SSE text. An event that the capture cut short is included. */
export function sseData(text: string): string[] {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${text}\n\n`);
  return data;
}
