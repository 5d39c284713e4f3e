import {
  isSecretHeader,
  MIN_ECHO_LENGTH,
  REDACTED,
  secretsInHeader,
  secretsInUrl,
  withoutEchoes,
} from "../base/credentials.ts";
import { backslashesBefore } from "../base/json.ts";
import { loginStepOf } from "./login-step.ts";
import { maskAcrossDeltas, type Span } from "./redact-deltas.ts";
import type { Row } from "./row.ts";
import { mayHoldSecret } from "./secret-hints.ts";

export { REDACTED };

const SECRET_NAME =
  String.raw`(?:[\w-]{0,40}?(?:pass(?:word|wd|phrase)|secret|(?:api|access|secret|private)[-_]?key|` +
  String
    .raw`(?:access|refresh|auth(?:orization)?|api|bearer|session|bot|github|gh|lab|[-_]id|\bid)[-_]?token)|` +
  String.raw`authorization|cookie|code_verifier|token)`;
// Each pattern starts with plain text and only then looks behind it, which is several times faster to scan for.
const NAME_ENDING = "(?:word|wd|phrase|secret|key|token|ization|cookie|verifier)";
/** A JSON member with a secret's name and a string value, at any depth of JSON within JSON strings. */
const SECRET_MEMBER = new RegExp(
  String.raw`${NAME_ENDING}(?<="(${SECRET_NAME}))(\\{0,31})"\s{0,8}:\s{0,8}\2"`,
  "gi",
);
const SECRET_PARAMETER = new RegExp(
  String
    .raw`=(?<=(?:[?&]|\bbody":")(?:${SECRET_NAME}|key|sig|[\w-]{0,20}signature|x-amz-(?:credential|security-token))=)([^&#\s"\\]+)`,
  "gi",
);
const LOGIN_CODE = /(?<=(?:[?&]|"body":"|\\u0026|&amp;)code=|\\"code\\": ?\\")[^&#\s"\\]+/g;
/** How the name of a variable that holds a credential ends. Keys of tables and cursors of lists hold none. */
export const SECRET_VARIABLE_ENDING = "(?:_KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|_PASS|_PAT)" +
  "(?<!(?:PRIMARY|FOREIGN|PARTITION|SORT|PUBLIC|PROJECT|ISSUE)_KEY|(?:PAGE|NEXT|CONTINUATION)_TOKEN)";
/** A double quote at each depth of JSON within JSON. One with an even count of backslashes would end a string. */
const QUOTES = [0, 1, 3, 7].map((escapes) => String.raw`\\{${escapes}}"`);
const ASSIGNING = [
  "='?",
  "': ?'",
  ...QUOTES.slice(1).map((q) => `=${q}`),
  ...QUOTES.map((q) => `${q}: ?${q}`),
];
/** A variable as a `.env` file or a dump of the environment has it. */
const SECRET_ASSIGNMENT = new RegExp(
  String.raw`${SECRET_VARIABLE_ENDING}(?:${ASSIGNING.join("|")})(?!\[REDACTED\]|\$)([^\s"'\\]{8,})`,
  "g",
);
/** How well-known keys start, and how they go on. */
const KEY_SHAPES: [start: string, rest: RegExp][] = [
  ["sk-", /[\w-]{16,}|(?=[\w-]*\d)[\w-]{8,}/],
  ["gh[pousr]_", /\w{20,}/],
  ["github_pat_", /\w{20,}/],
  ["glpat-", /[\w-]{16,}/],
  ["xox[abprs]-", /[\w-]{10,}/],
  ["[sr]k_live_", /\w{10,}/],
  ["hf_", /[A-Za-z0-9]{30,}/],
  ["ek_", /[A-Za-z0-9]{20,}/],
  ["gsk_", /\w{30,}/],
  ["xai-", /\w{30,}/],
  ["A[KS]IA", /[A-Z0-9]{16}/],
  ["ABSK", /[\w+/]{40,}=*/],
  ["bedrock-api-key-", /[\w+/]{40,}=*/],
  ["AIza", /[\w-]{30,}/],
  ["eyJ", /[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/],
];
/** In each of these the secret is the one group, else the whole match. */
const SECRET_SHAPES = [
  SECRET_PARAMETER,
  // OAuth's one-time code. A short `code` is a place's or an error's.
  /code=(?<=(?:[?&]|\bbody":")(?:device_)?code=)([^&#\s"\\]{16,})/g,
  SECRET_ASSIGNMENT,
  new RegExp(
    // Not within a word, though a letter may be the tail of an escape such as \n.
    KEY_SHAPES.map(([start, rest]) => String.raw`${start}(?<=(?:^|[^\w-]|\\[nrt])${start})(?:${rest.source})`)
      .join("|"),
    "g",
  ),
  /Bearer ((?:[\w.~+/-]{20,}|(?=[\w.~+/-]{0,19}\d)[\w.~+/-]{6,})=*)/g,
  /:\/\/[^\s/:@"\\]{0,100}:([^\s/@"\\]{1,200})(?=@)/g,
  /PRIVATE KEY-----((?:[A-Za-z0-9+/=]|\\+[nr]){40,})/g,
];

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
  const plain = JSON.stringify(row);
  if (request?.url?.includes("?") || request?.url?.includes("@")) secrets.push(...secretsInUrl(request.url));
  let line = withoutEchoes(plain, secrets);
  // Every other field of the row is read from these.
  const sources = [request?.url, request?.body, response?.body, response?.headers?.location, row.error];
  for (const frame of row.frames ?? []) sources.push(frame.text);
  const unsent = response?.body === undefined && row.result !== undefined;
  if (unsent || sources.some((text) => text && mayHoldSecret(text))) line = redactJson(line);
  // Anywhere else a parameter of this name is as likely a product's or a country's.
  if (row.wire === "mcp" && !row.debug?.request_id && loginStepOf(request)) {
    line = line.replace(LOGIN_CODE, REDACTED);
  }
  return { line, row: line === plain ? row : JSON.parse(line) };
}

/** Removes credentials from JSON text, which stays valid JSON. */
export function redactJson(json: string): string {
  let output = "";
  let copied = 0;
  for (const [start, end] of secretSpans(json)) {
    if (start >= copied) output += json.slice(copied, start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return output + json.slice(copied);
}

/** A model streams a few characters at a time, so no single delta shows a secret's name or shape. */
function withoutSplitSecrets(row: Row): Row {
  const { response, frames } = row;
  const texts = frames ? frames.map(({ text }) => text ?? "") : [response?.body ?? ""];
  const masked = maskAcrossDeltas(texts, secretSpans, REDACTED);
  if (masked === texts) return row;
  if (!frames) return { ...row, response: { ...response, body: masked[0] } };
  return { ...row, frames: frames.map((frame, i) => frame.text ? { ...frame, text: masked[i] } : frame) };
}

function secretSpans(json: string): Span[] {
  const spans = memberSpans(json);
  for (const pattern of SECRET_SHAPES) {
    for (const { index, 0: whole, 1: secret = whole } of json.matchAll(pattern)) {
      spans.push([index + whole.length - secret.length, index + whole.length]);
    }
  }
  return spans.sort((a, b) => a[0] - b[0]);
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

function memberSpans(json: string): Span[] {
  const spans: Span[] = [];
  for (const match of json.matchAll(SECRET_MEMBER)) {
    const start = match.index + match[0].length;
    if (match.index < (spans.at(-1)?.[1] ?? 0)) continue;
    const end = endOfString(json, start, match[2]!.length);
    // A short `token` is a word or a ticker symbol more often than a credential.
    const least = match[1]!.toLowerCase() === "token" ? MIN_ECHO_LENGTH : 1;
    if (
      end - start < least || /^(?:(?:Bearer|Basic|Token) *)?(?:\[REDACTED\])?$/i.test(json.slice(start, end))
    ) continue;
    spans.push([start, end]);
  }
  return spans;
}

/** Where a string ends whose quotes carry so many backslashes, or where a string around it ends first. */
function endOfString(json: string, start: number, escapes: number): number {
  for (let at = json.indexOf('"', start); at !== -1; at = json.indexOf('"', at + 1)) {
    const count = backslashesBefore(json, at);
    if ((count + 1) % (2 * (escapes + 1)) !== 0) return at - (((count + 1) & -(count + 1)) - 1);
  }
  return json.length;
}
