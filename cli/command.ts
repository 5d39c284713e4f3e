import { type Command, InvalidArgumentError } from "commander";
import { hideSecrets } from "../base/credentials.ts";
import { printLine } from "./process.ts";
import type { OwnStdio } from "./tap/own-stdio.ts";

/** 0 is fine, 1 is a finding. A thrown `UserError` exits 2. */
export type ExitCode = 0 | 1;

/** What each file of a command exports: it adds its arguments and action, and reports how the run ended. */
export type Register = (command: Command, finish: (code: ExitCode) => void, early?: OwnStdio) => void;

/** Those of the config file that the command has read, or of the server that it records. No warning or error shows them. */
export const KNOWN_SECRETS: string[] = [];

export function printJson(document: unknown, secrets: readonly string[] = []): void {
  const hidden = (_: string, value: unknown): unknown =>
    typeof value === "string" ? hideSecrets(value, secrets) : value;
  printLine(JSON.stringify(document, secrets.length > 0 ? hidden : undefined, 2));
}

/** Commander's parser for a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Commander's parser for a duration. */
export function positiveSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw new InvalidArgumentError("Give a number of seconds above 0 and up to 86400.");
}

/** Commander's parser for a count. */
export function wholeNumber(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number from ${min} ${max === Infinity ? "up" : `to ${max}`}.`,
    );
  };
}
