import { html } from "hono/html";
import { QUIRKS } from "../../../mock/model/quirks.ts";
import { script, stylesheet } from "../assets.ts";
import { option } from "../form.ts";
import type { Lab } from "../lab.ts";
import { onceField, WAITING_SCRIPT } from "../once.ts";
import type { Html } from "../shell.ts";
import { composerScript } from "./composer.js";

export const MAX_PROMPT_LENGTH = 20_000;

export const WAITING = "Waiting for the reply…";

const FAILING_QUIRK = "call-as-text-hermes";

/** The box and the button have Open WebUI's ids and LibreChat's test ids, so either's UI driver can use them. */
export function composer(lab: Lab, action: string, chosen = lab.model.name, typed = ""): Html {
  return html`
    <form class="composer" method="post" action="${action}">
      ${onceField(WAITING)}
      <textarea id="chat-input" data-testid="text-input" name="prompt" rows="2" required
        maxlength="${MAX_PROMPT_LENGTH}" aria-label="Message"
        placeholder="Type a message, such as: ${samplePrompt(lab)}">${typed}</textarea>
      <div class="row">
        <label for="model" class="hint">Model and quirk</label>
        <select id="model" name="model">${modelOptions(lab.model.name, chosen)}</select>
        <span class="hint" role="status"></span>
        <button id="send-message-button" data-testid="send-button" class="primary">Send</button>
      </div>
    </form>
  `;
}

/** The same prompt, to a sound model and to a broken one. */
export function demos(lab: Lab, action: string): Html {
  const { name } = lab.model;
  if (lab.server.served.tools.size === 0) return html`<p class="muted">The lab serves no tool to call.</p>`;
  return html`
    <form class="row demos" method="post" action="${action}">
      ${onceField(WAITING)}
      <input type="hidden" name="prompt" value="${samplePrompt(lab)}">
      <button name="model"
        value="${name}"><span class="ok" aria-hidden="true">✓</span> Run a tool call</button>
      <button name="model"
        value="${name}:${FAILING_QUIRK}"><span class="bad" aria-hidden="true">✗</span> See one fail, and why</button>
    </form>
  `;
}

function samplePrompt({ server: { served: { tools } }, live }: Lab): string {
  const scripted = live?.mock.model.find(({ user, calls }) => typeof user === "string" && calls?.length);
  if (scripted) return String(scripted.user);
  if (tools.has("find_municipalities")) return "Find municipalities named Yokohama";
  if (tools.has("fetch_wikipedia_article")) return 'Fetch the Wikipedia article "Yokohama"';
  const [first] = tools.keys();
  return first === undefined ? "Hello" : `Call ${first}`;
}

function modelOptions(name: string, chosen: string): Html {
  const groups = Array.from(Map.groupBy(QUIRKS, ({ stage }) => stage), ([stage, quirks]) => {
    const options = quirks.map((quirk) => {
      const value = `${name}:${quirk.name}`;
      return option(value, `${quirk.name}: ${quirk.description}`, value === chosen);
    });
    return html`<optgroup label="Quirks at ${stage}">${options}</optgroup>`;
  });
  return html`${option(name, `${name}, with no quirk`, name === chosen)}${groups}`;
}

export const COMPOSER_ASSETS = [
  WAITING_SCRIPT,
  script("composer", composerScript),
  stylesheet(
    "composer",
    `
.composer {
  padding: 0.5rem; border: 1px solid var(--line-strong); border-radius: var(--radius); background: var(--surface);
}
.composer:has(textarea:focus-visible) { outline: 2px solid var(--accent); outline-offset: -1px; }
.composer textarea {
  display: block; width: 100%; min-height: 3.5rem; max-height: 40vh; padding: 0.4rem 0.5rem; border: 0; outline: 0;
  resize: none; field-sizing: content;
}
.composer label { padding-left: 0.5rem; }
.composer select {
  flex: 1 1 8rem; width: 8rem; max-width: 22rem; border-color: var(--line); background: var(--sunken);
  text-overflow: ellipsis;
}
.composer [role=status]:empty { position: absolute; }
.composer .primary { margin-left: auto; }
.demos { justify-content: inherit; }
.demos .ok { color: var(--ok); }
.demos .bad { color: var(--bad); }
@media (max-width: 40rem) {
  .composer label, .demos button { flex-basis: 100%; }
}`,
  ),
];
