import { plural } from "../../base/text.ts";
import { abbreviate } from "./abbreviate.ts";
import { type Column, fits, tabulate, wrap } from "./columns.ts";
import { valueText, varying } from "./factors.ts";
import { flipBlocks } from "./flips-text.ts";
import type { Cell, Comparison, Gate, Summary } from "./summary.ts";
import { MEASURES } from "./trial.ts";
import * as say from "./wording.ts";

const MAX_COMPARISONS = 16;
const MAX_ROWS = 10;
const SHORT_NAMES = ["Right tool", "Invented", "Schema valid", "Accepted", "Rightly no call"];
const NUMBER: Column<Cell> = { head: "#", text: (_, index) => String(index + 1) };
const COMPARISON_COLUMNS: Column<Comparison>[] = [
  { head: "Change", kind: "user", text: say.changeText },
  { head: "Cells", kind: "fixed", text: ({ cells }) => cells?.map((at) => at + 1).join("→") ?? "all" },
  { head: "Points", text: ({ difference }) => say.points(difference) },
  { head: "95% CI", text: say.pointsRange },
  { head: "p", text: ({ adjusted_p }) => say.pText(adjusted_p) },
  { head: "Verdict", kind: "fixed", text: ({ verdict }) => verdict },
];
const CASES_NEEDED: Column<Comparison> = {
  head: "Cases needed",
  text: ({ cases_needed }) => say.amountText(cases_needed ?? null),
};

/** A run for a terminal of 100 columns. */
export function summaryText(summary: Summary): string {
  const { short, legend } = abbreviate(
    summary,
    (one) => fits(rateColumns(one), one.cells) && fits(COMPARISON_COLUMNS, one.comparisons),
  );
  const blocks = [
    [summary.title, say.headline(summary), ...say.caveats(summary)].flatMap((text) => wrap(text)),
    [...tabulate(rateColumns(short), short.cells), ...legend.flatMap((text) => wrap(text, "  "))],
    summary.n > 0 ? measures(summary) : [],
    comparisons(short),
    wrap(say.conclusions(summary).join(" ")),
    failures(summary),
    confusion(summary),
    ...flipBlocks(summary),
    summary.gates.flatMap(gateLines),
  ];
  return blocks.map((lines) => lines.join("\n")).filter(Boolean).join("\n\n");
}

export function gateLines({ gate, status, reasons }: Gate): string[] {
  const head = `${{ passed: "✓", failed: "✗", unsettled: "?" }[status]} --${gate} ${status}:`;
  if (reasons.length === 1) return wrap(`${head} ${reasons[0]}`, "  ");
  const listed = reasons.slice(0, MAX_ROWS).flatMap((reason) => wrap(`- ${reason}`, "  "));
  return [head, ...listed, ...more(reasons.length - MAX_ROWS, "reason")];
}

function rateColumns({ cells, endpoint_errors, inconclusive }: Summary): Column<Cell>[] {
  const columns: Column<Cell>[] = [
    NUMBER,
    ...varying(cells.map(({ factors }) => factors)).map((name): Column<Cell> => (
      { head: name, kind: "user", text: ({ factors }) => valueText(factors, name) }
    )),
    { head: "Passed", text: ({ passed, n }) => `${passed}/${n}` },
    { head: "Rate", text: ({ rate }) => say.percent(rate) },
    { head: "95% CI", text: say.intervalText },
  ];
  const k = say.shownK(cells);
  if (k > 1) {
    columns.push({
      head: `pass^${k}`,
      text: (cell) => say.percent(cell.pass_k.find((one) => one.k === k)?.rate ?? null),
    });
  }
  if (endpoint_errors + inconclusive > 0) {
    columns.push({ head: "Unscored", text: (cell) => String(cell.endpoint_errors + cell.inconclusive) });
  }
  return columns;
}

function measures({ cells }: Summary): string[] {
  return tabulate<Cell>([
    NUMBER,
    ...MEASURES.map((name, at): Column<Cell> => ({
      head: SHORT_NAMES[at]!,
      text: (cell) => say.percent(cell[name].rate),
    })),
    { head: "Tokens in", text: (cell) => say.amountText(cell.mean_input_tokens) },
    { head: "out", text: (cell) => say.amountText(cell.mean_output_tokens) },
    { head: "Median ms", text: (cell) => say.amountText(cell.median_latency_ms) },
  ], cells);
}

function comparisons(summary: Summary): string[] {
  const shown = say.chiefComparisons(summary.comparisons, MAX_COMPARISONS);
  if (shown.length === 0) return [];
  // The conclusions give the least of these figures, so one alone needs no column.
  const wide = [...COMPARISON_COLUMNS, CASES_NEEDED];
  const isWide = shown.filter(({ cases_needed }) => cases_needed).length > 1 && fits(wide, shown);
  return [
    ...tabulate(isWide ? wide : COMPARISON_COLUMNS, shown),
    ...more(summary.comparisons.length - shown.length, "comparison"),
  ];
}

function failures({ failures }: Summary): string[] {
  if (failures.length === 0) return [];
  return tabulate([
    { head: "Failures", text: ({ count }) => String(count) },
    { head: "Stage", kind: "user", text: ({ stage }) => stage ?? say.NO_STAGE },
    { head: "Anti-pattern", kind: "user", text: ({ antipattern_id }) => antipattern_id ?? "–" },
    { head: "First case", kind: "user", text: ({ example }) => example.case },
  ], failures);
}

function confusion(summary: Summary): string[] {
  const wrong = summary.confusion.filter(({ expected, called }) => expected !== called);
  if (wrong.length === 0) return [];
  return [
    ...tabulate([
      { head: "Mix-ups", text: ({ count }) => String(count) },
      { head: "Expected", kind: "user", text: ({ expected }) => expected ?? say.NO_CALL },
      {
        head: "Called",
        kind: "user",
        text: ({ called }) => called === "" ? "(no name)" : called ?? say.NO_CALL,
      },
    ], wrong.slice(0, MAX_ROWS)),
    ...more(wrong.length - MAX_ROWS, "mix-up"),
  ];
}

function more(count: number, noun: string): string[] {
  return count > 0 ? [`… and ${plural(count, `more ${noun}`)} in --json.`] : [];
}
