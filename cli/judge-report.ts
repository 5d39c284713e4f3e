import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../base/errors.ts";
import { writeWhole } from "../base/write-whole.ts";
import type { Judged } from "../experiments/judge/judged.ts";
import { reportPage } from "../experiments/judge/page.ts";
import { score } from "../experiments/judge/score.ts";
import { reportText } from "../experiments/judge/text.ts";
import { BASE_STYLE } from "../web/pages/style.ts";
import { type ExitCode, printJson } from "./command.ts";

export interface ReportFlags {
  json?: boolean;
  html?: string;
}

export function addReportFlags(command: Command): Command {
  return command.option("--json", "print one JSON document")
    .option("--html <file>", "also write a page with the reliability diagrams");
}

/** `--html set.yaml`, meant as a switch before the set, would otherwise destroy it. */
export function checkPage({ html }: ReportFlags, inputs: string[]): void {
  if (html === undefined) return;
  if (!/\.html?$/i.test(html)) throw new UserError(`--html takes a file that ends in .html, not ${html}.`);
  refuseInput("--html", html, inputs);
}

export function refuseInput(flag: string, output: string, inputs: string[]): void {
  if (inputs.map(realPath).includes(realPath(output))) {
    throw new UserError(`${flag} would write into ${output}, which is in use. Give it a file of its own.`);
  }
}

export async function writeReport(answers: Judged[], { json, html }: ReportFlags): Promise<ExitCode> {
  const report = score(answers);
  if (json) printJson(report);
  else console.log("%s", reportText(report));
  if (html !== undefined) await writeWhole(html, await reportPage(report, BASE_STYLE.text));
  return report.ok ? 0 : 1;
}

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}
