// All that the tests of the released surface import from behind mod.ts. When a module moves, only this file follows.
import { Command } from "commander";
import { COMMANDS } from "../../../cli/program.ts";

export { readResults } from "../../../experiments/results/read.ts";
export { MIGRATIONS } from "../../../store/postgres/migrations.ts";
export { ANTIPATTERNS } from "../../../diagnosis/catalog/antipatterns.ts";

/** Each command with its flags. Asking a process for each help text would take seconds. */
export function commands() {
  return Promise.all(
    Object.entries(COMMANDS).map(async ([word, [, load]]) => {
      const command = new Command(word);
      (await load()).register(command, () => {});
      return command;
    }),
  );
}
