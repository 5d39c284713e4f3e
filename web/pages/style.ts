import { stylesheet } from "./assets.ts";

const TOKENS = `
:root {
  color-scheme: light dark;
  --bg: light-dark(#f8f8f6, #111317);
  --surface: light-dark(#ffffff, #191c22);
  --sunken: light-dark(#f2f2ef, #21252d);
  --line: light-dark(#e2e2dd, #2d323c);
  --line-strong: light-dark(#8d9098, #6a7281);
  --text: light-dark(#1b1d22, #e7e9ee);
  --muted: light-dark(#5b606b, #a1a8b5);
  --accent: light-dark(#2f50c8, #93abff);
  --accent-soft: light-dark(#ecf0fe, #1f2846);
  --on-accent: light-dark(#ffffff, #10162b);
  --ok: light-dark(#146c3f, #6fd39b);
  --ok-soft: light-dark(#e6f4ec, #15291f);
  --bad: light-dark(#b3261e, #ff9b92);
  --bad-soft: light-dark(#fdecea, #35191a);
  --warn: light-dark(#805300, #ecc06a);
  --warn-soft: light-dark(#fcf2da, #2f2612);
  --radius: 10px;
  --radius-small: 6px;
  --sans: system-ui, -apple-system, "Segoe UI", Inter, Roboto, "Noto Sans", "Liberation Sans", sans-serif;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", "Liberation Mono", monospace;
  --gutter: max(1rem, (100% - 68rem) / 2);
}`;

const ELEMENTS = `
*, ::before, ::after { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  display: flex; flex-direction: column; min-height: 100dvh; margin: 0;
  background: var(--bg); color: var(--text); font: 0.9375rem/1.55 var(--sans); overflow-wrap: break-word;
}
h1, h2, h3, h4, p, pre, ul, ol, dl, dd, figure { margin: 0; }
h1 { font-size: 1.625rem; line-height: 1.2; letter-spacing: -0.02em; }
h2 { font-size: 1.125rem; letter-spacing: -0.01em; }
h3, h4 { font-size: 0.9375rem; }
a { color: var(--accent); text-underline-offset: 0.18em; }
code, pre, kbd, .mono { font-family: var(--mono); font-size: 0.8125rem; }
pre {
  padding: 0.75rem 0.875rem; border-radius: var(--radius-small); background: var(--sunken);
  white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 2;
}
mark { border-radius: 3px; background: var(--warn-soft); color: inherit; outline: 1px solid var(--warn); }
table { width: 100%; border-collapse: collapse; font-size: 0.875rem; }
th, td { padding: 0.45rem 0.75rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--muted); font-weight: 600; }
tbody tr:last-child > * { border-bottom: 0; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
input, select, textarea, button, .button {
  max-width: 100%; min-height: 2.25rem; padding: 0.375rem 0.7rem; border: 1px solid var(--line-strong);
  border-radius: var(--radius-small); background: var(--surface); color: inherit; font: inherit;
}
input[type=checkbox], input[type=radio] { min-height: 0; accent-color: var(--accent); }
textarea { resize: vertical; }
::placeholder { color: var(--muted); }
button, .button {
  display: inline-flex; align-items: center; justify-content: center; gap: 0.4rem; padding-inline: 0.9rem;
  font-weight: 550; text-decoration: none; cursor: pointer;
}
button:hover, .button:hover { background: var(--sunken); }
button.primary, .button.primary { border-color: transparent; background: var(--accent); color: var(--on-accent); }
.primary:hover { filter: brightness(1.1); }
button.small, .button.small { min-height: 1.75rem; padding: 0.1rem 0.6rem; font-size: 0.8125rem; }
button:disabled { opacity: 0.6; cursor: default; }`;

const FRAME = `
.skip { position: absolute; top: -4rem; left: 1rem; z-index: 2; padding: 0.5rem 1rem; background: var(--surface); }
.skip:focus { top: 0.5rem; }
.top {
  display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 0.4rem 2rem;
  padding: 0.65rem var(--gutter); border-bottom: 1px solid var(--line); background: var(--surface);
}
.brand { display: flex; align-items: center; gap: 0.55rem; color: inherit; font-weight: 650; text-decoration: none; }
.top nav { display: flex; flex-wrap: wrap; gap: 0.15rem; }
.top nav a { padding: 0.3rem 0.7rem; border-radius: var(--radius-small); color: var(--muted); text-decoration: none; }
.top nav a:hover { color: var(--text); }
.top nav a[aria-current=page] { background: var(--accent-soft); color: var(--accent); font-weight: 600; }
main { display: flex; flex: 1; flex-direction: column; gap: 1.75rem; padding: 2rem var(--gutter); }
body > footer { padding: 1rem var(--gutter) 1.5rem; color: var(--muted); font-size: 0.8125rem; }
@media (max-width: 40rem) {
  main { gap: 1.25rem; padding-block: 1.25rem; }
  input, select, textarea { font-size: 1rem; }
}`;

const PARTS = `
.stack { display: flex; flex-direction: column; gap: 0.75rem; min-width: 0; }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem 0.75rem; min-width: 0; }
.row.spread { justify-content: space-between; }
.row.fields { align-items: end; }
.field { display: flex; flex-direction: column; gap: 0.25rem; min-width: 0; max-width: 100%; }
.field > label, .field > span { font-size: 0.8125rem; font-weight: 600; }
.grow { flex: 1 1 14rem; }
.card { padding: 1.125rem; border: 1px solid var(--line); border-radius: var(--radius); background: var(--surface); }
.scroll { overflow-x: auto; }
.muted { color: var(--muted); }
.hint { color: var(--muted); font-size: 0.8125rem; }
.badge {
  display: inline-block; padding: 0.1rem 0.55rem; border-radius: 1rem; background: var(--sunken);
  color: var(--muted); font-size: 0.75rem; font-weight: 600;
}
.notice { padding: 0.75rem 1rem; border-radius: var(--radius-small); background: var(--accent-soft); }
.badge.ok, .notice.ok { background: var(--ok-soft); color: var(--ok); }
.badge.bad, .notice.bad { background: var(--bad-soft); color: var(--bad); }
.badge.warn, .notice.warn { background: var(--warn-soft); color: var(--warn); }
.empty {
  display: grid; justify-items: center; gap: 0.6rem; padding: 2.5rem 1.25rem;
  border: 1px dashed var(--line-strong); border-radius: var(--radius); text-align: center;
}
.empty .row { justify-content: center; }
.empty p { max-width: 36rem; color: var(--muted); }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }`;

/** On every page. A page's own stylesheet takes its colours from the tokens. */
export const BASE_STYLE = stylesheet("base", TOKENS + ELEMENTS + FRAME + PARTS);
