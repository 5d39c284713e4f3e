import { html } from "hono/html";
import type { Diagnosis, StageResult } from "../../diagnosis/diagnosis.ts";
import { describeAgent } from "../../diagnosis/format.ts";
import { stylesheet } from "./assets.ts";
import type { Html } from "./shell.ts";

const STATUSES: Record<StageResult["status"], { mark: string; words: string }> = {
  ok: { mark: "✓", words: "held" },
  broken: { mark: "✗", words: "broke" },
  not_reached: { mark: "·", words: "not reached" },
  not_observed: { mark: "?", words: "not observed" },
};

/** Needs VERDICT_STYLE among the page's assets. */
export function verdictCard(diagnosis: Diagnosis): Html {
  const { verdict, detail, fix, warnings, agents = [] } = diagnosis;
  const notes = warnings.map((warning) =>
    html`<p><span class="badge warn">! ${warning.stage} · ${warning.antipattern_id}</span> ${warning.detail}</p>`
  );
  return html`
    <div class="verdict stack" data-verdict="${verdict}">
      <p>${verdictBadge(diagnosis)} ${detail}</p>
      ${stageStrip(diagnosis)}
      ${agents.map((agent, index) => html`<p class="hint">${describeAgent(agent, index)}</p>`)}
      ${fix && html`<p class="fix"><strong>Fix</strong> ${fix}</p>`}
      ${notes}
    </div>
  `;
}

export function verdictBadge(
  { verdict, stage, antipattern_id: id }: Pick<Diagnosis, "verdict" | "stage" | "antipattern_id">,
): Html {
  const [tone, label] = {
    PASS: ["ok", "✓ PASS"],
    ANTIPATTERN: ["bad", `✗ ${stage} · ${id}`],
    INCONCLUSIVE: ["warn", `? ${stage} · INCONCLUSIVE`],
  }[verdict];
  return html`<span class="badge ${tone}">${label}</span>`;
}

function stageStrip({ stages, listed, offered }: Diagnosis): Html {
  const counts: Record<string, number | null> = { list: listed, offer: offered };
  const items = stages.map(({ stage, status }) => {
    const { mark, words } = STATUSES[status];
    const count = status === "ok" ? counts[stage] : null;
    return html`
      <li data-stage="${stage}" data-status="${status}" title="${stage}: ${words}">
        <span aria-hidden="true">${mark}</span> ${stage} ${count}<span class="unseen">: ${words}</span>
      </li>
    `;
  });
  return html`<ol class="stages" aria-label="Stages">${items}</ol>`;
}

export const VERDICT_STYLE = stylesheet(
  "verdict",
  `
:root { --held: light-dark(#35a169, #3f9e6b); --broke: light-dark(#d93a2f, #f2695e); }
.verdict { container-type: inline-size; }
.verdict .badge { margin-right: 0.3rem; }
.stages { display: grid; grid-template-columns: repeat(10, 1fr); gap: 0.5rem 3px; padding: 0; list-style: none; }
.stages li {
  position: relative; padding-top: 0.5rem; color: var(--muted); font-size: 0.75rem; white-space: nowrap;
}
.stages li::before {
  content: ""; position: absolute; inset: 0 0 auto; height: 5px; border-radius: 3px; background: var(--bar, var(--line));
}
.stages [data-status=ok] { --bar: var(--held); color: var(--ok); }
.stages [data-status=broken] { --bar: var(--broke); color: var(--bad); font-weight: 700; }
.stages [data-status=not_observed] {
  --bar: repeating-linear-gradient(90deg, var(--warn) 0 4px, transparent 4px 8px); color: var(--warn);
}
.fix { padding: 0.6rem 0.85rem; border-radius: var(--radius-small); background: var(--accent-soft); }
.fix strong { margin-right: 0.3rem; color: var(--accent); }
@container (max-width: 44rem) { .stages { grid-template-columns: repeat(5, 1fr); } }
@container (max-width: 22rem) { .stages li { font-size: 0.6875rem; letter-spacing: -0.02em; } }
@media (max-width: 48rem) { .stages { grid-template-columns: repeat(5, 1fr); } }`,
);
