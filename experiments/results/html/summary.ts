import { html } from "hono/html";
import type { Html } from "../../plots/page.ts";
import type { Gate, Summary } from "../summary.ts";
import { caveats, conclusions, headline } from "../wording.ts";
import { measuresSection, ratesSection } from "./cells.ts";
import { comparisonsSection } from "./comparisons.ts";
import { flipsSection } from "./flips.ts";
import { confusionSection, failuresSection } from "./mistakes.ts";
import { sizePlots } from "./size-plots.ts";

const TONES = { passed: "ok", failed: "bad", unsettled: "warn" };

/** A run under its title, as part of a page. It needs the base stylesheet, `PLOT_CSS` and `RESULTS_CSS`. */
export function titledSummaryHtml(summary: Summary, examplesWithheld?: string): Html {
  const [verdict, ...limits] = conclusions(summary);
  const warnings = caveats(summary).join(" ");
  return html`
    <div class="stack">
      <h1>${summary.title}</h1>
      <div class="results">
        <div class="stack">
          <p class="muted">${headline(summary)}</p>
          ${verdict && html`
            <div class="card">
              <p class="lead">${verdict}</p>
              <p class="muted">${limits.join(" ")}</p>
            </div>
          `}
          ${summary.gates.map(gateNotice)}
          ${warnings && html`<p class="notice warn">${warnings}</p>`}
        </div>
        ${sizePlots(summary.cells)}
        ${comparisonsSection(summary)}
        ${flipsSection(summary)}
        ${ratesSection(summary)}
        ${measuresSection(summary)}
        ${failuresSection(summary, examplesWithheld)}
        ${confusionSection(summary)}
      </div>
    </div>
  `;
}

function gateNotice({ gate, status, reasons }: Gate): Html {
  return html`<p class="notice ${TONES[status]}"><strong>--${gate} ${status}.</strong> ${
    reasons.join(" ")
  }</p>`;
}
