import { html } from "hono/html";
import { plural } from "../../base/text.ts";
import { ratesSection } from "../../experiments/results/html/cells.ts";
import { type Column, table } from "../../experiments/results/html/table.ts";
import { caveats, headline } from "../../experiments/results/wording.ts";
import { ANTIPATTERNS, isAntipatternId } from "../../diagnosis/catalog/antipatterns.ts";
import { STAGES } from "../../diagnosis/diagnosis.ts";
import type { Html } from "../pages/shell.ts";
import { addFailure, type EvalRun, type Run, type TraceRun } from "./runs.ts";

/** A run with the paths, inside the site, of its own page and of its raw log. */
export type Linked<Kind extends Run = Run> = Kind & { page?: string; log?: string };

const VERDICTS = [
  ["PASS", "ok", "Passed"],
  ["ANTIPATTERN", "bad", "Broke"],
  ["INCONCLUSIVE", "warn", "Inconclusive"],
] as const;

export function runsSection(runs: Linked[]): Html {
  const traces = runs.filter((run) => run.kind === "trace");
  const empty = html`
    <h2>Runs</h2>
    <div class="empty">
      <p>No run was given. Name traces, HAR files or the results of <code>eval</code>: <code>toolcall-lab report trace.jsonl --out DIR</code></p>
    </div>
  `;
  return html`
    <div class="results" id="runs">
      ${runs.length === 0 && html`<section class="stack">${empty}</section>`}
      ${traces.length > 0 && tracesView(traces)}
      ${runs.filter((run) => run.kind === "eval").map(evalView)}
    </div>
  `;
}

function tracesView(runs: Linked<TraceRun>[]): Html {
  const failures: TraceRun["failures"] = [];
  for (const failure of runs.flatMap((run) => run.failures)) addFailure(failures, failure);
  const totals = VERDICTS.map(([verdict, tone, label]) =>
    html`<p class="card total ${tone}"><strong>${
      sum(runs.map((run) => run.verdicts[verdict]))
    }</strong> ${label}</p>`
  );
  const columns: Column<Linked<TraceRun>>[] = [
    { head: "Run", kind: "prose", cell: ({ name, log }) => html`<code>${name}</code> ${logLink(log)}` },
    ...VERDICTS.map(([verdict, , head]): Column<TraceRun> => (
      { head, kind: "figure", cell: ({ verdicts }) => verdicts[verdict] || "–" }
    )),
    {
      head: "Commonest failure",
      cell: ({ failures: [first], turns }) =>
        first ? failureBadge(first) : turns > 0 ? "–" : "No turn was captured",
    },
  ];
  return html`
    <section class="stack">
      <h2>Traces <span class="badge">${plural(sum(runs.map(({ turns }) => turns)), "turn")}</span></h2>
      <div class="totals">${totals}</div>
      ${table("Traces", columns, runs)}
    </section>
    ${failures.length > 0 && failuresView(failures)}
  `;
}

function failuresView(failures: TraceRun["failures"]): Html {
  const stages = STAGES.map((stage) => {
    const count = sum(failures.filter((one) => one.stage === stage).map((one) => one.count));
    return html`<li class="${count > 0 ? "bad" : ""}"><strong>${count}</strong> ${stage}</li>`;
  });
  const kinds = failures.map((failure) => {
    const known = isAntipatternId(failure.antipattern_id) ? ANTIPATTERNS[failure.antipattern_id] : undefined;
    return html`
      <li class="stack">
        <p class="row spread">${failureBadge(failure)} <span class="hint">${plural(
          failure.count,
          "turn",
        )}</span></p>
        ${known && html`
          <p>${known.meaning}.</p>
          <p class="muted"><strong>Fix</strong> ${known.fix}</p>
        `}
      </li>
    `;
  });
  return html`
    <section class="stack">
      <div>
        <h2>Where turns broke</h2>
        <p class="hint">A turn counts at the first of its ten stages that broke.</p>
      </div>
      <ol class="breaks" aria-label="Broken turns at each stage">${stages}</ol>
      <ul class="card kinds">${kinds}</ul>
    </section>
  `;
}

function evalView({ name, results, page, log }: Linked<EvalRun>): Html {
  return html`
    <section class="stack experiment">
      <div class="row spread">
        <h2>Experiment: ${results.title}</h2>
        <p class="row">${logLink(
          log,
        )} <a class="button small" href="${page}" aria-label="All results of ${name}">All results</a></p>
      </div>
      <p>${headline(results)}</p>
      ${caveats(results).map((text) => html`<p class="notice warn">${text}</p>`)}
      ${ratesSection(results)}
    </section>
  `;
}

function failureBadge({ stage, antipattern_id }: TraceRun["failures"][number]): Html {
  return html`<span class="badge bad">✗ ${stage} · ${antipattern_id}</span>`;
}

function logLink(path: string | undefined): Html | string {
  return path ? html`<a href="${path}" download>Raw log</a>` : "";
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
