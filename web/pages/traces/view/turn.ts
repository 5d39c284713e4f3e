import { html } from "hono/html";
import { clip } from "../../../../base/text.ts";
import type { Reproduction } from "../../../../mock/server/record/turn.ts";
import type { Html, Page, PageLink } from "../../shell.ts";
import { verdictCard } from "../../verdict.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import { formatId } from "../index/turn-id.ts";
import { hopsOf } from "./hop.ts";
import { inProgress, listPath, type Setting, titleOf } from "./list.ts";
import { longTurn, MAX_UNFOLDED } from "./long-turn.ts";
import { sequence } from "./sequence.ts";
import { TRACE_ASSETS } from "./style.ts";
import { count, duration, moment } from "./times.ts";
import { toolTable } from "./tools.ts";
import { type Room, shown, shownNotice, wire } from "./wire.ts";

const ROOM: Room = { each: 60_000, all: 1_500_000 };

export async function turnPage(
  { base, host }: Setting,
  loaded: LoadedTurn,
  mock: Reproduction,
  back?: PageLink,
): Promise<Page> {
  const { diagnosis, summary, dropped } = loaded;
  const title = titleOf(diagnosis.prompt, diagnosis.calls[0]?.tool);
  const path = `${base}/traces/${formatId(summary)}`;
  const notices = [
    inProgress(summary) && "This turn is still in progress, so its verdict may change.",
    dropped > 0 &&
    `${count(dropped, "row")} that this turn relied on had to be dropped. This is the verdict on the rest.`,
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
      ${await course(host, loaded, path)}
      ${section("again", "Run it again", again(mock))}
    </div>
  `;
  return { title: clip(title, 60), section: "Traces", assets: TRACE_ASSETS, body };
}

async function course(
  host: Setting["host"],
  loaded: LoadedTurn,
  path: string,
): Promise<(Html | false | undefined)[]> {
  const all = hopsOf(loaded);
  const tools = section("tools", "Tools", toolTable(loaded));
  if (loaded.turn.steps.length > MAX_UNFOLDED) {
    const { chart, rounds } = await longTurn(host, loaded, all, path);
    return [chart && section("context", "Context", chart), section("rounds", "Rounds", rounds), tools];
  }
  const hops = shown(all);
  return [
    shownNotice(all, hops),
    section("sequence", "Sequence", html`<div class="card">${sequence(loaded, hops)}</div>`),
    tools,
    section("wire", "On the wire", await wire(host, loaded, hops, ROOM)),
  ];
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
