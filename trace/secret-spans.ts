// The rules are the lab's own, since scanners of repositories prefer silence to a false alarm, and read plain files, not
// escaped JSON. The recommended preset of secretlint 13.1.0 found one of nine named forms, is asynchronous, and took 17 ms
// on 500 KB of source. The generic rule of gitleaks (read at 032da0d, not run) passes over `password: hunter2`.
import { REDACTED } from "../base/credentials.ts";
import type { Span } from "./redact-deltas.ts";
import { assignedSpans } from "./secret-assignments.ts";
import { shapedSpans } from "./secret-shapes.ts";

/** Removes credentials from JSON text, which stays valid JSON. */
export function redactJson(json: string): string {
  return masked(json, secretSpans(json));
}

/** Where the credentials in JSON text stand, in order. They may overlap. */
export function secretSpans(json: string): Span[] {
  return assignedSpans(json).concat(shapedSpans(json)).sort((a, b) => a[0] - b[0]);
}

export function masked(json: string, spans: Span[]): string {
  let output = "";
  let copied = 0;
  for (const [start, end] of spans) {
    if (start >= copied) output += json.slice(copied, start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return output + json.slice(copied);
}
