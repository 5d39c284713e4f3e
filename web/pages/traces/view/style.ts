import { script, stylesheet } from "../../assets.ts";
import { VERDICT_STYLE } from "../../verdict.ts";
import { liveScript } from "./live.js";

const LIST = `
.heading { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: center; }
.lede { grid-area: 2 / span 2; margin-top: 0.25rem; overflow-wrap: anywhere; }
#tool { width: 15rem; }
.live::before { content: ""; width: 0.5rem; height: 0.5rem; border-radius: 50%; background: var(--held); }
.live.paused::before { background: var(--line-strong); }
.tabs { display: flex; flex-wrap: wrap; gap: 0.25rem; }
.tabs a {
  padding: 0.25rem 0.75rem; border-radius: 1rem; color: var(--muted); font-size: 0.875rem; text-decoration: none;
  overflow-wrap: anywhere;
}
.tabs a:hover { background: var(--sunken); }
.tabs a[aria-current=true] { background: var(--accent-soft); color: var(--accent); font-weight: 600; }
.tabs b { margin-left: 0.15rem; font-variant-numeric: tabular-nums; }
.turns, .hops, .tools {
  padding: 0; border: 1px solid var(--line); border-radius: var(--radius); background: var(--surface);
  list-style: none; overflow: hidden;
}
.turns li + li, .hop + .hop { border-top: 1px solid var(--line); }
.turn {
  display: grid; grid-template-columns: 18.5rem minmax(0, 1fr) auto; align-items: center; gap: 0.4rem 1rem;
  padding: 0.65rem 1rem; color: inherit; text-decoration: none;
}
.turn:hover, .hop > summary:hover { background: var(--bg); }
.turn:focus-visible, .hop > summary:focus-visible { outline-offset: -2px; }
.outcome { display: grid; justify-items: start; gap: 0.45rem; }
.marks { display: flex; gap: 2px; margin-left: 0.15rem; }
.marks i { width: 0.8rem; height: 4px; border-radius: 2px; background: var(--line); }
.marks .held { background: var(--held); }
.turn:not(.due) .broke { background: var(--broke); }
.marks .unobserved { background: none; box-shadow: inset 0 0 0 1px light-dark(#d0a244, #8a6d2f); }
.what > * { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.what strong { font-weight: 600; }
.when { display: grid; justify-items: end; font-variant-numeric: tabular-nums; }
@media (max-width: 48rem) {
  .turn { grid-template-columns: minmax(0, 1fr); }
  .outcome, .when { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; }
  .marks i { width: 0.4rem; }
  .tabs a { padding-inline: 0.5rem; font-size: 0.8125rem; }
}`;

const TURN = `
.turn-page { display: flex; flex-direction: column; gap: 1.5rem; }
.turn-page h1, .turn-page .verdict, .facts { overflow-wrap: anywhere; }
.back { align-self: start; margin-top: -0.75rem; font-size: 0.875rem; text-decoration: none; }
.facts { margin-top: 0.35rem; }
.turn-page header .spread { row-gap: 0.9rem; }
.facts > span:not(:last-child)::after { content: "·"; margin: 0 0.25rem 0 0.5rem; }
.tools { max-height: 24rem; overflow: auto; }
.tools th { position: sticky; top: 0; background: var(--surface); }
.tools td { overflow-wrap: anywhere; }
.tools :is(th, td) { width: 33.3%; padding-inline: 1rem; }
.badge.chosen { background: var(--accent-soft); color: var(--accent); }
.hop > summary {
  display: flex; flex-wrap: wrap; align-items: center; gap: 0.2rem 0.75rem; padding: 0.6rem 1rem;
  font-size: 0.875rem; overflow-wrap: anywhere;
}
.hop > summary::before {
  content: ""; width: 0.4rem; height: 0.4rem; border: solid var(--muted); border-width: 1.5px 1.5px 0 0; rotate: 45deg;
}
.hop[open] > summary::before { rotate: 135deg; }
.hop > summary > :first-child { min-width: 2.9rem; }
.hop b { font-weight: 600; }
.origin { padding: 0 1rem; overflow-wrap: anywhere; }
.panes { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 0.75rem; padding: 0 1rem 1rem; }
.pane { display: flex; flex-direction: column; max-height: 30rem; }
.pane h3 { margin: 0.5rem 0 0.3rem; color: var(--muted); font-size: 0.75rem; font-weight: 600; }
.pane pre { position: relative; flex: none; max-height: 10rem; overflow: auto; font-size: 0.75rem; }
.pane pre:last-child { flex: 1 1 auto; max-height: none; }
.pane mark { padding-block: 1px; outline: 0; background: light-dark(#fbe3a4, #54410f); }
.pane.bad mark { background: light-dark(#fdd3ce, #5c2421); color: light-dark(#85150f, #ffd6d2); }
.gap { display: block; margin: 0.5rem 0; color: var(--muted); font: italic 1em var(--sans); text-align: center; }
@media (max-width: 48rem) {
  .panes { grid-template-columns: minmax(0, 1fr); }
  .tools :is(th, td) { width: auto; padding-inline: 0.5rem; }
  .turn-page header .button { padding-inline: 0.6rem; font-size: 0.8125rem; }
  .hop > summary { column-gap: 0.5rem; }
  .hop .grow { flex-basis: 7rem; }
  .hop > summary .muted { display: block; font-size: 0.8125rem; }
  .tools code { font-size: 0.75rem; }
  .tools td { overflow-wrap: break-word; }
}`;

