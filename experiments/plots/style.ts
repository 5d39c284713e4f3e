/** For `plot` and `intervalBar`. The neutral colours are the tokens of the pages' base stylesheet. */
export const PLOT_CSS = `
.plot { display: flex; flex-direction: column; gap: 0.6rem; min-width: 0; max-width: 42rem; }
.plot figcaption { font-weight: 600; }
.plot > svg { width: 100%; height: auto; overflow: visible; }
.plot text { fill: var(--muted); font-size: 12px; text-anchor: middle; }
@media (max-width: 30rem) { .plot text { font-size: 15px; } }
.plot text.end { text-anchor: end; }
.plot text.name { font-weight: 600; }
:is(.plot, .interval-bar) .grid { stroke: var(--line); }
:is(.plot, .interval-bar) .axis { stroke: var(--line-strong); }
.plot .guide { stroke: var(--line-strong); stroke-dasharray: 5 4; }
.plot polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
.plot .whisker { fill: none; stroke: currentColor; stroke-width: 1.25; opacity: 0.7; }
.plot .marker { fill: currentColor; stroke: var(--surface); }
.plot > svg:has(.series:hover) .series:not(:hover) { opacity: 0.2; }
.plot .s0 { color: light-dark(#2f50c8, #93abff); }
.plot .s1 { color: light-dark(#c2560c, #ffa866); }
.plot .s2 { color: light-dark(#0b8068, #55d3b4); }
.plot .s3 { color: light-dark(#ab3690, #f09ada); }
.plot .s4 { color: light-dark(#4a505c, #cbd0da); }
.plot .s5 { color: light-dark(#8a7500, #e3d25a); }
.plot .legend { display: flex; flex-wrap: wrap; gap: 0.2rem 1.1rem; padding: 0; list-style: none; font-size: 0.8125rem; }
.plot .legend li { display: flex; align-items: center; gap: 0.4rem; overflow-wrap: anywhere; }
.plot .legend svg { flex: none; }
.interval-bar { display: block; width: 100%; min-width: 8rem; overflow: visible; }
.interval-bar .span { stroke: currentColor; stroke-width: 6; stroke-linecap: round; opacity: 0.35; }
.interval-bar circle { fill: currentColor; }`;
