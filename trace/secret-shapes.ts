import type { Span } from "./redact-deltas.ts";
import { isPlaceholder } from "./secret-values.ts";

/** How well-known keys start, and how they go on. */
const KEY_SHAPES: [start: string, rest: RegExp][] = [
  ["sk-", /[\w-]{16,}|(?=[\w-]*\d)[\w-]{8,}/],
  ["gh[pousr]_", /\w{20,}/],
  ["github_pat_", /\w{20,}/],
  ["glpat-", /[\w-]{16,}/],
  ["xox[abprs]-", /[\w-]{10,}/],
  ["[sr]k_live_", /\w{10,}/],
  ["npm_", /[A-Za-z0-9]{36}/],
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
  // Each pattern starts with plain text and only then looks behind it, which is several times faster to scan for.
  /=(?<=(?:[?&]|\bbody":")(?:key|token|sig|[\w-]{0,20}signature|x-amz-credential|[\w-]{0,40}(?:password|secret|api[-_]?key|(?:access|refresh|id)_token|code_verifier))=)([^&#\s"'`\\]+)/gi,
  // OAuth's one-time code. A short `code` is a place's or an error's.
  /code=(?<=(?:[?&]|\bbody":")(?:device_)?code=)([^&#\s"\\]{16,})/g,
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

/** The credentials in JSON text that are known by their shape, or by their place in a URL. */
export function shapedSpans(json: string): Span[] {
  const spans: Span[] = [];
  for (const pattern of SECRET_SHAPES) {
    for (const { index, 0: whole, 1: secret = whole } of json.matchAll(pattern)) {
      const end = index + whole.length;
      if (!isPlaceholder(secret.slice(0, 200))) spans.push([end - secret.length, end]);
    }
  }
  return spans;
}
