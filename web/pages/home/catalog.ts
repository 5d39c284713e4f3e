import { html } from "hono/html";
import { asString, type JsonObject } from "../../../base/json.ts";
import { clip, plural } from "../../../base/text.ts";
import type { Served } from "../../../mcp/served.ts";
import { DRAFT_QUERY } from "../drafts.ts";
import type { Html } from "../shell.ts";
import { toolView } from "./tool.ts";
import type { Trial } from "./trial.ts";

const MAX_LISTED = 50;
/** Fewer can be taken in at a glance. */
const SEARCH_FROM = 12;

/** What the server serves now. `query` narrows the tools. */
export function catalogSection(
  { tools, catalog }: Served,
  base: string,
  query: string,
  trial?: Trial,
  draftId?: string,
): Html {
  const words = query.toLowerCase().split(/\s+/);
  const found = Array.from(tools.values(), (tool) => tool.definition).filter(({ name, description }) => {
    const text = `${name} ${asString(description) ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const views = found.filter(({ name }, index) => index < MAX_LISTED || name === trial?.tool).map(
    (tool, index) => {
      const rest = { ...query && { q: query }, ...draftId && { [DRAFT_QUERY]: draftId } };
      const action = `${base}/?${new URLSearchParams({ tool: tool.name, ...rest })}`;
      return toolView(tool, index, action, tool.name === trial?.tool ? trial : undefined);
    },
  );
  const search = html`
    <form class="row" role="search" action="${base}/#tools">
      <input type="search" name="q" value="${query}" aria-label="Find a tool" placeholder="Find a tool">
      <button>Find</button>
    </form>
  `;
  const advice = tools.size > 0
    ? "No tool has those words. Try fewer."
    : "The lab serves no tools. Add some to the mock file, which reloads by itself.";
  return html`
    <section class="stack" id="tools">
      <div class="row spread">
        <h2>Try a tool <span class="badge">${plural(tools.size, "tool")}</span></h2>
        ${(tools.size >= SEARCH_FROM || query !== "") && search}
      </div>
      ${found.length > 0 ? html`<div class="card folds">${views}</div>` : html`
        <div class="empty">
          <p>${advice}</p>
        </div>
      `}
      ${found.length > MAX_LISTED &&
        html`<p class="hint">These are the first ${MAX_LISTED} of ${found.length}. Search to find the others.</p>`}
    </section>
    ${promptsAndResources(catalog)}
  `;
}

export function promptsAndResources(catalog: Served["catalog"]): Html {
  return html`
    ${others("Prompts", catalog.prompts)}
    ${others("Resources", [...catalog.resources ?? [], ...catalog.templates ?? []])}
  `;
}

function others(title: string, items: readonly { definition: JsonObject }[] = []): Html | undefined {
  if (items.length === 0) return;
  const rows = items.slice(0, MAX_LISTED).map(({ definition: { uri, uriTemplate, name, description } }) =>
    html`<p><code><strong>${uri ?? uriTemplate ?? name}</strong></code> <span class="muted">${
      clip(asString(description) ?? "", 300)
    }</span></p>`
  );
  return html`
    <section class="stack">
      <h2>${title} <span class="badge">${items.length}</span></h2>
      <div class="card stack">${rows}</div>
      ${items.length > MAX_LISTED &&
        html`<p class="hint">These are the first ${MAX_LISTED}. <code>toolcall-lab list</code> prints all.</p>`}
    </section>
  `;
}
