import { collect, positiveSeconds, type Register, wholeNumber } from "../command.ts";
import { checkProgramWords } from "../run/usage.ts";
import type { DrillFlags } from "./drill.ts";

export const register: Register = (command, finish) => {
  command.usage("[options] -- CMD…").argument("[command...]")
    .option("--mock [files...]", "the mock files, or a recording (default: the built-in tools)")
    .option("--config <file>", "an MCP config file, whose mocked copy the program finds at LAB_MCP_CONFIG")
    .option("--only <names>", "run just these quirks and faults, with commas between them", collect)
    // The MCP SDK for TypeScript gives a call up after 60 seconds.
    .option("--timeout <seconds>", "end a run after this long", positiveSeconds, 90)
    .option("--concurrency <count>", "how many runs go on at once", wholeNumber(1, 64), 4)
    .option("--traces <dir>", "keep each run's trace and output here (default: a new temporary folder)")
    .option("--json", "print one JSON document")
    .option("--out <file>", "save that document")
    .option("--baseline <file>", "exit 1 only if a row is worse than in this saved result");
  command.action(async (words: string[], flags: DrillFlags) => {
    checkProgramWords(command, words);
    finish(await (await import("./drill.ts")).drill(words, flags));
  });
};
