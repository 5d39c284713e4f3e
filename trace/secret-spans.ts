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
