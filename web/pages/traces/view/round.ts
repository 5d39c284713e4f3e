import { html } from "hono/html";
import { clip } from "../../../../base/text.ts";
import type { Message } from "../../../../wires/round.ts";
import type { Html, Page } from "../../shell.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import { formatId } from "../index/turn-id.ts";
import { type Hop, hopsOf } from "./hop.ts";
import { type Setting, titleOf } from "./list.ts";
import { marked } from "./marked.ts";
import { roundsOf, type TurnRound } from "./rounds.ts";
import { sequence } from "./sequence.ts";
import { TRACE_ASSETS } from "./style.ts";
import { count } from "./times.ts";
import { type Room, shown, shownNotice, wire } from "./wire.ts";

const WHOLE: Room = { each: 4_000_000, all: 32_000_000 };
const MAX_ADDED = 20;

/** One round on a page of its own, with its rows whole. Undefined where the turn has no such round. */
export async function roundPage(
  { base, host }: Setting,
  loaded: LoadedTurn,
  number: number,
): Promise<Page | undefined> {
  const all = hopsOf(loaded);
  const { rounds } = roundsOf(loaded, all);
  const round = rounds[number - 1];
  if (!round) return;
  const { diagnosis: { prompt, calls }, summary } = loaded;
  const path = `${base}/traces/${formatId(summary)}`;
  const title = `Round ${count(number)} of ${count(rounds.length)}`;
  const beside = (rel: string, label: string, to: number): Html | undefined =>
    rounds[to - 1] && html`<a class="button" rel="${rel}" href="${path}/rounds/${to}">${label}</a>`;
  const hops = shown(round.hops);
  const body = html`
    <div class="turn-page">
      <header class="stack">
        <a class="back" id="back" href="${path}#round-${number}">← The whole turn</a>
        <div class="row spread">
          <div class="grow">
            <h1>${title} ${badges(round.findings)}</h1>
            <p class="facts hint">${clip(titleOf(prompt, calls[0]?.tool), 160)}</p>
          </div>
          <div class="row">${beside("prev", "Previous round", number - 1)}${beside(
            "next",
            "Next round",
            number + 1,
          )}</div>
        </div>
      </header>
      ${shownNotice(round.hops, hops)}
      <section class="stack"><h2>Sequence</h2><div class="card">${sequence(loaded, hops, all)}</div></section>
      <section class="stack"><h2>Added to the context</h2><div class="card">${added(
        round,
        60_000,
      )}</div></section>
      <section class="stack"><h2>On the wire</h2>${await wire(host, loaded, hops, WHOLE)}</section>
    </div>
  `;
  return { title, section: "Traces", assets: TRACE_ASSETS, body };
}

export function badges(findings: TurnRound["findings"]): Html[] {
  return [...findings].map(([id, tone]) => html`<span class="badge ${tone}">${id}</span>`);
}

/** The messages that are new in a round's request, each in about `room` characters. */
export function added(round: TurnRound, room: number): Html {
  const messages = round.added.slice(-MAX_ADDED);
  const left = round.added.length - messages.length;
  const notes = [
    round.removed > 0 &&
    `${count(round.removed, "message")} of the request before left the history or changed.`,
    left > 0 && `${count(left, "earlier message")} of this request can be read in its row.`,
    messages.length === 0 && "The request has no new message.",
  ];
  const items = messages.map((message, at) => {
    const label = `Round ${round.number}: new message ${at + 1}`;
    const text = marked(textOf(message), [], room);
    return html`
      <dt>${message.role}</dt>
      <dd>
        <pre tabindex="0" role="group" aria-label="${label}">${text}</pre>
      </dd>
    `;
  });
  return html`
    <div class="stack">
      ${notes.filter(Boolean).map((note) => html`<p class="hint">${note}</p>`)}
      ${items.length > 0 && html`<dl class="added">${items}</dl>`}
    </div>
  `;
}

export function textOf({ text, calls, media }: Message): string {
  const attached = media > 0 ? `[${count(media, "attachment")}]` : "";
  return [text, ...calls.map((call) => `${call.name} ${call.arguments}`), attached].filter(Boolean).join(
    "\n",
  ) || "[empty]";
}

/** What the model's last reply in a round came to. */
export function replyIn({ hops }: TurnRound): Hop["reply"] {
  return hops.findLast(({ round }) => round)?.reply;
}
