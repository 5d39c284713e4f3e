import type { Span } from "./redact-deltas.ts";
import { searchByStarts } from "./secret-hints.ts";
import { isPlaceholder } from "./secret-values.ts";

/** How well-known keys start, and how they go on. */
const KEYS: [starts: string, rest: RegExp][] = [
  ["sk-", /(?!ssh-|ecdsa-)(?:[\w-]{16,}|(?=[\w-]*\d)[\w-]{8,})/],
  ["ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", /\w{20,}/],
  ["glpat-", /[\w-]{16,}/],
  ["xoxa- xoxb- xoxp- xoxr- xoxs-", /[\w-]{10,}/],
  ["sk_live_ rk_live_", /\w{10,}/],
  ["npm_", /[A-Za-z0-9]{36}/],
  ["hf_", /[A-Za-z0-9]{30,}/],
  ["ek_", /[A-Za-z0-9]{20,}/],
  ["gsk_ xai-", /\w{30,}/],
  ["AKIA ASIA", /[A-Z0-9]{16}/],
  ["ABSK bedrock-api-key-", /[\w+/]{40,}=*/],
  ["AIza", /[\w-]{30,}/],
  ["eyJ", /[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/],
];
/** In each of these the secret is the one group, else the whole match. */
const SHAPES = [
  // Not within a word, though a letter may be the tail of an escape such as \n.
  ...KEYS.flatMap(([starts, rest]) =>
    starts.split(" ").map((start) => String.raw`${start}(?<=(?:^|[^\w-]|\\[nrt])${start})(?:${rest.source})`)
  ),
  // OAuth's one-time code. A short `code` is a place's or an error's.
  String.raw`code=(?<=(?:[?&]|\bbody":")(?:device_)?code=)([^&#\s"\\]{16,})`,
  String.raw`Bearer ((?:[\w.~+/-]{20,}|(?=[\w.~+/-]{0,19}\d)[\w.~+/-]{6,})=*)`,
  String.raw`://[^\s/:@"\\]{0,100}:([^\s/@"\\]{1,200})(?=@)`,
  String.raw`PRIVATE KEY-----((?:[A-Za-z0-9+/=]|\\+[nr]){40,})`,
];
const nextShape = searchByStarts(SHAPES);
/** It starts with plain text and only then looks behind it, which is several times faster to scan for. */
const PARAMETER =
  /=(?<=(?:[?&]|\bbody":")(?:key|token|sig|[\w-]{0,20}signature|x-amz-credential|[\w-]{0,40}(?:password|secret|api[-_]?key|(?:access|refresh|id)_token|code_verifier))=)([^&;#\s"'`\\]+)/gi;

/** The credentials in JSON text that are known by their shape, or by their place in a URL. */
export function shapedSpans(json: string): Span[] {
  const spans: Span[] = [];
  const add = (match: RegExpExecArray): number => {
    const [secret, end] = [match.findLast(Boolean)!, match.index + match[0].length];
    if (!isPlaceholder(secret.slice(0, 200))) spans.push([end - secret.length, end]);
    return end;
  };
  for (let match = nextShape(json, 0); match;) match = nextShape(json, add(match));
  for (const match of json.matchAll(PARAMETER)) add(match);
  return spans;
}
