import { REDACTED, redactJson } from "../../../trace/redact.ts";

const NAME_ENDING = "(?:_KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|_PASS|_PAT)";
const SECRET_VARIABLE = new RegExp(`${NAME_ENDING}$`);
/** A variable as a `.env` file or a dump of the environment has it, within JSON text. */
const ASSIGNMENT = new RegExp(
  String.raw`(${NAME_ENDING}(?:=(?:\\{1,7}"|')?|\\{0,7}": ?\\{0,7}"))(?!\[REDACTED\]|\$)[^\s"'\\]{8,}`,
  "g",
);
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

/** A recording gets committed, so it is held to more than a row is. Other programs' logs were never redacted. */
export function withoutSecrets<T>(value: T, secrets: readonly string[]): T {
  const json = redactJson(JSON.stringify(value)).replace(ASSIGNMENT, `$1${REDACTED}`);
  return JSON.parse(
    json,
    (_, part) =>
      typeof part === "string"
        ? secrets.reduce((text, secret) => text.replaceAll(secret, REDACTED), part)
        : part,
  );
}
