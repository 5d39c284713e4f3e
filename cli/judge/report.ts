import type { Command } from "commander";
import { writeWhole } from "../../base/write-whole.ts";
import type { Judged } from "../../experiments/judge/judged.ts";
import { reportPage } from "../../experiments/judge/page.ts";
import { score } from "../../experiments/judge/score.ts";
import { reportText } from "../../experiments/judge/text.ts";
import { BASE_STYLE } from "../../web/pages/style.ts";
import { type ExitCode, printJson } from "../command.ts";
import { printLine } from "../process.ts";

export interface ReportFlags {
  json?: boolean;
  html?: string;
}

export function addReportFlags(command: Command): Command {
  return command.option("--json", "print one JSON document")
    .option("--html <file>", "also write a page with the reliability diagrams");
}

export async function writeReport(answers: Judged[], { json, html }: ReportFlags): Promise<ExitCode> {
  const report = score(answers);
  if (json) printJson(report);
  else printLine(reportText(report));
  if (html !== undefined) await writeWhole(html, await reportPage(report, BASE_STYLE.text));
  return report.ok ? 0 : 1;
}
