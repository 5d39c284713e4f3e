import { html } from "hono/html";
import { plural } from "../../../base/text.ts";
import { stylesheet } from "../assets.ts";
import { DRAFT_QUERY, draftNotice } from "../drafts.ts";
import { type Lab, tracePath } from "../lab.ts";
import { onceField } from "../once.ts";
import { baseOf, type Html, type Page } from "../shell.ts";
import { VERDICT_STYLE, verdictCard } from "../verdict.ts";
import { composer, COMPOSER_ASSETS, demos, WAITING } from "./composer.ts";
import type { History, KeptTurn, ShownHop } from "./history.ts";
import { quirkAdvice } from "./quirks.ts";

const MAX_HEADINGS = 500;

/** A message that came back to the composer. */
export interface Unsent {
  prompt: string;
  model?: string;
  /** Present where it waited for the token. Otherwise it was blank. */
  draftId?: string;
}

const LOST = html`
  <p class="notice warn"
    data-testid="chat-lost">The lab has no record of this chat. If it had messages, they were lost in a restart or a reset, or a day after the last one. Chats outlast a restart only with Postgres. You can go on here, without the earlier context.</p>
`;
const BLANK =
  html`<p class="notice warn" role="alert">The message was empty, so nothing was sent. Type one.</p>`;

export function chatPage(lab: Lab, scope: string, chatId: string, history?: History, unsent?: Unsent): Page {
  const { turns = [], dropped = 0 } = history ?? {};
  const action = `${baseOf(scope)}/c/${chatId}${unsent?.draftId ? `?${DRAFT_QUERY}=${unsent.draftId}` : ""}`;
  const trace = tracePath(scope, chatId);
  const empty = html`
    <div class="empty">
      <h2>No messages yet</h2>
      <p>The reference client offers the lab's tools to the mock model, and runs what it calls. Pick a quirk to make the model go wrong as real ones do.</p>
      ${demos(lab, action)}
    </div>
  `;
  const body = html`
    <div class="chat">
      <header class="row">
        <h1>Chat</h1>
        <code class="muted" data-testid="chat-id">${chatId}</code>
        <a class="button small" href="${baseOf(scope)}/c">New chat</a>
      </header>
      ${dropped > 0 &&
        html`<p class="hint">This page no longer keeps ${
          plural(dropped, "earlier turn")
        }. <a href="${trace}">See the trace</a>.</p>`}
      ${turns.map((turn) => turnView(turn, tracePath(scope, chatId, turn.row), turn === turns.at(-1)))}
      ${!history && LOST}
      ${turns.length === 0 && empty}
      <div class="stack">
        ${turns.length > 0 && demos(lab, action)}
        ${unsent && html`<div tabindex="-1" autofocus>${unsent.draftId ? draftNotice("Send") : BLANK}</div>`}
        ${composer(lab, action, unsent?.model ?? turns.at(-1)?.model, unsent?.prompt)}
        ${headingForm(lab, action)}
      </div>
    </div>
  `;
  return { title: "Chat", assets: [VERDICT_STYLE, ...COMPOSER_ASSETS, STYLE], body };
}

/** As in Open WebUI, every answer has the same id. It holds the answer alone, so a driver finds nothing else. */
function turnView(turn: KeptTurn, trace: string, isLatest: boolean): Html {
  const { prompt, model, answer, hops, diagnosis } = turn;
  const advice = diagnosis?.verdict === "PASS" && quirkAdvice(model);
  return html`
    <section class="turn stack" data-case="${turn.case}">
      ${turn.row && html`<span id="turn-${turn.row}"></span>`}
      ${isLatest && html`<span id="latest"></span>`}
      <p class="prompt" dir="auto">${prompt}</p>
      <div class="card reply">
        <div class="stack">
          <h2 class="mono muted">${model}</h2>
          <div id="response-content-container" class="agent-turn" dir="auto">${answer}</div>
          ${answer === null && html`<p class="muted">The turn ended without an answer.</p>`}
        </div>
        <div class="stack">
          ${diagnosis ? verdictCard(diagnosis) : html`
            <p
              class="muted">There is no verdict, since the trace does not hold this turn's rows. Give it more room with --trace-mb.</p>
          `}
          ${advice && html`<p class="notice">${advice}</p>`}
        </div>
        <div class="hops">
          <details${isLatest && " open"}>
            <summary>${plural(hops.length, "hop")}</summary>
            <ol>${hops.map(hopView)}</ol>
          </details>
          <a href="${trace}">Open the trace</a>
        </div>
      </div>
    </section>
  `;
}

function hopView({ route, text, failed, ms }: ShownHop): Html {
  return html`
    <li class="${failed ? "failed" : ""}">
      <span class="muted">${route}</span>
      <code>${failed && "✗ "}${text}</code>
      <span class="muted">${ms !== undefined && `${Math.round(ms)} ms`}</span>
    </li>
  `;
}

function headingForm({ model: { corpus } }: Lab, action: string): Html | undefined {
  if (!corpus?.length) return;
  const options = corpus.slice(0, MAX_HEADINGS).map(({ heading }) =>
    html`<option value="${heading}">${heading}</option>`
  );
  return html`
    <form class="row" method="post" action="${action}">
      ${onceField(WAITING)}
      <label for="heading" class="hint">Or ask for a heading of the corpus</label>
      <select id="heading" name="heading" data-testid="heading-select">${options}</select>
      <button>Ask</button>
    </form>
  `;
}

const STYLE = stylesheet(
  "chat",
  `
.chat { display: flex; flex-direction: column; gap: 1.5rem; width: 100%; max-width: 54rem; margin-inline: auto; }
.chat > header .button { margin-left: auto; }
.chat code { overflow-wrap: anywhere; }
.chat .empty .demos { justify-content: center; margin-top: 0.5rem; }
.turn { position: relative; }
.turn > span { position: absolute; top: -1rem; }
.prompt, .agent-turn { white-space: pre-wrap; overflow-wrap: anywhere; }
.prompt {
  align-self: end; max-width: 85%; padding: 0.55rem 0.95rem; border-radius: 1rem 1rem 0.25rem;
  background: var(--accent-soft);
}
.agent-turn:empty { position: absolute; }
.reply { padding: 0; }
.reply > * { padding: 1rem 1.125rem; }
.reply > * + * { border-top: 1px solid var(--line); }
.reply h2 { font-weight: 400; letter-spacing: 0; overflow-wrap: anywhere; }
.reply > :first-child { gap: 0.4rem; }
.reply .hops { position: relative; padding-block: 0.65rem; font-size: 0.8125rem; }
.hops summary { width: fit-content; color: var(--muted); font-weight: 600; }
.hops > a { position: absolute; top: 0.65rem; right: 1.125rem; font-weight: 600; }
.hops ol { margin-top: 0.5rem; padding: 0; list-style: none; }
.hops li { display: grid; grid-template-columns: 7.5rem 1fr auto; gap: 0 0.75rem; padding-block: 0.2rem; }
.hops code { font-size: 0.75rem; line-height: 1.7; }
.hops .failed code { color: var(--bad); }
@media (max-width: 40rem) {
  .chat > header code { order: 1; width: 100%; }
  .reply > * { padding-inline: 0.75rem; }
  .hops li { grid-template-columns: 1fr auto; }
  .hops code { grid-area: 2 / 1 / 3 / 3; }
}`,
);
