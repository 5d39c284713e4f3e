import { createParser } from "eventsource-parser";
import { DEFAULT_MAX_DEPTH, nestsDeeperThan, tryParse } from "./json.ts";

/** Parses captured text. What is not JSON, or is too deep to walk safely, reads as undefined. */
export function parseCaptured(text: string | undefined): unknown {
  return text === undefined || nestsDeeperThan(text, DEFAULT_MAX_DEPTH * 5) ? undefined : tryParse(text);
}

/** The `data` of each event in captured SSE text. An event that the capture cut short is included. */
export function sseData(text: string): string[] {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${text}\n\n`);
  return data;
}
