import { html } from "hono/html";
import { percentAxis } from "../../plots/axis.ts";
import type { Html } from "../../plots/page.ts";
import { plot, type Point } from "../../plots/plot.ts";
import { factorsText, only, varying } from "../factors.ts";
import type { Cell } from "../summary.ts";
import { cellKey, SIZE_FACTOR } from "../trial.ts";
import { intervalText, percent } from "../wording.ts";
import { section } from "./table.ts";

/** The pass rate against the catalog's size: a line for each level of the first other factor, a panel for the rest. */
export function sizePlots(cells: readonly Cell[]): Html | string {
  const sized = cells.filter((cell) => typeof sizeOf(cell) === "number" && cell.rate !== null);
  const sizes = [...new Set(sized.map(sizeOf))].sort((a, b) => a - b);
  if (sizes.length < 2) return "";
  const others = varying(sized.map(({ factors }) => factors)).filter((name) => name !== SIZE_FACTOR);
  const [byLine, byPanel] = [others.slice(0, 1), others.slice(1)];
  const lines = groups(sized, byLine);
  const panels = groups(sized, byPanel).map(({ label, members }) =>
    plot({
      title: label || "Pass rate",
      x: {
        label: "Tools in the catalog (log scale)",
        min: sizes[0]!,
        max: sizes.at(-1)!,
        ticks: sizes,
        log: true,
      },
      y: percentAxis("Passed"),
      dodge: true,
      // Every panel lists every line, so that a line keeps its colour.
      series: lines.map((line) => ({
        label: line.label,
        points: line.members.filter((cell) => members.includes(cell)).map(pointOf).sort((a, b) => a.x - b.x),
      })),
    })
  );
  return section(
    "Accuracy against catalog size",
    "Bars are 95% intervals. Two that overlap can still differ case by case: see the comparisons.",
    html`<div class="card panels">${panels}</div>`,
  );
}

function sizeOf({ factors }: Cell): number {
  return factors[SIZE_FACTOR] as number;
}

function groups(cells: Cell[], names: string[]): { label: string; members: Cell[] }[] {
  return Array.from(
    Map.groupBy(cells, ({ factors }) => cellKey(only(factors, names))).values(),
    (members) => ({ label: factorsText(only(members[0]!.factors, names)), members }),
  );
}

function pointOf(cell: Cell): Point {
  const note = `${factorsText(cell.factors)}: ${percent(cell.rate)} (${intervalText(cell)})`;
  return { x: sizeOf(cell), y: cell.rate!, low: cell.low!, high: cell.high!, note };
}
