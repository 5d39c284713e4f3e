import {
  isSecretHeader,
  REDACTED,
  secretsInHeader,
  secretsInUrl,
  withoutEchoes,
} from "../base/credentials.ts";
import { holdsLongInteger, notingDigits, withDigits } from "../base/exact-json.ts";
import { itemize } from "../base/list-items.ts";
import { dropCopiesOf } from "../base/memory.ts";
import { loginStepOf } from "./login-step.ts";
import { maskAcrossDeltas, type Span, withoutAssignments } from "./redact-deltas.ts";
import { withCleanItems } from "./redact-items.ts";
import { hasHugeRequest, rowJson } from "./row-json.ts";
import type { Row } from "./row.ts";
import { mayHoldSecret } from "./secret-hints.ts";
import { masked, redactJson, secretSpans } from "./secret-spans.ts";

export { REDACTED, redactJson, secretSpans };

export interface Redacted {
  row: Row;
  /** Its JSON text. */
  line: string;
  /** That text in UTF-8, in parts. It is there where most of them were encoded for an earlier row. */
  bytes?: () => Uint8Array[];
}

const LOGIN_CODE = /(?<=(?:[?&]|"body":"|\\u0026|&amp;)code=|\\"code\\": ?\\")[^&#\s"\\]+/g;

/** A row as JSON text with no credential in it. */
export function redactedLine(row: Row): string {
  return redacted(row).line;
}

/** A row with no credential in it, and its JSON text. */
export function redacted(row: Row): Redacted {
  if (row.response?.base64 === undefined) return redactedText(row);
  const { base64, ...response } = row.response;
  // Bytes cannot be searched, so they stay only where the text that spells them out held no credential.
  const clean = redactedText({ ...row, response });
  if (clean.row.response?.body !== response.body) return clean;
  const whole = { ...clean.row, response: { ...clean.row.response, base64 } };
  return { line: rowJson(whole), row: whole };
}

function redactedText(row: Row): Redacted {
  if (row.wire !== "model") return redactedWhole(row, []);
  row = withoutSplitSecrets(row);
  const body = row.request?.body;
  const items = typeof body === "string" && itemize(body);
  if (!items) return redactedWhole(row, []);
  const secrets: string[] = [];
  const outlined = redactedWhole({ ...row, request: { ...row.request, body: items.outline } }, secrets, true);
  return withCleanItems(outlined, body, items, secrets);
}

/** Adds the credentials of the headers and the URL to `secrets`. An outline lacks text that other fields were read from. */
function redactedWhole(row: Row, secrets: string[], isOutline = false): Redacted {
  const { request, response } = row;
  const requestHeaders = redactHeaders(request?.headers, secrets);
  const responseHeaders = redactHeaders(response?.headers, secrets);
  if (secrets.length > 0) {
    row = { ...row, request: { ...request, headers: requestHeaders } };
    if (response) row.response = { ...response, headers: responseHeaders };
  }
  const long = holdsLongInteger(row.arguments) || holdsLongInteger(row.result);
  const plain = rowJson(long ? withDigits(row) : row);
  if (request?.url?.includes("?") || request?.url?.includes("@")) secrets.push(...secretsInUrl(request.url));
  let line = withoutEchoes(plain, secrets);
  // Every other field of the row is read from these.
  const sources = [request?.url, request?.body, response?.body, response?.headers?.location, row.error];
  for (const frame of row.frames ?? []) sources.push(frame.text);
  const unsent = response?.body === undefined && row.result !== undefined;
  if (isOutline || unsent || sources.some((text) => text && mayHoldSecret(text))) {
    line = masked(line, spansInRow(line, row, secrets));
    dropCopiesOf(line);
  }
  // Anywhere else a parameter of this name is as likely a product's or a country's.
  if (row.wire === "mcp" && !row.debug?.request_id && loginStepOf(request)) {
    line = line.replace(LOGIN_CODE, REDACTED);
  }
  return { line, row: line === plain && !long ? row : notingDigits(line, JSON.parse(line)) };
}

/** The deltas of a stream were judged together, and are not judged again one by one. */
function spansInRow(line: string, row: Row, secrets: string[]): Span[] {
  const spans = secretSpans(line);
  if (spans.length === 0 || row.wire !== "model" || !(row.stream || row.frames)) return spans;
  const plain = withReplyTexts(row, withoutAssignments);
  if (!row.frames && plain.response?.body === row.response?.body) return spans;
  if (hasHugeRequest(row)) return spansBesideRequest(line, spans, row, plain, secrets);
  const rest = withoutEchoes(JSON.stringify(plain), secrets);
  return rest.length === line.length ? secretSpans(rest) : spans;
}

/** The same without a second copy of the request's body, in which `spans` stand as they are. */
function spansBesideRequest(line: string, spans: Span[], row: Row, plain: Row, secrets: string[]): Span[] {
  const mark = crypto.randomUUID();
  const bare = (whole: Row): string =>
    withoutEchoes(JSON.stringify({ ...whole, request: { ...whole.request, body: mark } }), secrets);
  const rest = bare(plain);
  if (rest.length !== bare(row).length) return spans;
  const [past, shift] = [rest.indexOf(mark) + mark.length, line.length - rest.length];
  const later = secretSpans(rest).filter(([start]) => start >= past);
  return spans.filter(([start]) => start < past + shift)
    .concat(later.map(([start, end]) => [start + shift, end + shift] as Span));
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
