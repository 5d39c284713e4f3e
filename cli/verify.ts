import { UserError } from "../base/errors.ts";
import { writeWhole } from "../base/write-whole.ts";
import { checkFiles } from "../experiments/results/files.ts";
import { loadMock } from "../mock/server/load.ts";
import { reportJunit, reportText } from "../mock/verify/render.ts";
import { verify } from "../mock/verify/verify.ts";
import { printJson, type Register } from "./command.ts";
import { printLine } from "./process.ts";
import { warn } from "./target.ts";
import { addTraceSources, readTraceSources } from "./trace/sources.ts";

interface Flags {
  json?: boolean;
  junit?: string;
  token?: string;
}

export const register: Register = (command, finish) => {
  addTraceSources(command.argument("<mock>", 'the mock file that holds "expect"'))
    .option("--json", "print one JSON document")
    .option("--junit <file>", "also write the results as JUnit XML")
    .action(async (path: string, traces: string[], flags: Flags) => {
      const { sources, options } = readTraceSources(traces, flags);
      checkFiles({ junit: flags.junit }, [path, ...sources]);
      const { mock, warnings } = await loadMock([path]);
      for (const warning of warnings) warn(warning);
      if (mock.expect.length === 0) {
        throw new UserError(
          `${path} has no expectations to check. Add some, such as "expect: [{called: TOOL}]".`,
        );
      }
      const report = await verify(mock.expect, sources, options);
      if (flags.json) printJson(report);
      else printLine(reportText(report));
      if (flags.junit !== undefined) await writeWhole(flags.junit, reportJunit(report, path));
      if (report.failed === 0 && report.inconclusive > 0) {
        throw new UserError("The trace cannot settle every expectation.");
      }
      finish(report.ok ? 0 : 1);
    });
};
