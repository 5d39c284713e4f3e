import { html } from "hono/html";
import { plural } from "../../base/text.ts";
import { percentAxis } from "../plots/axis.ts";
import { type Html, standalonePage } from "../plots/page.ts";
import { plot } from "../plots/plot.ts";
import type { Bin } from "./calibration.ts";
import type { BackendScore, Report } from "./score.ts";
import { COLUMNS, figuresOf, NOTE, problemsOf, share, titleOf } from "./text.ts";

const TITLE = "Calibration of judgments";
const CSS = `
.diagrams { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1.5rem; }
td { white-space: nowrap; }
li { overflow-wrap: anywhere; }`;

export function reportPage({ backends }: Report, baseStyle: string): Promise<string> {
  const body = html`<h1>${TITLE}</h1>${backends.map(section)}`;
  return standalonePage({ title: TITLE, body, styles: [baseStyle, CSS] });
}

function section(scored: BackendScore): Html {
  const head = COLUMNS.map((name) => html`<th scope="col">${name}</th>`);
  const rows = figuresOf(scored).map((cells) =>
    html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`
  );
  const diagrams = Object.entries(scored.kinds).filter(([, { reliability }]) => reliability.length > 0)
    .map(([kind, { reliability }]) => diagram(kind, reliability));
  const problems = problemsOf(scored).map((line) => html`<li>${line}</li>`);
  return html`
    <section class="card stack">
      <h2>${titleOf(scored)}</h2>
      <div class="scroll" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>
      <p class="hint">${NOTE}</p>
      <div class="diagrams">${diagrams}</div>
      ${problems.length > 0
        ? html`
          <h3>Problems</h3>
          <ul>${problems}</ul>
        `
        : ""}
    </section>
  `;
}

function diagram(kind: string, bins: Bin[]): Html {
  const points = bins.map(({ declared, observed }) => {
    const { value, low, high, n } = observed;
    return { x: declared, y: value, low, high, note: `${plural(n, "answer")}: ${share(observed)}` };
  });
  return plot({
    title: `Reliability of ${kind}`,
    x: percentAxis(kind === "noul" ? "Declared probability of yes" : "Declared confidence"),
    y: percentAxis(kind === "noul" ? "Was yes" : "Was right"),
    series: [{ label: "Observed", points, line: false }],
    diagonal: "Calibrated",
  });
}
