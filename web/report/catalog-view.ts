import { html } from "hono/html";
import { asString } from "../../base/json.ts";
import { clip, plural } from "../../base/text.ts";
import type { ToolDefinition } from "../../mcp/catalog.ts";
import type { Served } from "../../mcp/served.ts";
import { promptsAndResources } from "../pages/home/catalog.ts";
import { type Field, fieldsOf } from "../pages/home/fields.ts";
import { toolSummary } from "../pages/home/tool.ts";
import type { Html } from "../pages/shell.ts";

/** Every tool, since a static page cannot search for the rest. */
export function catalogView({ tools, catalog }: Served): Html {
  const views = Array.from(tools.values(), ({ definition }) => toolView(definition));
  return html`
    <section class="stack" id="tool-catalog">
      <h2>Catalog <span class="badge">${plural(tools.size, "tool")}</span></h2>
      ${views.length > 0 ? html`<div class="card folds">${views}</div>` : html`
        <div class="empty">
          <p>The catalog has no tools. Pick some with <code>--tools</code> or <code>--mock</code>.</p>
        </div>
      `}
    </section>
    ${promptsAndResources(catalog)}
  `;
}

function toolView(definition: ToolDefinition): Html {
  const fields = fieldsOf(definition.inputSchema);
  return html`
    <details class="tool">
      ${toolSummary(definition)}
      <div class="stack">
        <p class="muted">${clip(asString(definition.description) ?? "", 4000)}</p>
        ${fields.length > 0
          ? html`<dl class="arguments">${fields.map(fieldView)}</dl>`
          : html`<p class="hint">It names no arguments.</p>`}
      </div>
    </details>
  `;
}

function fieldView({ name, types, required, description }: Field): Html {
  return html`
    <div>
      <dt><code><strong>${name}</strong></code> <span class="hint">${types.join(" or ")}${required &&
        " (required)"}</span></dt>
      <dd class="hint">${clip(description ?? "", 1000)}</dd>
    </div>
  `;
}
