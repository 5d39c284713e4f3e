import { html } from "hono/html";
import { clip } from "../../../../base/text.ts";
import type { Reproduction } from "../../../../mock/server/record/turn.ts";
import type { Html, Page, PageLink } from "../../shell.ts";
import { verdictCard } from "../../verdict.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import { formatId } from "../index/turn-id.ts";
import { type Hop, hopsOf } from "./hop.ts";
import { inProgress, listPath, type Setting, titleOf } from "./list.ts";
import { rawHop } from "./raw.ts";
import { sequence } from "./sequence.ts";
import { TRACE_ASSETS } from "./style.ts";
import { count, duration, moment } from "./times.ts";
import { toolTable } from "./tools.ts";

const MAX_HOPS = 200;
/** In characters: for one message, and for all of them. */
const ROOM = { each: 60_000, all: 1_500_000 };

export function turnPage(
  { base, host }: Setting,
  loaded: LoadedTurn,
  mock: Reproduction,
  back?: PageLink,
): Page {
  const { diagnosis, summary, lost } = loaded;
  const title = titleOf(diagnosis.prompt, diagnosis.calls[0]?.tool);
  const path = `${base}/traces/${formatId(summary)}`;
  const all = hopsOf(loaded);
  const hops = shown(all);
  const rows = [...new Map(hops.map((hop) => [hop.place.position, hop])).values()];
  const room = Math.min(ROOM.each, ROOM.all / rows.length / 2);
  const originOf = (hop: Hop): string | undefined =>
    typeof host === "string" ? undefined : host.originOf(hop.place.position);
  const notices = [
    inProgress(summary) && "This turn is still in progress, so its verdict may change.",
    lost > 0 &&
    `${count(lost, "row")} that this turn relied on had to be dropped. This is the verdict on the rest.`,
    all.length > hops.length &&
    `It has ${count(all.length, "hop")}, of which ${hops.length} are shown. The download has all.`,
  ];
  const body = html`
    <div class="turn-page" id="turn" data-live data-poll="${summary.open ? "later" : "never"}">
      <header class="stack">
        <a class="back" id="back" href="${base}/traces">← All turns</a>
        <div class="row spread">
          <div class="grow">
            <h1>${clip(title, 160)}</h1>
            <p class="facts hint">${facts(base, loaded)}</p>
          </div>
          <div class="row">
            ${back && html`<a class="button" id="origin" href="${back.href}">${back.label}</a>`}
            <a class="button" id="get-trace" href="${path}/trace.jsonl" download>Download trace</a>
            <a class="button" id="get-mock" href="${path}/mock.yaml" download>Download mock file</a>
          </div>
        </div>
      </header>
      ${notices.filter(Boolean).map((text) => html`<p class="notice warn">${text}</p>`)}
      <section class="card" aria-label="Verdict">${verdictCard(diagnosis)}</section>
      ${section("sequence", "Sequence", html`<div class="card">${sequence(loaded, hops)}</div>`)}
      ${section("tools", "Tools", toolTable(loaded))}
      ${section(
        "wire",
        "On the wire",
        html`<div class="hops">${rows.map((hop) => rawHop(hop, room, originOf(hop)))}</div>`,
      )}
      ${section("again", "Run it again", again(mock))}
    </div>
  `;
  return { title: clip(title, 60), section: "Traces", assets: TRACE_ASSETS, body };
}

function section(id: string, title: string, content: Html): Html {
  return html`
    <section class="stack"
      aria-labelledby="${id}"><h2 id="${id}">${title}</h2>${content}</section>
  `;
}

function facts(base: string, { diagnosis: { at, model, chat_id: chat }, summary }: LoadedTurn): Html[] {
  const link = chat &&
    html`${!chat.startsWith("chat") && "chat "}<a id="chat" href="${
      listPath(base, { q: chat.toWellFormed() })
    }">${clip(chat, 60)}</a>`;
  return [moment(at), duration(summary.ms), model && clip(model, 80), link].filter(Boolean)
    .map((fact) =>
      html`
        <span>${fact}</span>
      `
    );
}

function again({ command, caveat }: Reproduction): Html {
  return html`
    <div class="card stack">
      <p>The mock file holds the tools, what the server did and what the model said. Save it, and run:</p>
      <pre id="command">${command}</pre>
      ${caveat && html`<p class="notice warn">${caveat}</p>`}
    </div>
  `;
}

/** Of a long turn, the two ends and the evidence. */
function shown(hops: Hop[]): Hop[] {
  const evidence = new Set(hops.filter(({ clues }) => clues[0]?.tone === "bad").slice(0, MAX_HOPS / 4));
  return hops.filter((hop, at) => at < MAX_HOPS / 2 || at >= hops.length - MAX_HOPS / 2 || evidence.has(hop));
}
