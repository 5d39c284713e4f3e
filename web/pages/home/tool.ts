import { html } from "hono/html";
import { asObject, asString } from "../../../base/json.ts";
import { clip, quote } from "../../../base/text.ts";
import type { ToolDefinition } from "../../../mcp/catalog.ts";
import { draftNotice } from "../drafts.ts";
import { option } from "../form.ts";
import { onceField } from "../once.ts";
import type { Html } from "../shell.ts";
import { type Field, fieldsOf, MORE_KEY } from "./fields.ts";
import type { Trial } from "./trial.ts";

const BADGES = { result: ["ok", "✓ Result"], error: ["bad", "✗ Tool error"], none: ["bad", "✗ No result"] };
const MAX_SCHEMA_LENGTH = 10_000;

/** One tool of the catalog, folded, with the form that calls it. */
export function toolView(definition: ToolDefinition, index: number, action: string, trial?: Trial): Html {
  const { inputSchema } = definition;
  const description = asString(definition.description) ?? "";
  const fields = fieldsOf(inputSchema);
  const form = new Map(trial?.fields);
  const controls = fields.map((field) => control(field, `tool${index}-${field.key}`, form.get(field.key)));
  const typed = form.get(MORE_KEY);
  const takesAny = fields.length === 0 && asObject(inputSchema).additionalProperties !== false;
  const more = html`
    <label class="field">
      <span>Arguments <span class="hint">as a JSON object, for what has no field or is left empty above</span></span>
      <textarea class="mono" name="${MORE_KEY}" rows="2">${typed}</textarea>
    </label>
  `;
  const content = html`
    ${toolSummary(definition)}
    <form class="stack" method="post" action="${action}">
      ${description && html`<p class="muted">${clip(description, 4000)}</p>`}
      <div class="arguments">${controls}</div>
      <details class="raw"${(takesAny || typed) && " open"}>
        <summary class="hint">JSON and schema</summary>
        <div class="stack">${more}
          <pre>${clip(JSON.stringify(inputSchema ?? {}, null, 2), MAX_SCHEMA_LENGTH)}</pre>
        </div>
      </details>
      ${onceField("Waiting for the result…")}
      <div class="row">
        <button class="primary"${trial && !trial.outcome && " autofocus"}>Call</button>
        <span class="hint" role="status"></span>
      </div>
      ${trial && outcomeView(trial)}
    </form>
  `;
  return trial
    ? html`<details class="tool" id="tried" open>${content}</details>`
    : html`<details class="tool">${content}</details>`;
}

export function toolSummary({ name, description }: ToolDefinition): Html {
  const brief = clip(asString(description) ?? "", 200);
  return html`<summary><code><strong>${name}</strong></code> <span class="muted brief">${brief}</span></summary>`;
}

/** Nothing is marked as required for the browser, since a bad call is worth seeing too. */
function control(field: Field, id: string, typed = ""): Html {
  const { name, types, required, description } = field;
  return html`
    <div class="field">
      <label for="${id}">${name} <span class="hint">${types.join(" or ")}${required &&
        " (required)"}</span></label>
      ${input(field, id, typed)}
      <p class="hint" id="${id}-hint">${clip(description ?? "", 1000)}</p>
    </div>
  `;
}

function input({ key, types, choices, fallback }: Field, id: string, typed: string): Html {
  const hint = fallback === undefined ? "" : asString(fallback) ?? quote(fallback);
  if (choices) {
    const options = choices.map((choice) => {
      const value = JSON.stringify(choice);
      return option(value, asString(choice) || value, value === typed);
    });
    return html`
      <select id="${id}" name="${key}"
        aria-describedby="${id}-hint"><option value="">(not sent)</option>${options}</select>
    `;
  }
  if (types.includes("object") || types.includes("array")) {
    return html`
      <textarea class="mono" id="${id}" name="${key}" aria-describedby="${id}-hint" rows="2"
        placeholder="${hint || "JSON"}">${typed}</textarea>
    `;
  }
  return html`
    <input id="${id}" name="${key}" aria-describedby="${id}-hint" value="${typed}"
      placeholder="${hint}" autocapitalize="off">
  `;
}

function outcomeView({ outcome, trace }: Trial): Html {
  if (!outcome) return draftNotice("Call");
  const [tone, label] = BADGES[outcome.kind];
  return html`
    <div class="stack" id="result" data-testid="tool-result">
      <div class="row spread">
        <span class="badge ${tone}">${label}</span>
        ${trace && html`<a href="${trace}">Open the trace</a>`}
      </div>
      <pre>${outcome.text}</pre>
    </div>
  `;
}