/** Each line is a grid of time, the two gaps between the three lifelines, and a bar. */
const SEQUENCE = `
.sequence { --time: 6rem; --took: 12.5rem; --lane: 11rem; font-size: 0.8125rem; }
.lanes { display: flex; justify-content: space-between; margin: 0 calc(var(--took) - var(--lane) / 2) 0 calc(var(--time) - var(--lane) / 2); }
.lane {
  display: grid; align-content: center; width: var(--lane); padding: 0.35rem 0.5rem; border: 1px solid var(--line);
  border-radius: var(--radius-small); background: var(--sunken); line-height: 1.35; text-align: center;
}
.lane span { overflow: hidden; color: var(--muted); font-size: 0.75rem; text-overflow: ellipsis; white-space: nowrap; }
.sequence ol { position: relative; padding: 0.25rem 0 0.75rem; list-style: none; }
.sequence ol::before {
  content: ""; position: absolute; inset: 0 calc(var(--took) - 1px) 0 calc(var(--time) - 1px);
  border: solid var(--line); border-width: 0 2px;
  background: linear-gradient(var(--line), var(--line)) center / 2px 100% no-repeat;
}
.sequence li {
  position: relative; display: grid; align-items: end; --ink: var(--line-strong);
  grid-template-columns: var(--time) minmax(0, 1fr) minmax(0, 1fr) var(--took);
}
.sequence li.bad { --ink: var(--broke); }
.sequence li.warn { --ink: var(--warn); }
.at, .took { color: var(--muted); font-size: 0.75rem; font-variant-numeric: tabular-nums; translate: 0 0.5em; }
.at { padding-right: 1rem; text-align: right; white-space: nowrap; }
.arrow {
  position: relative; display: flex; grid-column: 2; align-items: baseline; justify-content: center; gap: 0.5rem;
  margin: 0.4rem 1px 0; padding: 0.2rem 0.9rem 0.15rem; border-bottom: 1.5px solid var(--ink);
  color: inherit; text-decoration: none; white-space: nowrap;
}
.server .arrow { grid-column: 3; }
.reply .arrow { border-bottom-style: dashed; }
.arrow::after {
  content: ""; position: absolute; right: -1px; bottom: -5.5px; width: 9px; height: 10px; background: var(--ink);
  clip-path: polygon(0 0, 100% 50%, 0 100%);
}
:is(.model.request, .server.reply) .arrow::after { right: auto; left: -1px; rotate: 180deg; }
.arrow b, .arrow b + span { overflow: hidden; text-overflow: ellipsis; }
.arrow b { flex: none; max-width: 100%; font-weight: 600; }
.arrow b + span { color: var(--muted); font: 0.75rem/1.4 var(--mono); }
a.arrow:hover { background: var(--accent-soft); }
.sequence .bad .arrow { padding-block: 0.3rem; background: var(--bad-soft); }
.sequence .bad .arrow b + span {
  display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; white-space: normal;
  overflow-wrap: anywhere;
}
.sequence .bad .arrow > * { color: var(--bad); }
.sequence .warn .arrow { background: var(--warn-soft); }
.sequence .missing .arrow { border-bottom-style: dotted; color: var(--muted); }
.missing.request .arrow { margin-right: 12%; }
.missing.model.request .arrow { margin: 0.4rem 1px 0 12%; }
.sequence .missing .arrow::after {
  content: "✕" / ""; bottom: -0.5rem; width: auto; height: auto; background: var(--surface); color: var(--bad);
  font-weight: 700; line-height: 1rem; clip-path: none;
}
.took { display: grid; grid-column: 4; grid-template-columns: minmax(0, 1fr) 3.5rem; align-items: center; padding-left: 1.25rem; text-align: right; }
.took svg { width: 100%; height: 6px; border-radius: 3px; background: var(--sunken); fill: var(--accent); }
.bad .took svg { fill: var(--broke); }
@media (max-width: 56rem) {
  .sequence { --time: 3rem; --took: 0.5rem; --lane: 4.5rem; font-size: 0.75rem; }
  .lanes { margin-right: -0.5rem; }
  .arrow b { white-space: normal; overflow-wrap: anywhere; }
  .lane span, .took svg { display: none; }
  .at { padding-right: 0.4rem; font-size: 0.6875rem; }
  .arrow { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0; padding-inline: 0.4rem; text-align: center; }
  .took { display: block; grid-area: 1 / 3; padding-left: 0.4rem; font-size: 0.6875rem; text-align: left; }
  .server .took { grid-column: 2; padding-right: 0.4rem; text-align: right; }
  .at, .arrow { grid-row: 1; }
}`;

