import type { Register } from "../command.ts";
import { registerReplay } from "./replay.ts";
import { registerRun } from "./run.ts";

export const register: Register = (command, finish) => {
  registerRun(command.command("run").description("Run a suite or a BFCL file against models"), finish);
  registerReplay(
    command.command("replay").description("Judge recorded runs, traces and fixtures, with no model"),
    finish,
  );
  // Last, since a subcommand inherits what is set before it is made.
  command.showHelpAfterError('To run a suite: "eval run FILE". Add --help to see the usage.');
};
