// Finds credentials by their names. The text is JSON, so a file inside it has its quotes and line ends escaped.
import { backslashesBefore } from "../base/json.ts";
import type { Span } from "./redact-deltas.ts";
import { certaintyOf, NAME_ENDING } from "./secret-names.ts";
import { type Assignment, isSecretBare, isSecretLiteral, isSecretMember } from "./secret-values.ts";

/** So much of a value is judged, which keeps the work linear where values hold further names. */
const JUDGED_LENGTH = 120;
const QUOTE = String.raw`(?:\\{0,31}"|')`;
const GAP = String.raw`(?: |\\{1,8}t){0,40}`;
const BREAK = String.raw`(?:\s|\\{1,8}[nrt]){0,60}`;
const SEPARATORS = [
  // `name: DB_PASSWORD` and then `value: x`, in YAML, JSON or XML.
  String.raw`(?<pair>${QUOTE}?,?${BREAK}${QUOTE}?value${QUOTE}?[:=] ?)`,
  String.raw`(?<typed>: ?(?:str|string|String) = )`,
  String.raw`${QUOTE}?\]?${GAP}(?::=|=>|=(?!=)|:(?!:))${GAP}`,
  String.raw`(?<list>${QUOTE},${BREAK}(?=${QUOTE})|${QUOTE}?\\{1,8}n {0,40}- )`,
  String.raw`(?<tag>>)(?=[^<>\s]{1,4096}<\\{0,31}\/)`,
  // In prose a name is followed by a word.
  String.raw`(?<space> {1,8})(?=${QUOTE}|[a-z]{0,40}[\d_+/@!-]|[a-z]{8,40}(?:["\\]|$))`,
];
const NAMED = new RegExp(
  String.raw`${NAME_ENDING}(?![a-z\d_])(?<separator>${SEPARATORS.join("|")})(?<quote>${QUOTE})?`,
  "gi",
);
const NAME_CHARACTERS = new Set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-");
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey) +/iy;
/** Where a value without quotes ends: at a space, a quote, an escaped line end, or the next setting. */
const BARE_END = /[\s"'`]|\\(?<!\\\\)\\*(?:["nrt\s]|u0026\w{1,40}=|$)|[;&,](?:amp;|[\w .-]{1,40}=)|<\\*\//;
const SINGLE_QUOTED_END = /['"]|\\(?<!\\\\)\\*(?:["nr]|$)/;
const LINE_END = /["'`]|\\(?<!\\\\)\\*(?:["nr]|$)/;

/** The values of members, settings, variables, flags and headers that are named like credentials. */
export function assignedSpans(json: string): Span[] {
  const spans: Span[] = [];
  NAMED.lastIndex = 0;
  for (let match; (match = NAMED.exec(json));) {
    const span = spanAfter(json, match);
    if (!span) continue;
    spans.push(span);
    NAMED.lastIndex = Math.max(NAMED.lastIndex, span[1]);
  }
  return spans;
}

