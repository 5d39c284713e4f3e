import { MIN_ECHO_LENGTH, REDACTED } from "../base/credentials.ts";
import { backslashesBefore, tryParse } from "../base/json.ts";
import { percentDecoded } from "../base/text.ts";
import { secretSpans } from "./redact.ts";

/** The credentials that a program is started with, and may echo under no name. */
export function secretsOfProgram(
  environment: Record<string, unknown>,
  args: readonly unknown[] = [],
): string[] {
  const variables = Object.entries(environment).map(([name, value]) => ({ [name]: value }));
  const found = [...variables, args].flatMap((part) => {
    const json = JSON.stringify(part);
    return secretSpans(json).map((span) => tryParse(`"${json.slice(...span)}"`));
  }).filter((secret) => typeof secret === "string");
  const spellings = found.flatMap((secret) => [secret, percentDecoded(secret), secret.replace(/^\w+ /, "")]);
  return [...new Set(spellings)].filter(isDistinctive);
}

/** A word or a number, such as the password `postgres`, also stands in text that has nothing to do with it. */
function isDistinctive(secret: string): boolean {
  return secret.length >= MIN_ECHO_LENGTH && !/^(?:[A-Za-z]?[a-z]{1,14}|[\d\s.,:+[\]{}"-]+)$/.test(secret);
}

/** Gives a function that hides these values in JSON text, also in JSON within it and in URLs. */
export function secretHider(secrets: readonly string[]): (json: string) => string {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  const spellings = secrets.filter(isDistinctive).flatMap((secret) => {
    const once = escaped(secret);
    return [once, escaped(once), escaped(escaped(once)), encodeURIComponent(secret.toWellFormed())];
  });
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (json) =>
    longestFirst.reduce(
      (text, secret) =>
        text.replaceAll(secret, (found, at) => backslashesBefore(text, at) % 2 === 1 ? found : REDACTED),
      json,
    );
}
