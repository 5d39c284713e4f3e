import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { REDACTED } from "../../base/credentials.ts";
import { parseCaptured } from "../../base/captured.ts";

/** How much of something a text holds. */
export type Coverage = "whole" | "part" | "none";

const WORD = /[\u3040-\u9fff\uac00-\ud7af]|[\p{L}\p{N}]+/gu;
const ESCAPE = /\\+(?:u([\da-fA-F]{4})|[nrt])|&#?\w{2,6};/g;
const SAYS_CUT = /truncat|omitted|elided|\[(?:\.\.\.|…|snip)|\.\.\. ?\W{0,3}$|… ?\W{0,3}$/i;

/** The text of a result's blocks, embedded resources included. */
export function textOf(result: JsonObject): string[] {
  return asArray(result.content).map(asObject)
    .flatMap((block) => asString(block.text) ?? asString(asObject(block.resource).text) ?? []);
}

/**
 * Compares the words of the values and nothing else, since clients indent, escape, wrap and re-serialise what they
 * pass on.
 */
export function coverage(value: unknown, text: string): Coverage {
  if (
    asArray(value).length > 0 &&
    asArray(value).every((part) => typeof part === "string" && text.includes(part))
  ) {
    return "whole";
  }
  // A stdio tap knows its server's keys and the model's tap may not, so a mask need not arrive.
  const wanted = valuesOf(value).flatMap((part) => wordsOf(part.replaceAll(REDACTED, " ")));
  const present = new Map<string, number>();
  for (const word of wordsOf(text)) present.set(word, (present.get(word) ?? 0) + 1);
  const missing = wanted.filter((word) => {
    const left = present.get(word) ?? 0;
    present.set(word, left - 1);
    return left <= 0;
  }).length;
  if (missing === 0 || (missing <= wanted.length * 0.03 && !SAYS_CUT.test(text))) return "whole";
  const found = wanted.length - missing;
  const opens = wordsOf(text).join(" ").includes(wanted.slice(0, 3).join(" "));
  return found >= wanted.length / 2 || (opens && found > 0) ? "part" : "none";
}

/** Whether a text holds the first and the last words of a value. */
export function hasBothEnds(value: unknown, text: string): boolean {
  const [wanted, present] = [valuesOf(value).flatMap(wordsOf), valuesOf(text).flatMap(wordsOf).join(" ")];
  return [wanted.slice(0, 5), wanted.slice(-5)].every((end) => present.includes(end.join(" ")));
}

/** The strings and numbers within a value, with JSON's escapes undone. */
export function plainText(value: unknown): string {
  return valuesOf(value).join("\n");
}

export function hasWords(value: unknown): boolean {
  return valuesOf(value).some((text) => /[\p{L}\p{N}]/u.test(text));
}

/** The strings and numbers within a value, and within the JSON that its strings hold. */
function valuesOf(value: unknown, found: string[] = []): string[] {
  const parsed = typeof value === "string" && /^\s*[[{]/.test(value) ? parseCaptured(value) ?? value : value;
  if (typeof parsed === "string") found.push(parsed);
  // A larger number has lost digits in parsing, and a smaller one has many spellings.
  else if (typeof parsed === "number" && Math.abs(parsed) < 2 ** 53 && Math.abs(parsed) >= 1e-4) {
    found.push(String(parsed));
  } else if (isObject(parsed) || Array.isArray(parsed)) {
    for (const member of Object.values(parsed)) valuesOf(member, found);
  }
  return found;
}

function wordsOf(text: string): string[] {
  return text.replace(ESCAPE, (_, code?: string) => code ? String.fromCharCode(parseInt(code, 16)) : " ")
    .match(WORD) ?? [];
}
