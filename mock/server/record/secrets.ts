import { REDACTED, redactJson, SECRET_VARIABLE_ENDING } from "../../../trace/redact.ts";

const SECRET_VARIABLE = new RegExp(`${SECRET_VARIABLE_ENDING}$`);
const MIN_SECRET_LENGTH = 8;

/** The values of the variables that are named like credentials. A stdio server inherits them, and may echo one. */
export function secretsIn(environment: Record<string, string>): string[] {
  return Object.entries(environment).flatMap(([name, value]) =>
    SECRET_VARIABLE.test(name) && value.length >= MIN_SECRET_LENGTH && !/^[\d.]+$/.test(value) ? [value] : []
  );
}

/** The credentials among `Name: value` lines. */
export function secretsInHeaders(lines: readonly string[]): string[] {
  return lines.filter((line) => /^[^:]*(auth|cookie|token|secret|key)/i.test(line))
    .map((line) => line.slice(line.indexOf(":") + 1).trim().split(" ").at(-1)!)
    .filter((value) => value.length >= MIN_SECRET_LENGTH);
}

/** Also removes these known secrets, whatever their shape. Other programs' logs were never redacted. */
export function withoutSecrets<T>(value: T, secrets: readonly string[] = []): T {
  return JSON.parse(
    redactJson(JSON.stringify(value)),
    (_, part) =>
      typeof part === "string"
        ? secrets.reduce((text, secret) => text.replaceAll(secret, REDACTED), part)
        : part,
  );
}
