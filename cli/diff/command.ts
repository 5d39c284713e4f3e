import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { writeWhole } from "../../base/write-whole.ts";
import { checkFiles } from "../../experiments/results/files.ts";
import { diffJunit, diffText } from "../../mock/diff/render.ts";
import { reportOf } from "../../mock/diff/report.ts";
import { withoutSecrets } from "../../mock/server/record/secrets.ts";
import { collect, KNOWN_SECRETS, printJson, type Register } from "../command.ts";
import { printLine } from "../process.ts";
import { addConnectionFlags } from "../target.ts";
import { compareSources, type DiffFlags } from "./compare.ts";
import { readSource, type Source } from "./sides.ts";

const USAGE = `[options] OLD NEW
       toolcall-lab diff [options] OLD -- CMD…`;
const HELP = `
Each side is a mock file, a URL, a command in quotes, or a client's config file (FILE#NAME for one entry).
It exits 1 where a change breaks a caller.`;

export const register: Register = (command, finish) => {
  command.usage(USAGE).argument("[words...]").addHelpText("after", HELP)
    .option("--calls", "also send the calls recorded in OLD to the server NEW, and compare the results")
    .option(
      "--allow <tool>",
      "with --calls: call this tool although it is not marked read-only (repeatable)",
      collect,
    )
    .option("--server <name>", "only this server of each config file or recording")
    .option("--strict", "also exit 1 where it cannot tell whether a change breaks");
  addConnectionFlags(command)
    .option("--json", "print one JSON document")
    .option("--junit <file>", "also write the results as JUnit XML")
    .action(async (_words: string[], flags: DiffFlags) => {
      if (flags.allow && !flags.calls) throw new UserError("--allow needs --calls.");
      const [older, newer] = await readSources(command, flags);
      checkFiles({ junit: flags.junit }, [older, newer].flatMap(({ path }) => path ?? []));
      const found = await compareSources(older, newer, flags);
      const { subjects, changes, calls } = withoutSecrets(found, KNOWN_SECRETS);
      const labels = withoutSecrets({ old: older.label, new: newer.label }, KNOWN_SECRETS);
      const report = reportOf(labels, changes, { strict: flags.strict, calls });
      if (flags.json) printJson(report);
      else printLine(diffText(report, subjects));
      if (flags.junit !== undefined) await writeWhole(flags.junit, diffJunit(report, subjects, flags.strict));
      finish(report.ok ? 0 : 1);
    });
};

async function readSources(command: Command, { server }: DiffFlags): Promise<[Source, Source]> {
  // Commander merges the words on both sides of --.
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const program = rawArgs.includes("--") ? rawArgs.slice(rawArgs.indexOf("--") + 1) : [];
  const words = command.args.slice(0, command.args.length - program.length);
  if (words.length !== (program.length > 0 ? 1 : 2)) {
    throw new UserError(
      'Give two sides, OLD and NEW. Put a command in quotes: diff "node old.js" "node new.js".',
    );
  }
  const older = await readSource(words[0]!, server);
  const newer: Source = program.length > 0
    ? { label: program.join(" "), side: { target: { command: program } } }
    : await readSource(words[1]!, server);
  if (server !== undefined && !older.entries && !newer.entries) {
    throw new UserError(
      "--server chooses among the servers of a config file or a recording. Leave it out here.",
    );
  }
  return [older, newer];
}
