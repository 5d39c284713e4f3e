import { join, resolve } from "node:path";
import { createApp } from "../../app/lab.ts";
import { UserError } from "../../base/errors.ts";
import { plural, printable } from "../../base/text.ts";
import { checkSettings, LAB_SETTINGS } from "../../app/settings.ts";
import { writeSite } from "../../web/report/folder.ts";
import { readRuns } from "../../web/report/runs.ts";
import { buildSite } from "../../web/report/site.ts";
import { collect, printJson, type Register } from "../command.ts";
import { printLine } from "../process.ts";
import { readBuildMeta } from "./commit.ts";
import { addSettingFlags, readSettings } from "../settings-flags.ts";
import { warn } from "../target.ts";

interface ReportFlags {
  out: string;
  tools?: string;
  mock?: string[];
  includeLogs?: boolean;
  json?: boolean;
}

const CATALOG_SETTINGS = LAB_SETTINGS.pick({ tools: true });

export const register: Register = (command) => {
  command.argument("[file...]", "the runs: traces, HAR files, and the --json or --jsonl output of eval")
    .requiredOption("--out <dir>", "the folder to write");
  addSettingFlags(command, CATALOG_SETTINGS);
  command.option("--mock <file>", "show this mock file's catalog (repeatable)", collect)
    .option("--include-logs", "also publish each run's raw log, with its prompts and results")
    .option("--json", "print the content of summary.json")
    .action(report);
};

async function report(files: string[], flags: ReportFlags): Promise<void> {
  const { out, mock = [], includeLogs = false } = flags;
  if (out.trim() === "") throw new UserError("--out is empty. Give a folder, such as _site.");
  const { tools } = readSettings(CATALOG_SETTINGS, { tools: flags.tools });
  const app = await createApp(checkSettings(LAB_SETTINGS, { tools, files: mock, quiet: true }));
  const { served } = app.server;
  await app.close();

  const runs = await readRuns([...new Map(files.map((path) => [resolve(path), path])).values()], warn);
  const site = await buildSite({ build: await readBuildMeta(out), served, runs, includeLogs });
  const summary = await writeSite(out, site, [...files, ...mock]);
  if (flags.json) return printJson(summary);
  const contents = `${plural(runs.length, "run")}, ${plural(served.tools.size, "tool")}`;
  const logs = includeLogs && runs.length > 0 ? "raw logs in logs/" : "no raw log";
  printLine(printable(`Wrote ${join(out, "index.html")}: ${contents}, ${logs}.`));
}
