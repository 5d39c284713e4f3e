import { html } from "hono/html";
import { clip } from "../../../base/text.ts";
import type { Html } from "../../plots/page.ts";

export interface Column<Row> {
  head: string;
  /** A class for the column's cells. */
  kind?: "figure" | "bar" | "label" | "prose";
  cell: (row: Row, index: number) => Html | string | number;
}

/** On a narrow screen each row folds into lines. Elsewhere it scrolls where it does not fit, by keyboard too. */
export function table<Row>(label: string, columns: readonly Column<Row>[], rows: readonly Row[]): Html {
  const heads = columns.map(({ head, kind }) => html`<th scope="col" class="${kind}">${head}</th>`);
  const lines = rows.map((row, index) =>
    html`<tr>${
      columns.map(({ head, kind, cell }) =>
        html`<td class="${kind}" data-head="${head}">${cell(row, index)}</td>`
      )
    }</tr>`
  );
  return html`
    <div class="card scroll sheet" tabindex="0" role="group" aria-label="${label}">
      <table>
        <thead>
          <tr>${heads}</tr>
        </thead>
        <tbody>${lines}</tbody>
      </table>
    </div>
  `;
}

export function section(title: string, hint: string, ...content: (Html | string)[]): Html {
  return html`<section class="stack"><div><h2>${title}</h2><p class="hint">${hint}</p></div>${content}</section>`;
}

/** A user's name for something, whole on hover. */
export function shortName(name: string): Html {
  return html`<span title="${clip(name, 300)}">${clip(name, 40)}</span>`;
}

/** A figure with a smaller one beneath it. */
export function stacked(main: string, small: string): Html {
  return html`${main}<small>${small}</small>`;
}
