import { oneLine, plural } from "../../base/text.ts";
import type { Tally } from "./decide.ts";
import type { Retest } from "./retest.ts";

/** A retest for a terminal, to go under its turn's verdict. */
export function formatRetest(retest: Retest): string {
  if ("skipped" in retest) return `  Not retested. ${retest.skipped}\n`;
  const { baseline, hypotheses, conclusion, notes, requests, model } = retest;
  const rows = [
    ["Hypothesis", "Result", "Passed", "Errors", "p", "Change"],
    [
      "Baseline",
      baselineResult(baseline),
      ...counts(baseline),
      "",
      about("none", baseline),
    ],
    ...hypotheses.map((one) => [
      one.hypothesis,
      one.result.replace("_", " "),
      ...counts(one),
      one.p === null ? "" : String(Number(one.p.toPrecision(2))),
      about(one.detail, one),
    ]),
  ];
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  return [
    `Retest: ${plural(requests, "request")}${model === null ? "" : ` to ${oneLine(model, 80)}`}`,
    ...rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column]!)).join("  ")}`.trimEnd()),
    ...[conclusion, ...notes].map((line) => oneLine(line, 1000)),
    ...hypotheses.flatMap(({ fix }) => fix ? `Try: ${fix}` : []),
  ].map((line) => `  ${line}\n`).join("");
}

function baselineResult({ reproduced, passed, failed }: Tally & { reproduced: number }): string {
  if (passed + failed === 0) return "no reply";
  return reproduced > 0 ? "reproduced" : "not reproduced";
}

function counts({ passed, failed, errors }: Tally): string[] {
  return passed + failed + errors === 0 ? ["", ""] : [`${passed}/${passed + failed}`, String(errors)];
}

function about(change: string, { failures, error }: Tally): string {
  const seen = Object.entries(failures).map(([id, count]) => `${id} × ${count}`);
  if (error) seen.push(oneLine(error, 100));
  return oneLine(change, 300) + (seen.length > 0 ? ` → ${seen.join(", ")}` : "");
}
