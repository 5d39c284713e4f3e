import type { Html } from "../../plots/page.ts";
import { intervalBar } from "../../plots/plot.ts";
import { valueText, varying } from "../factors.ts";
import type { Cell, Estimate, Summary } from "../summary.ts";
import { MEASURES } from "../trial.ts";
import { amountText, intervalText, MEASURE_NAMES, percent, shownK } from "../wording.ts";
import { type Column, section, shortName, stacked, table } from "./table.ts";

/** The columns that say which cell a row is. */
export function cellColumns(cells: readonly Cell[]): Column<Cell>[] {
  return [
    { head: "#", cell: (_, index) => index + 1 },
    ...varying(cells.map(({ factors }) => factors)).map((name): Column<Cell> => (
      { head: name, kind: "label", cell: ({ factors }) => shortName(valueText(factors, name)) }
    )),
  ];
}

export function ratesSection({ cells, endpoint_errors, inconclusive }: Summary): Html {
  const k = shownK(cells);
  const columns: Column<Cell>[] = [
    ...cellColumns(cells),
    { head: "Passed", kind: "figure", cell: ({ passed, n }) => `${passed}/${n}` },
    { head: "Rate", kind: "figure", cell: withInterval },
    {
      head: "0 to 100%",
      kind: "bar",
      cell: ({ rate, low, high }) =>
        rate === null ? "" : intervalBar({ value: rate, low: low!, high: high! }),
    },
  ];
  const add = (head: string, cell: Column<Cell>["cell"]): unknown =>
    columns.push({ head, kind: "figure", cell });
  if (k > 1) add(`pass^${k}`, ({ pass_k }) => withInterval(pass_k.find((one) => one.k === k)));
  if (endpoint_errors > 0) add("Endpoint errors", (cell) => cell.endpoint_errors);
  if (inconclusive > 0) add("Inconclusive", (cell) => cell.inconclusive);
  const passK = k > 1 ? ` pass^${k} is the chance that ${k} tries of a case all pass.` : "";
  return section(
    "Pass rates",
    `With 95% intervals, clustered by case.${passK}`,
    table("Pass rates", columns, cells),
  );
}

export function measuresSection({ cells }: Summary): Html {
  const columns: Column<Cell>[] = [
    ...cellColumns(cells),
    ...MEASURES.map((name): Column<Cell> => (
      { head: MEASURE_NAMES[name], kind: "figure", cell: (cell) => withInterval(cell[name]) }
    )),
    {
      head: "Mean tokens",
      kind: "figure",
      cell: (cell) =>
        cell.mean_input_tokens === null
          ? "–"
          : stacked(`${amountText(cell.mean_input_tokens)} in`, `${amountText(cell.mean_output_tokens)} out`),
    },
    {
      head: "Median latency",
      kind: "figure",
      cell: (cell) =>
        cell.median_latency_ms === null
          ? "–"
          : stacked(`${amountText(cell.median_latency_ms)} ms`, `p95 ${amountText(cell.p95_latency_ms)}`),
    },
  ];
  return section("Measures", "Each over the trials that it applies to.", table("Measures", columns, cells));
}

function withInterval(estimate: Estimate | undefined): Html | string {
  return !estimate || estimate.rate === null ? "–" : stacked(percent(estimate.rate), intervalText(estimate));
}
