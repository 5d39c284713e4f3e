import { html } from "hono/html";
import type { Html } from "../../plots/page.ts";
import type { Gate, Summary } from "../summary.ts";
import { caveats, conclusions, headline } from "../wording.ts";
import { measuresSection, ratesSection } from "./cells.ts";
import { comparisonsSection } from "./comparisons.ts";
import { confusionSection, failuresSection } from "./mistakes.ts";
import { sizePlots } from "./size-plots.ts";

const TONES = { passed: "ok", failed: "bad", unsettled: "warn" };

/** A run as part of a page, under the page's own h1. It needs the base stylesheet, `PLOT_CSS` and `RESULTS_CSS`. */
export function summaryHtml(summary: Summary, examplesWithheld?: string): Html {
  const [verdict, ...limits] = conclusions(summary);
  const warnings = caveats(summary).join(" ");
  return html`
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
      ${ratesSection(summary)}
      ${measuresSection(summary)}
      ${failuresSection(summary, examplesWithheld)}
      ${confusionSection(summary)}
    </div>
  `;
}

/** The same under its title. */
export function titledSummaryHtml(summary: Summary, examplesWithheld?: string): Html {
  return html`<div class="stack"><h1>${summary.title}</h1>${summaryHtml(summary, examplesWithheld)}</div>`;
}

function gateNotice({ gate, status, reasons }: Gate): Html {
  return html`<p class="notice ${TONES[status]}"><strong>--${gate} ${status}.</strong> ${
    reasons.join(" ")
  }</p>`;
}
