import { html } from "hono/html";
import { without } from "../../../base/json.ts";
import { plural } from "../../../base/text.ts";
import type { Html } from "../../plots/page.ts";
import { intervalBar } from "../../plots/plot.ts";
import { factorsText, only, varying } from "../factors.ts";
import type { Comparison, Summary } from "../summary.ts";
import { amountText, changeText, chiefComparisons, points, pointsRange, pText } from "../wording.ts";
import { type Column, section, stacked, table } from "./table.ts";

const MAX_OPEN = 12;
const TONES = { better: "ok", worse: "bad", "no detectable difference": "" };

export function comparisonsSection({ cells, comparisons }: Summary): Html | string {
  if (comparisons.length === 0) return "";
  const names = varying(cells.map(({ factors }) => factors));
  const reach = comparisons.reduce((most, { low, high }) => Math.max(most, -low, high), 0);
  const where = ({ cells: pair, from, to }: Comparison): string =>
    pair ? factorsText(without(only(cells[pair[0]]!.factors, names), varying([from, to]))) : "over all cells";
  const bar = ({ difference: value, low, high, verdict }: Comparison): Html =>
    html`<div class="tone ${TONES[verdict]}">${
      intervalBar({ value, low, high }, { min: -reach, max: reach, mark: 0 })
    }</div>`;
  const columns: Column<Comparison>[] = [
    { head: "Change", kind: "prose", cell: (one) => stacked(changeText(one), where(one)) },
    { head: "Points", kind: "figure", cell: (one) => stacked(points(one.difference), pointsRange(one)) },
    { head: "Worse · better", kind: "bar", cell: bar },
    { head: "p", kind: "figure", cell: ({ adjusted_p }) => pText(adjusted_p) },
    { head: "Verdict", cell: verdictOf },
  ];
  const chief = chiefComparisons(comparisons, MAX_OPEN);
  const rest = comparisons.filter((one) => !chief.includes(one));
  return section(
    "Is the difference real?",
    "Paired case by case. p is adjusted for all the comparisons, so the chance of any false verdict is at most 5%.",
    table("Comparisons", columns, chief),
    rest.length === 0
      ? ""
      : html`<details><summary>${plural(rest.length, "more comparison")}</summary>${
        table("More comparisons", columns, rest)
      }</details>`,
  );
}

function verdictOf({ verdict, could_miss, cases_needed }: Comparison): Html {
  const missed = could_miss === null
    ? ""
    : html`<small>could miss ${Math.ceil(could_miss * 100)} points</small>`;
  const needed = cases_needed ? html`<small>needs about ${amountText(cases_needed)} cases</small>` : "";
  return html`<span class="badge ${TONES[verdict]}">${verdict}</span>${missed}${needed}`;
}
