import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";

/** Throws unless there is a program, and all of its words follow `--`. */
export function checkProgramWords(command: Command, words: string[]): void {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const after = rawArgs.includes("--") ? rawArgs.length - rawArgs.indexOf("--") - 1 : 0;
  if (words.length > after) {
    throw new UserError(`Unexpected word ${quote(words[0])}. The program's command follows --.`);
  }
  if (!words[0]) {
    throw new UserError(`Give the program's command after --, as in: ${command.name()} -- python agent.py`);
  }
}