const ROUNDS = `
.growth svg { display: block; width: 100%; height: 7rem; border-block: 1px solid var(--line); overflow: visible; }
.growth path { fill: none; stroke-width: 2; vector-effect: non-scaling-stroke; }
.growth .area { fill: var(--accent-soft); }
.growth .line { stroke: var(--accent); }
.growth .broken { stroke: var(--broke); }
.fold > summary > b:first-child { min-width: 8.5rem; }
.round { padding: 0.5rem 1rem 1rem; }
.round > .row { font-size: 0.875rem; }
.added { display: grid; grid-template-columns: 5rem minmax(0, 1fr); align-items: baseline; gap: 0.5rem; }
.added dt { color: var(--muted); font-size: 0.8125rem; }
.added pre { max-height: 12rem; padding-block: 0.5rem; overflow: auto; font-size: 0.75rem; }
.rounds { table-layout: fixed; font-size: 0.8125rem; font-variant-numeric: tabular-nums; }
.rounds :is(th, td) { padding-block: 0.3rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.rounds tr > :first-child { width: 6.5rem; padding-left: 2.15rem; }
.rounds tr > :nth-child(n + 4) { width: 7rem; padding-inline: 0 1rem; text-align: right; }
.rounds td:is(:nth-child(2), :nth-child(3)) { font-family: var(--mono); font-size: 0.75rem; }
.rounds .badge { margin-right: 0.4rem; padding-block: 0; font-family: var(--sans); }
.rounds a { display: block; line-height: 1.5rem; outline-offset: -2px; }
.rounds td { vertical-align: middle; }
.rounds tr:target { background: var(--accent-soft); }
.rounds tr, .fold { scroll-margin-top: 4rem; }
.turn-page h1 .badge { letter-spacing: 0; vertical-align: middle; }
@media (max-width: 48rem) {
  .fold > summary > b:first-child { flex: 1; min-width: 0; white-space: nowrap; }
  .fold > summary > .grow { order: 1; flex-basis: 100%; padding-left: 0.9rem; }
  .round .hop > summary { padding-inline: 0.5rem; }
  .round .hop .grow { flex-basis: 9rem; }
  .round { padding-inline: 0.6rem; }
  .round .lanes { margin-right: -0.25rem; }
  .round .panes { padding-inline: 0.5rem; }
  .added { grid-template-columns: minmax(0, 1fr); gap: 0.25rem; }
  .rounds tr > :is(th, td):first-child { width: 3.75rem; padding-left: 0.6rem; padding-right: 0; }
  .rounds tr > :is(:nth-child(2), :nth-child(5)) { display: none; }
  .rounds tr > :nth-child(4) { width: 5.75rem; padding-inline: 0 0.6rem; }
}`;

export const TRACE_ASSETS = [
  VERDICT_STYLE,
  stylesheet("traces", LIST + TURN + SEQUENCE + ROUNDS),
  script("traces", liveScript),
];
