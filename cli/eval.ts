import type { Register } from "./command.ts";
import { registerReplay } from "./eval-replay.ts";
import { registerRun } from "./eval-run.ts";

export const register: Register = (command, finish) => {
  command.showHelpAfterError('To run a suite: "eval run FILE". Add --help to see the usage.');
  registerRun(command.command("run").description("Run a suite or a BFCL file against models"), finish);
  registerReplay(
    command.command("replay").description("Judge recorded runs, traces and fixtures, with no model"),
    finish,
  );
};
