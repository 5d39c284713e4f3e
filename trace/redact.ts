import {
  isSecretHeader,
  REDACTED,
  secretsInHeader,
  secretsInUrl,
  withoutEchoes,
} from "../base/credentials.ts";
import { holdsLongInteger, notingDigits, withDigits } from "../base/exact-json.ts";
import { loginStepOf } from "./login-step.ts";
import { maskAcrossDeltas, type Span, withoutAssignments } from "./redact-deltas.ts";
import type { Row } from "./row.ts";
import { assignedSpans } from "./secret-assignments.ts";
import { mayHoldSecret } from "./secret-hints.ts";
import { shapedSpans } from "./secret-shapes.ts";

export { REDACTED };

const LOGIN_CODE = /(?<=(?:[?&]|"body":"|\\u0026|&amp;)code=|\\"code\\": ?\\")[^&#\s"\\]+/g;

/** A row as JSON text with no credential in it. */
export function redactedLine(row: Row): string {
  return redacted(row).line;
}

/** A row with no credential in it, and its JSON text. */
export function redacted(row: Row): { line: string; row: Row } {
  const { base64, ...response } = row.response ?? {};
  if (base64 === undefined) return redactedText(row);
  // Bytes cannot be searched, so they stay only where the text that spells them out held no credential.
  const clean = redactedText({ ...row, response });
  if (clean.row.response?.body !== response.body) return clean;
  const whole = { ...clean.row, response: { ...clean.row.response, base64 } };
  return { line: JSON.stringify(whole), row: whole };
}

function redactedText(row: Row): { line: string; row: Row } {
  if (row.wire === "model") row = withoutSplitSecrets(row);
  const { request, response } = row;
  const secrets: string[] = [];
  const requestHeaders = redactHeaders(request?.headers, secrets);
  const responseHeaders = redactHeaders(response?.headers, secrets);
  if (secrets.length > 0) {
    row = { ...row, request: { ...request, headers: requestHeaders } };
    if (response) row.response = { ...response, headers: responseHeaders };
  }
  const long = holdsLongInteger(row.arguments) || holdsLongInteger(row.result);
  const plain = JSON.stringify(long ? withDigits(row) : row);
  if (request?.url?.includes("?") || request?.url?.includes("@")) secrets.push(...secretsInUrl(request.url));
  let line = withoutEchoes(plain, secrets);
  // Every other field of the row is read from these.
  const sources = [request?.url, request?.body, response?.body, response?.headers?.location, row.error];
  for (const frame of row.frames ?? []) sources.push(frame.text);
  const unsent = response?.body === undefined && row.result !== undefined;
  if (unsent || sources.some((text) => text && mayHoldSecret(text))) {
    line = masked(line, spansInRow(line, row, secrets));
  }
  // Anywhere else a parameter of this name is as likely a product's or a country's.
  if (row.wire === "mcp" && !row.debug?.request_id && loginStepOf(request)) {
    line = line.replace(LOGIN_CODE, REDACTED);
  }
  return { line, row: line === plain && !long ? row : notingDigits(line, JSON.parse(line)) };
}

/** Removes credentials from JSON text, which stays valid JSON. */
export function redactJson(json: string): string {
  return masked(json, secretSpans(json));
}

function masked(json: string, spans: Span[]): string {
  let output = "";
  let copied = 0;
  for (const [start, end] of spans) {
    if (start >= copied) output += json.slice(copied, start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return output + json.slice(copied);
}

/** The deltas of a stream were judged together, and are not judged again one by one. */
function spansInRow(line: string, row: Row, secrets: string[]): Span[] {
  const spans = secretSpans(line);
  if (spans.length === 0 || row.wire !== "model" || !(row.stream || row.frames)) return spans;
  const rest = withoutEchoes(JSON.stringify(withReplyTexts(row, withoutAssignments)), secrets);
  return rest.length === line.length ? secretSpans(rest) : spans;
}

/** A model streams a few characters at a time, so no single delta shows a secret's name or shape. */
function withoutSplitSecrets(row: Row): Row {
  return withReplyTexts(row, (texts) => maskAcrossDeltas(texts, secretSpans, REDACTED));
}

function withReplyTexts(row: Row, change: (texts: string[]) => string[]): Row {
  const { response, frames } = row;
  if (!frames && !response?.body) return row;
  const texts = frames ? frames.map(({ text }) => text ?? "") : [response!.body!];
  const changed = change(texts);
  if (changed === texts) return row;
  if (!frames) return { ...row, response: { ...response, body: changed[0] } };
  return { ...row, frames: frames.map((frame, i) => frame.text ? { ...frame, text: changed[i] } : frame) };
}

/** Where the credentials in JSON text stand, in order. They may overlap. */
export function secretSpans(json: string): Span[] {
  return assignedSpans(json).concat(shapedSpans(json)).sort((a, b) => a[0] - b[0]);
}

/** Keeps the scheme and an empty value, since "Bearer with nothing after it" is a fault worth seeing. */
function redactHeaders(headers: Record<string, string> | undefined, secrets: string[]): typeof headers {
  let copy: typeof headers;
  for (const name in headers) {
    if (!isSecretHeader(name)) continue;
    const [, scheme = "", secret = ""] = /^((?:Bearer|Basic|Token)(?: +|$))?(.*)$/is.exec(headers[name]!)!;
    if (!secret) continue;
    secrets.push(...secretsInHeader(name, secret));
    (copy ??= { ...headers })[name] = scheme + REDACTED;
  }
  return copy ?? headers;
}
