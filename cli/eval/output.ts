import { type Command, InvalidArgumentError } from "commander";
import { UserError } from "../../base/errors.ts";
import { oneLine, printable } from "../../base/text.ts";
import { writeWhole } from "../../base/write-whole.ts";
import { summaryCsv } from "../../experiments/results/csv.ts";
import { checkFiles } from "../../experiments/results/files.ts";
import { baselineGate, thresholdGate } from "../../experiments/results/gates.ts";
import { readResults } from "../../experiments/results/read.ts";
import { type About, lastOfEach, summarize } from "../../experiments/results/summarize.ts";
import type { Summary } from "../../experiments/results/summary.ts";
import { gateLines, summaryText } from "../../experiments/results/text.ts";
import type { Trial } from "../../experiments/results/trial.ts";
import type { ExitCode } from "../command.ts";
import { writeStdout } from "../process.ts";

export interface OutputFlags {
  json?: boolean;
  jsonl?: string;
  csv?: string;
  html?: string;
  minPass?: number;
  baseline?: string;
}

const KINDS = ["jsonl", "csv", "html"] as const;

export interface Outputs {
  /**
   * Prints the summary, writes the files and applies the gates. Cells appear in the order of their first trial.
   * After all that, it throws a `UserError` if no trial was scored, or a gate could not be settled.
   */
  write(trials: readonly Trial[], about?: About): Promise<ExitCode>;
}

export function addOutputFlags(command: Command): Command {
  return command.option("--json", "print one JSON document")
    .option("--jsonl <file>", "write one line for each trial")
    .option("--csv <file>", "write one row for each cell")
    .option("--html <file>", "write a page with plots")
    .option(
      "--min-pass <rate>",
      "exit 1 if a cell passes less often than this, such as 0.9 or 90%",
      parseRate,
    )
    .option(
      "--baseline <file>",
      "exit 1 if a cell is detectably worse than in this --json or --jsonl output",
    );
}

/** Call before the run: it loads the baseline, and refuses outputs that are unwritable or among `inputs`. */
export async function openOutputs(
  flags: OutputFlags,
  inputs: readonly (string | undefined)[],
  log?: string,
): Promise<Outputs> {
  const { jsonl, csv, html } = flags;
  const baseline = flags.baseline === undefined ? undefined : await readBaseline(flags.baseline);
  checkFiles({ log, jsonl, csv, html }, [...inputs, flags.baseline]);
  return {
    async write(rows, about) {
      const trials = lastOfEach(rows);
      const summary = summarize(trials, about);
      if (flags.minPass !== undefined) summary.gates.push(thresholdGate(summary, flags.minPass));
      if (baseline) summary.gates.push(baselineGate(summary, baseline));
      writeStdout(`${flags.json ? printable(JSON.stringify(summary, null, 2)) : summaryText(summary)}\n`);
      if (flags.json) { for (const gate of summary.gates) console.error(gateLines(gate).join("\n")); }
      // One file that cannot be written must not cost the others.
      const written = await Promise.allSettled(KINDS.map(async (kind) => {
        const path = flags[kind];
        if (path !== undefined) await writeWhole(path, await contentOf(kind, summary, trials));
      }));
      for (const result of written) if (result.status === "rejected") throw result.reason;
      return exitCodeOf(summary, trials);
    },
  };
}

function parseRate(text: string): number {
  const [, number, percent] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(text.trim()) ?? [];
  const rate = Number(number) / (percent ? 100 : 1);
  if (rate <= 1) return rate;
  throw new InvalidArgumentError("Give a rate from 0 to 1, such as 0.9, or a percentage, such as 90%.");
}

async function readBaseline(path: string): Promise<Summary> {
  const baseline = await readResults(path);
  if (baseline.n > 0) return baseline;
  throw new UserError(`Cannot use ${path} as a baseline: none of its trials was scored. Record it again.`);
}

async function contentOf(
  kind: typeof KINDS[number],
  summary: Summary,
  trials: Trial[],
): Promise<Iterable<string>> {
  if (kind === "csv") return [summaryCsv(summary)];
  if (kind === "jsonl") {
    return trials.values().map(({ v, event, ...rest }) => `${JSON.stringify({ v, event, ...rest })}\n`);
  }
  const [{ standalonePage }, { titledSummaryHtml }, { RESULTS_CSS }, { BASE_STYLE }] = await Promise.all([
    import("../../experiments/plots/page.ts"),
    import("../../experiments/results/html/summary.ts"),
    import("../../experiments/results/html/style.ts"),
    import("../../web/pages/style.ts"),
  ]);
  const styles = [BASE_STYLE.text, RESULTS_CSS];
  return [await standalonePage({ title: summary.title, body: titledSummaryHtml(summary), styles })];
}

function exitCodeOf({ n, gates }: Summary, trials: Trial[]): ExitCode {
  if (gates.some(({ status }) => status === "failed")) return 1;
  if (n === 0) {
    const [first] = trials;
    const cause = first?.outcome === "endpoint_error" ? "The endpoint failed" : "The first was inconclusive";
    throw new UserError(
      `No trial was scored.${first?.detail ? ` ${cause}: ${oneLine(first.detail, 500)}` : ""}`,
    );
  }
  const open = gates.find(({ status }) => status === "unsettled");
  if (open) throw new UserError(`This run cannot settle --${open.gate}. ${open.reasons[0]}`);
  return 0;
}
