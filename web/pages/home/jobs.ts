import { html } from "hono/html";
import { JOBS } from "../../jobs.ts";
import type { Html } from "../shell.ts";

export function jobsSection(): Html {
  const jobs = JOBS.map(({ title, about, examples, guide }) =>
    html`
      <details name="job" class="job">
        <summary><strong>${title}</strong></summary>
        <div class="stack">
          <p>${about}</p>
          <pre>${examples.map((line) => `toolcall-lab ${line}`).join("\n")}</pre>
          <p class="hint">The guide is <code>docs/guides/${guide}.md</code>.</p>
        </div>
      </details>
    `
  );
  return html`
    <section class="stack">
      <h2>What do you want to do?</h2>
      <div class="card folds">${jobs}</div>
    </section>
  `;
}
