import { REDACTED, redactJson } from "../redact.ts";

const NAME = String
  .raw`(?:pass(?:word|wd|phrase)|secret|(?:api|access|secret|private|creds)[-_]?key|token|authorization|cookie)`;
/** How programs write credentials into their logs: `API_KEY=x`, `'token': 'x'`, `Cookie: a=b; c=d`, `Bearer x`. */
const LOG_SECRETS = [
  /(\bcookie: {0,8})(?![\s"']).+/gi,
  /(\bBearer {1,8}|\bsk-(?=[\w-]{8}))[\w.~+/=-]+/gi,
  new RegExp(
    String.raw`(${NAME}["']? {0,8}[=:] {0,8}(["']))(?!(?:Bearer )?\[REDACTED\])(?:(?!\2).){1,4096}`,
    "gi",
  ),
  new RegExp(
    String
      .raw`(${NAME} {0,8}[=:] {0,8}(?:(?:Basic|Token) {1,8})?)(?!(?:Bearer|Basic|Token)\b|\[REDACTED\])[^\s"'\\&]+`,
    "gi",
  ),
];

/** Removes from plain text what would be removed from a row. */
export function redactText(text: string): string {
  return JSON.parse(redactJson(JSON.stringify(text)));
}

/** For other programs' logs, where a credential may stand in any form. */
export function redactLog(text: string): string {
  return LOG_SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${REDACTED}`), redactText(text));
}
