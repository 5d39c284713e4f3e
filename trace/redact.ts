import { backslashesBefore } from "../base/json.ts";
import { maskAcrossDeltas, type Span } from "./redact-deltas.ts";
import type { Row } from "./row.ts";

export const REDACTED = "[REDACTED]";

const SECRET_HEADER = /auth|cookie|token|secret|passw|credential|signature|jwt|(?:^|[-_]|api)key(?:$|[-_])/;
/** These match by name, yet hold the evidence of a failed login and no secret. */
const OPEN_HEADER =
  /^(?:(?:www|proxy)-authenticate|:authority|sec-websocket-key|access-control-.*|.*ratelimit.*)$/;

const SECRET_NAME =
  String.raw`(?:[\w-]{0,40}?(?:pass(?:word|wd|phrase)|secret|(?:api|access|secret|private)[-_]?key|` +
  String
    .raw`(?:access|refresh|auth(?:orization)?|api|bearer|session|bot|github|gh|lab|[-_]id|\bid)[-_]?token)|` +
  String.raw`authorization|cookie|code_verifier|token)`;
/** A JSON member with a secret's name and a string value, at any depth of JSON within JSON strings. */
const SECRET_MEMBER = new RegExp(String.raw`"(${SECRET_NAME})(\\{0,31})"\s{0,8}:\s{0,8}\2"`, "gi");
const SECRET_PARAMETER = new RegExp(
  String.raw`((?:[?&]|\bbody":")(?:${SECRET_NAME}|key|sig|[\w-]{0,20}signature)=)[^&#\s"\\]+`,
  "gi",
);
const SECRET_SHAPES = new RegExp(
  [
    // Not within a word, though a letter may be the tail of an escape such as \n.
    String
      .raw`(?:(?<![\w-])|(?<=\\[nrt]))(?:sk-[\w-]{16,}|sk-(?=[\w-]*\d)[\w-]{8,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|` +
    String
      .raw`glpat-[\w-]{16,}|xox[abprs]-[\w-]{10,}|[sr]k_live_\w{10,}|hf_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16}|` +
    String
      .raw`AIza[\w-]{30,}|ek_[A-Za-z0-9]{20,}|gsk_\w{30,}|xai-\w{30,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)`,
    String.raw`(?<=Bearer )(?:[\w.~+/-]{20,}|(?=[\w.~+/-]{0,19}\d)[\w.~+/-]{6,})=*`,
    String.raw`(?<=://[^\s/:@"\\]{0,100}:)[^\s/@"\\]{1,200}(?=@)`,
    String.raw`(?<=PRIVATE KEY-----)(?:[A-Za-z0-9+/=]|\\+[nr]){40,}`,
  ].join("|"),
  "g",
);
/** Text without any of these holds nothing that the patterns above would find. */
const MAY_HOLD_SECRET =
  /pass|secret|key|token(?!s)|auth|cookie|verifier|sig|bearer|[es]k[-_]|xai-|gh._|pat[-_]|xox|k_live|hf_|akia|aiza|eyj|@/i;

const MIN_ECHO_LENGTH = 8;
const secretHeaders = new Map<string, boolean>();

/** A row as JSON text with no credential in it. */
export function redactedLine(row: Row): string {
  if (row.wire === "model") row = withoutSplitSecrets(row);
  const { request, response } = row;
  const secrets: string[] = [];
  const requestHeaders = redactHeaders(request?.headers, secrets);
  const responseHeaders = redactHeaders(response?.headers, secrets);
  if (secrets.length > 0) {
    row = { ...row, request: { ...request, headers: requestHeaders } };
    if (response) row.response = { ...response, headers: responseHeaders };
  }
  let line = JSON.stringify(row);
  // An upstream may echo the credential that it refuses. A placeholder that is a plain word stays, to spare the text.
  for (const secret of secrets) {
    if (
      secret.length < MIN_ECHO_LENGTH || !/^[\w.~+/=-]+$/.test(secret) ||
      /^(?:[a-z]{1,15}|[\d.+-]+)$/i.test(secret)
    ) continue;
    if (line.includes(secret)) line = line.replace(echoOf(secret), REDACTED);
  }
  // Every other field of the row is read from these.
  const sources = [request?.url, request?.body, response?.body, response?.headers?.location, row.error];
  for (const frame of row.frames ?? []) sources.push(frame.text);
  const unsent = response?.body === undefined && row.result !== undefined;
  return unsent || sources.some((text) => text && MAY_HOLD_SECRET.test(text)) ? redactJson(line) : line;
}

/** Removes credentials from JSON text, which stays valid JSON. */
export function redactJson(json: string): string {
  return redactMembers(json).replace(SECRET_PARAMETER, `$1${REDACTED}`).replace(SECRET_SHAPES, REDACTED);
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
  if (!MAY_HOLD_SECRET.test(json)) return [];
  const matches = [...json.matchAll(SECRET_PARAMETER), ...json.matchAll(SECRET_SHAPES)];
  const spans = matches.map((
    { index, 0: whole, 1: name = "" },
  ): Span => [index + name.length, index + whole.length]);
  return [...memberSpans(json), ...spans].sort((a, b) => a[0] - b[0]);
}

function echoOf(secret: string): RegExp {
  return new RegExp(String.raw`(?<!\\)${secret.replace(/[.+]/g, "\\$&")}`, "g");
}

/** Keeps the scheme and an empty value, since "Bearer with nothing after it" is a fault worth seeing. */
function redactHeaders(headers: Record<string, string> | undefined, secrets: string[]): typeof headers {
  let copy: typeof headers;
  for (const name in headers) {
    if (!isSecretHeader(name)) continue;
    const [, scheme = "", secret = ""] = /^((?:Bearer|Basic|Token)(?: +|$))?(.*)$/is.exec(headers[name]!)!;
    if (!secret) continue;
    secrets.push(...secret.split(name.endsWith("cookie") ? /(?:^|;)[^=;]*=?/ : " "));
    (copy ??= { ...headers })[name] = scheme + REDACTED;
  }
  return copy ?? headers;
}

function isSecretHeader(name: string): boolean {
  let secret = secretHeaders.get(name);
  if (secret === undefined) {
    secret = name === "sec-websocket-protocol" || (SECRET_HEADER.test(name) && !OPEN_HEADER.test(name));
    if (secretHeaders.size < 1000) secretHeaders.set(name, secret);
  }
  return secret;
}

function redactMembers(json: string): string {
  let output = "";
  let copied = 0;
  for (const [start, end] of memberSpans(json)) {
    output += json.slice(copied, start) + REDACTED;
    copied = end;
  }
  return output + json.slice(copied);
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
