import { stylesheet } from "../assets.ts";

export const HOME_STYLE = stylesheet(
  "home",
  `
main { gap: 2.5rem; }
main code { overflow-wrap: anywhere; }
h2 .badge { margin-left: 0.3rem; vertical-align: 0.12em; letter-spacing: 0; }
.hero { display: grid; grid-template-columns: 1fr 1fr; align-items: center; gap: 1.5rem 3rem; padding-top: 1rem; }
.hero h1 { font-size: clamp(1.625rem, 4vw, 2.25rem); text-wrap: balance; }
.hero p { font-size: 1.0625rem; }
.hero .demos { margin-top: 0.5rem; }
.hero .demos button { min-height: 2.625rem; }
.hero .composer textarea { min-height: 6rem; }
.endpoints { display: grid; grid-template-columns: 1fr 1fr; gap: 0.75rem; }
.endpoints .card { flex-wrap: nowrap; padding-block: 0.85rem; }
.endpoints .hint { margin-left: 0.3rem; }
.endpoints code { color: var(--accent); font-size: 0.875rem; }
[data-copy] { flex: none; }
.folds { padding: 0; }
.folds > details + details { border-top: 1px solid var(--line); }
.folds > * > summary {
  display: flex; align-items: baseline; gap: 0 0.75rem; padding: 0.7rem 1.125rem; border-radius: var(--radius);
  outline-offset: -2px;
}
.folds > * > summary::-webkit-details-marker { display: none; }
.folds > * > summary::after {
  content: ""; flex: none; align-self: center; width: 0.45rem; height: 0.45rem; margin-left: auto;
  border: solid var(--muted); border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
.folds > [open] > summary::after { rotate: 45deg; }
.folds > * > summary:hover strong { color: var(--accent); }
.folds > * > summary + * { padding: 0 1.125rem 1.125rem; }
.brief { flex: 1; overflow: hidden; font-size: 0.875rem; text-overflow: ellipsis; white-space: nowrap; }
[open] .brief { display: none; }
.settings button { align-self: start; }
.job pre { white-space: pre-wrap; }
#result { scroll-margin-top: 40vh; }
.tool summary code { min-width: min(13rem, 80%); }
.tool .hint { font-weight: 400; }
.arguments { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(17rem, 100%), 1fr)); gap: 0.75rem 1rem; }
.arguments:empty { display: none; }
.raw summary { width: fit-content; }
.raw[open] summary { margin-bottom: 0.5rem; }
@media (max-width: 52rem) {
  .hero, .endpoints { grid-template-columns: minmax(0, 1fr); }
  .hero { padding-top: 0.25rem; }
  .hero .composer textarea { min-height: 3.5rem; }
}
@media (max-width: 40rem) {
  .brief, [name=client] summary code { display: none; }
  [name=client][open] summary { flex-wrap: wrap; }
  [name=client][open] summary code { display: block; order: 1; width: 100%; }
  .endpoints .hint { display: block; margin: 0; }
}`,
);
