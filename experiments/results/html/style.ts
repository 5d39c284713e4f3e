/** For `titledSummaryHtml`, beside the pages' base stylesheet and `PLOT_CSS`. */
export const RESULTS_CSS = `
.results { display: flex; flex-direction: column; gap: 2rem; min-width: 0; }
.results :is(h1, p, figcaption) { overflow-wrap: anywhere; }
.results .lead { font-size: 1.0625rem; font-weight: 600; }
.results .panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 24rem), 1fr)); gap: 2rem; }
.results .panels > :only-child { justify-self: center; width: 100%; max-width: 36rem; }
.results .sheet { padding: 0.25rem 0.5rem; }
.results .sheet :is(th, td) { padding: 0.35rem 0.6rem; vertical-align: middle; }
.results .sheet th.bar { text-align: center; }
.results td.prose { overflow-wrap: anywhere; min-width: 14rem; }
.results .figure { text-align: right; font-variant-numeric: tabular-nums; }
.results td.figure, .results :is(.label, .badge) { white-space: nowrap; }
.results .bar { width: 26%; color: var(--muted); }
.results td.bar { color: var(--accent); }
.results small { display: block; color: var(--muted); font-size: 0.75rem; line-height: 1.3; }
.results .badge ~ small { padding: 0.15rem 0.55rem 0; }
.results .tone { color: var(--muted); }
.results .tone.ok { color: var(--ok); }
.results .tone.bad { color: var(--bad); }
.results details > .sheet { margin-top: 0.75rem; }
.results .heat { display: inline-block; min-width: 2.1rem; padding: 0.25rem; border-radius: 4px; text-align: center; }
.results .heat.ok { --heat: var(--ok); }
.results .heat.bad { --heat: var(--bad); }
.results .h0 { color: var(--muted); }
.results .h1 { background: color-mix(in srgb, var(--heat) 11%, var(--surface)); }
.results .h2 { background: color-mix(in srgb, var(--heat) 22%, var(--surface)); }
.results .h3 { background: color-mix(in srgb, var(--heat) 32%, var(--surface)); }
.results .h4 { background: color-mix(in srgb, var(--heat) 42%, var(--surface)); }
.results .matrix { width: auto; font-size: 0.75rem; font-variant-numeric: tabular-nums; }
.results .matrix :is(th, td) { padding: 1px; border: 0; text-align: center; vertical-align: middle; }
.results .matrix th { font-family: var(--mono); font-weight: 400; white-space: nowrap; }
.results .matrix thead th { padding-bottom: 0.4rem; vertical-align: bottom; }
.results .matrix thead span { display: inline-block; writing-mode: vertical-rl; rotate: 180deg; }
.results .matrix tbody th { padding-right: 0.6rem; text-align: right; }
.results .matrix tbody tr:hover { background: var(--sunken); }
.results .flips > summary { font-weight: 600; overflow-wrap: anywhere; }
.results .flip, .results .flips details { margin-top: 0.75rem; }
.results .flip table { table-layout: fixed; width: 100%; margin-top: 0.5rem; }
.results .flip :is(th, td) { padding: 0.35rem 0.6rem; vertical-align: top; white-space: pre-line; overflow-wrap: anywhere; }
.results .flip thead td { width: 22%; }
.results .flip :is(.tool, .argument) th, .results .flip .choice td { font-family: var(--mono); font-size: 0.8125rem; }
.results .flip .argument th { padding-left: 1.5rem; font-weight: 400; }
.results .flip mark { outline: 0; background: color-mix(in srgb, var(--accent) 16%, var(--surface)); }
@media (max-width: 52rem) {
  .results .bar { display: none; }
  .results .flip :is(table, thead, tbody) { display: block; }
  .results .flip tr { display: grid; grid-template-columns: 1fr 1fr; }
  .results .flip thead td { display: none; }
  .results .flip tbody th { grid-column: span 2; padding-bottom: 0; border: 0; }
  .results :is(.label, .badge) { white-space: normal; overflow-wrap: anywhere; }
  .results .sheet thead { display: none; }
  .results .sheet :is(table, tbody) { display: block; }
  .results .sheet tr { display: flex; flex-wrap: wrap; gap: 0.4rem 1.1rem; padding: 0.6rem 0.4rem; }
  .results .sheet tr + tr { border-top: 1px solid var(--line); }
  .results .sheet td { min-width: 0; padding: 0; border: 0; text-align: left; overflow-wrap: anywhere; }
  .results .sheet td.prose { flex-basis: 100%; }
  .results .sheet td::before { content: attr(data-head); display: block; color: var(--muted); font-size: 0.75rem; }
}`;
