import { PLOT_CSS } from "../../experiments/plots/style.ts";
import { RESULTS_CSS } from "../../experiments/results/html/style.ts";
import { stylesheet } from "../pages/assets.ts";

export const REPORT_STYLE = stylesheet(
  "report",
  `${PLOT_CSS}${RESULTS_CSS}
main > [id] { scroll-margin-top: 1rem; }
main :is(h1, h2), #build-meta { overflow-wrap: anywhere; }
.totals { display: grid; grid-template-columns: repeat(3, 1fr); gap: 0.75rem; }
.total { padding-block: 0.75rem; color: var(--muted); }
.total strong { display: block; font-size: 1.75rem; line-height: 1.2; }
.total.ok strong { color: var(--ok); }
.total.bad strong { color: var(--bad); }
.total.warn strong { color: var(--warn); }
.breaks { display: grid; grid-template-columns: repeat(10, 1fr); gap: 4px; padding: 0; list-style: none; }
.breaks li {
  padding: 0.5rem 0; border-radius: var(--radius-small); background: var(--sunken); color: var(--muted);
  font-size: 0.75rem; text-align: center;
}
.breaks strong { display: block; font-size: 1.125rem; }
.breaks .bad { background: var(--bad-soft); color: var(--bad); }
.kinds { padding: 0; list-style: none; }
.kinds li { gap: 0.35rem; padding: 0.875rem 1.125rem; }
.kinds li + li { border-top: 1px solid var(--line); }
.results .kinds .badge { white-space: normal; }
.experiment section h2 { font-size: 0.9375rem; }
#wiki { gap: 0.75rem; max-width: none; }
#wiki [role=status]:empty { position: absolute; }
@media (max-width: 52rem) { .breaks { grid-template-columns: repeat(5, 1fr); } }
@media (max-width: 40rem) {
  .totals { gap: 0.4rem; }
  .total { padding-inline: 0.6rem; font-size: 0.8125rem; }
  .breaks li { font-size: 0.6875rem; }
}`,
);
