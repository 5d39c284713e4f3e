import { html } from "hono/html";
import { clip } from "../../../base/text.ts";
import type { Html } from "../../plots/page.ts";
import type { Cell, Confusion, Failure, Summary } from "../summary.ts";
import { NO_CALL, NO_STAGE } from "../wording.ts";
import { cellColumns } from "./cells.ts";
import { type Column, section, shortName, table } from "./table.ts";

const MAX_ROWS = 14;
const MAX_COLUMNS = 22;

/** `withheld` stands in for the examples, on a page that may not show them. */
export function failuresSection({ cells, failures }: Summary, withheld?: string): Html | string {
  if (failures.length === 0) return "";
  const byStage = [...new Set(failures.map(({ stage }) => stage))].map((stage): Column<Cell> => ({
    head: stage ?? NO_STAGE,
    kind: "figure",
    cell: (cell) => heat(total(cell.failures.filter((one) => one.stage === stage)), cell.n, "bad"),
  }));
  const kinds: Column<Failure>[] = [
    { head: "Stage", cell: ({ stage }) => stage ?? NO_STAGE },
    { head: "Anti-pattern", cell: ({ antipattern_id }) => html`<code>${antipattern_id ?? "–"}</code>` },
    { head: "Trials", kind: "figure", cell: ({ count }) => count },
  ];
  if (!withheld) {
    kinds.push({
      head: "Example",
      kind: "prose",
      cell: ({ example }) => html`<code>${example.case}</code> ${clip(example.detail ?? "", 400)}`,
    });
  }
  return section(
    "Failures by stage",
    "The first stage that broke. Where none did, the turn worked but was not what the case expects.",
    table("Kinds of failure", kinds, failures),
    withheld ? html`<p class="hint">${withheld}</p>` : "",
    cells.length > 1 ? table("Failures in each cell", [...cellColumns(cells), ...byStage], cells) : "",
  );
}

/** The tools that were mixed up most, as a matrix. */
export function confusionSection({ confusion }: Summary): Html | string {
  const wrong = confusion.filter(({ expected, called }) => expected !== called);
  if (wrong.length === 0) return "";
  const confused = byTotal(wrong, "expected");
  const rows = confused.slice(0, MAX_ROWS);
  const shown = confusion.filter(({ expected }) => rows.includes(expected));
  const called = [...new Set([...rows, ...byTotal(shown, "called")])];
  const names = called.slice(0, MAX_COLUMNS);
  const heads = [
    ...names.map((name) => name ?? NO_CALL),
    ...(called.length > names.length ? ["(others)"] : []),
  ];
  const lines = rows.map((expected) => {
    const own = shown.filter((one) => one.expected === expected);
    const counts = heads.map((_, at) =>
      total(own.filter(({ called }) => at < names.length ? called === names[at] : !names.includes(called)))
    );
    const squares = counts.map((count, at) =>
      html`<td>${heat(count, total(own), names[at] === expected ? "ok" : "bad")}</td>`
    );
    return html`<tr><th scope="row">${shortName(expected ?? NO_CALL)}</th>${squares}</tr>`;
  });
  const cut = confused.length > rows.length
    ? ` These are the ${rows.length} most mistaken of ${confused.length}.`
    : "";
  return section(
    "Confusion of tools",
    `Rows were expected, columns were called, over all cells. Tools that were never missed have no row.${cut}`,
    html`
      <div class="card scroll" tabindex="0" role="group" aria-label="Confusion of tools">
        <table class="matrix">
          <thead>
            <tr><td></td>${heads.map((name) => html`<th scope="col">${shortName(name)}</th>`)}</tr>
          </thead>
          <tbody>${lines}</tbody>
        </table>
      </div>
    `,
  );
}

function byTotal(pairs: Confusion[], side: "expected" | "called"): (string | null)[] {
  return [...Map.groupBy(pairs, (pair) => pair[side])].sort(([, a], [, b]) => total(b) - total(a)).map((
    [name],
  ) => name);
}

function total(items: readonly { count: number }[]): number {
  return items.reduce((sum, { count }) => sum + count, 0);
}

/** A count on a shade for its share. The root keeps rare mistakes visible. */
function heat(count: number, of: number, tone: "ok" | "bad"): Html {
  if (count === 0) return html`<span class="heat h0">·</span>`;
  return html`<span class="heat ${tone} h${Math.ceil(4 * Math.sqrt(count / of))}">${count}</span>`;
}
