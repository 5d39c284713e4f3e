// All that the tests of the released surface import from behind mod.ts. When a module moves, only this file follows.
import { Command } from "commander";
import { NEEDS } from "../../../cli/permissions.ts";

export { readResults } from "../../../experiments/results/read.ts";
export { MIGRATIONS } from "../../../store/postgres/migrations.ts";
export { ANTIPATTERNS } from "../../../trace/diagnosis/catalog/antipatterns.ts";

/** Each command with its flags. Asking a process for each help text would take seconds. */
export function commands() {
  return Promise.all(
    Object.keys(NEEDS).map(async (word) => {
      const command = new Command(word);
      (await import(`../../../cli/${word}.ts`)).register(command, () => {});
      return command;
    }),
  );
}
