import { hideSecrets } from "../../../base/credentials.ts";
import { parseExact, withDigits } from "../../../base/exact-json.ts";
import { formatPath } from "../../../base/json.ts";
import { REDACTED, redactJson } from "../../../trace/redact.ts";
import { mapStrings } from "./patterns.ts";

const MIN_SECRET_LENGTH = 8;

/** The credentials among `Name: value` lines. */
export function secretsInHeaders(lines: readonly string[]): string[] {
  return lines.filter((line) => /^[^:]*(auth|cookie|token|secret|key)/i.test(line))
    .map((line) => line.slice(line.indexOf(":") + 1).trim().split(" ").at(-1)!)
    .filter((value) => value.length >= MIN_SECRET_LENGTH);
}

/** Also removes these known secrets, whatever their shape. Other programs' logs were never redacted. */
export function withoutSecrets<T>(value: T, secrets: readonly string[] = []): T {
  const clean = parseExact(redactJson(JSON.stringify(withDigits(value))));
  return mapStrings(clean, (text) => hideSecrets(text, secrets)) as T;
}

/** What stands just before a mask: the name of a setting or a flag, and perhaps a scheme. */
const LABEL = /([\w-]+)[\\"' ]*[:=,>][\\"' ]*(?:(?:Bearer|Basic) )?$/;

/** The places of a value that hold a mask, each with the names before the masks. */
export function hiddenIn(value: unknown, path: PropertyKey[] = []): { path: string; names: string[] }[] {
  if (typeof value === "string") {
    const names = value.split(REDACTED).slice(0, -1).map((before) => LABEL.exec(before.slice(-80))?.[1]);
    if (names.length === 0) return [];
    return [{ path: formatPath(path), names: [...new Set(names)].filter((name) => name !== undefined) }];
  }
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) =>
    hiddenIn(part, [...path, Array.isArray(value) ? Number(key) : key])
  );
}