function spanAfter(json: string, match: RegExpExecArray): Span | undefined {
  const { separator = "", quote = "", pair, list, tag, space } = match.groups!;
  let start = match.index + match[0].length;
  const nameEnd = start - quote.length - separator.length;
  const nameStart = startOfName(json, nameEnd);
  const name = json.slice(nameStart, nameEnd);
  let certainty = certaintyOf(name);
  if (!certainty) return;
  const before = json.slice(Math.max(0, nameStart - 24), nameStart);
  const isFlag = /^--?\w/.test(name);
  if (pair && !/(?:name|key)\\*"?[:=] ?\\*["']?$/i.test(before)) return;
  if (tag && !before.endsWith("<")) return;
  // Only a flag, `.netrc`, a Dockerfile and PHP's `define` surely have a value next.
  const isStatement = (list || space) && /(?:\b|\\n)(?:ENV |login \S+ |define\( ?\\*["'])$/.test(before);
  if ((list || space) && !isFlag && !isStatement) certainty = "possible";
  const assignment = (end: number): Assignment => {
    const value = unescaped(json.slice(start, Math.min(end, start + JUDGED_LENGTH)));
    return {
      name,
      certainty,
      separator: isStatement || list ? "=" : separator.replace(/^\\*["']/, ""),
      value,
    };
  };
  if (isFlag && (list || space) && json[start] === "-") return;

  const isQuotedName = /^\\*"/.test(separator) && !pair || /"[:=] ?$/.test(separator);
  if (quote.endsWith('"')) {
    // A quote with fewer escapes than the name's ends the string that holds the text.
    const nameQuote = /\\*"/.exec(separator)?.[0];
    if (nameQuote ? quote !== nameQuote : quote === '"') return;
    const end = endOfString(json, start, quote.length - 1);
    if (list && /^\\*" ?:/.test(json.slice(end, end + 34))) return;
    const isMember = isQuotedName && separator.includes(":") && before.endsWith('"');
    if (isMember) return isSecretMember(assignment(end)) ? [start, end] : undefined;
    start = afterScheme(json, start);
    return isSecretLiteral(assignment(end)) ? [start, end] : undefined;
  }
  // A number in JSON cannot take the mask, and anything else after a quoted name is code.
  if (!quote && (isQuotedName || separator.startsWith("'"))) return;
  start = afterScheme(json, start);
  const isCookies = /^(?:set-)?cookie$/i.test(name) &&
    /^: ?[\w.-]+=[^=>]/.test(separator + json.slice(start, start + 60));
  const ending = quote ? SINGLE_QUOTED_END : isCookies ? LINE_END : BARE_END;
  const judged = json.slice(start, start + JUDGED_LENGTH);
  const stop = judged.search(ending);
  const text = stop < 0 ? judged : quote ? judged.slice(0, stop) : withoutPunctuation(judged.slice(0, stop));
  const found = assignment(start + text.length);
  const after = judged.slice(text.length).split(LINE_END, 1)[0]!;
  const line = before.replace(/.*(?:\\[nrt]|")/, "");
  if (!(quote || tag ? isSecretLiteral(found) : isSecretBare(found, line, after))) return;
  // The part that was judged may end within the value, or within an escape.
  const length = json.slice(start).search(ending);
  const whole = json.slice(start, length < 0 ? undefined : start + length);
  return [start, start + (quote ? whole : withoutPunctuation(whole)).length];
}

function startOfName(json: string, end: number): number {
  let start = end;
  while (start > 0 && end - start < 64 && NAME_CHARACTERS.has(json[start - 1]!)) start--;
  if (json[start - 1] !== "\\") return start;
  return start + (/^(?:[nrt]|u[\da-f]{4})/.exec(json.slice(start, start + 5))?.[0].length ?? 0);
}

function afterScheme(json: string, start: number): number {
  SCHEME.lastIndex = start;
  return SCHEME.test(json) ? SCHEME.lastIndex : start;
}

function withoutPunctuation(text: string): string {
  const marks = text.includes("{") ? ",;)." : ",;).}";
  let end = text.length;
  while (end > 0 && marks.includes(text[end - 1]!)) end--;
  return /^\.+$/.test(text) ? text : text.slice(0, end);
}

/** Some encoders escape `<`, `/` and all that is not ASCII, which must not change what is hidden. */
function unescaped(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(
    /\\+(?:u([\da-f]{4})|(\/))?/gi,
    (_, hex, slash) => hex ? String.fromCharCode(parseInt(hex, 16)) : slash ?? "\\",
  );
}

/** Where a string ends whose quotes carry so many backslashes, or where a string around it ends first. */
function endOfString(json: string, start: number, escapes: number): number {
  for (let at = json.indexOf('"', start); at !== -1; at = json.indexOf('"', at + 1)) {
    const count = backslashesBefore(json, at);
    if ((count + 1) % (2 * (escapes + 1)) !== 0) return at - (((count + 1) & -(count + 1)) - 1);
  }
  return json.length;
}
