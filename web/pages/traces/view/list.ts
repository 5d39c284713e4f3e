import { html } from "hono/html";
import { listOf } from "../../../../diagnosis/finding.ts";
import { option } from "../../form.ts";
import type { Html, Page } from "../../shell.ts";
import { verdictBadge } from "../../verdict.ts";
import type { Filter, Found } from "../index/filter.ts";
import type { Files } from "../index/source.ts";
import type { Summary } from "../index/summary.ts";
import { formatId } from "../index/turn-id.ts";
import type { Listing } from "../index/turn-index.ts";
import { TRACE_ASSETS } from "./style.ts";
import { count, duration, moment } from "./times.ts";

/** Where the pages are shown. */
export interface Setting {
  /** What goes before each path. */
  base: string;
  host: "lab" | "tap" | Files;
}

const VERDICTS = [["ANTIPATTERN", "Broke"], ["INCONCLUSIVE", "Inconclusive"], ["PASS", "Passed"]] as const;
const STAGE_CLASSES: Record<string, string> = { "o": "held", "b": "broke", "?": "unobserved" };

export function listPage(setting: Setting, filter: Filter, listing: Listing, found: Found): Page {
  const { base, host } = setting;
  const isLive = typeof host === "string";
  const poll = listing.progress !== undefined ? "soon" : isLive ? "later" : "never";
  const options = found.tools.map((tool) => option(tool, tool, tool === filter.tool));
  const body = html`
    <div class="heading">
    <h1>Traces</h1>
            <p class="muted lede">${isLive
              ? "Each turn as it happens, with the first stage that broke."
              : `The turns of ${listOf(host.names)}${
                host.chat === undefined ? "" : `, in the chat ${host.chat}`
              }.`}</p>
          ${isLive &&
            html`<button class="small live" id="pause" hidden title="Pause or resume">Live</button>`}
        </div>
    <form class="row fields" id="filter" role="search" action="${base}/traces">
          <div class="field grow">
            <label for="q">Id or text</label>
            <input type="search" id="q" name="q" value="${filter.q}" maxlength="500" autocomplete="off"
              placeholder="A chat, call, session or trace id, or words of the prompt">
          </div>
          <div class="field">
            <label for="tool">Tool</label>
            <select id="tool" name="tool" data-live><option value="">Any tool</option>${options}</select>
          </div>
          ${filter.verdict && html`<input type="hidden" name="verdict" value="${filter.verdict}">`}
          <button>Filter</button>
        </form>
    <p class="notice bad" id="offline" role="alert" hidden>The lab does not answer. This page keeps trying.</p>
    <div class="stack" id="turns" data-live data-poll="${poll}">
          ${notices(listing)}
          ${listing.turns.length > 0 && tabs(base, filter, found)}
          ${found.turns.length > 0
            ? html`<ol class="turns" aria-label="Turns, newest first">${
              found.turns.map((turn) => item(base, turn))
            }</ol>`
            : nothing(setting, listing)}
          ${paging(base, filter, found)}
        </div>
  `;
  return { title: "Traces", assets: TRACE_ASSETS, body };
}

export function listPath(base: string, { q, verdict, tool, before }: Partial<Filter>): string {
  const given = Object.entries({ q, verdict, tool, before: before && formatId(before) });
  const query = new URLSearchParams(given.filter((entry): entry is [string, string] => Boolean(entry[1])));
  return `${base}/traces${query.size > 0 ? `?${query}` : ""}`;
}

export function inProgress({ open }: Summary): boolean {
  return (open?.dueUntil ?? 0) > Date.now();
}

function notices({ dropped, forgotten, progress }: Listing): Html[] {
  const texts = [
    progress !== undefined &&
    `Still reading older rows (${
      Math.floor(progress * 100)
    }%). Until then the list is partial, and a verdict may change.`,
    dropped > 0 &&
    `${
        count(dropped, "row")
      } had to be dropped to stay within --trace-mb, so the oldest turns are missing or ` +
      "partial. To keep them all, start with --log FILE and use why FILE --open.",
    forgotten > 0 &&
    `The oldest ${count(forgotten, "turn")} do not fit in this list. why FILE prints every turn, and ` +
      "why FILE --open --chat ID shows those of one chat.",
  ];
  return texts.filter(Boolean).map((text) => html`<p class="notice warn">${text}</p>`);
}

function tabs(base: string, filter: Filter, { counts }: Found): Html {
  const tab = (verdict: string, label: string, number?: number): Html =>
    html`
      <a id="verdict-${verdict}" href="${listPath(base, { ...filter, verdict, before: undefined })}"
        aria-current="${String(verdict === filter.verdict)}">${label} <b>${number !== undefined &&
          count(number)}</b></a>
    `;
  const isOther = filter.verdict !== "" && !Object.hasOwn(counts, filter.verdict);
  return html`
    <nav class="tabs" aria-label="Verdict">
      ${tab("", "All", counts.ANTIPATTERN + counts.INCONCLUSIVE + counts.PASS)}
      ${VERDICTS.map(([verdict, label]) => tab(verdict, label, counts[verdict]))}
      ${isOther && tab(filter.verdict, filter.verdict)}
    </nav>
  `;
}

function item(base: string, turn: Summary): Html {
  const { prompt, tools, model, warnings, detail } = turn;
  const id = formatId(turn);
  const isDue = inProgress(turn);
  const about = [tools.length > 0 && listOf(tools, 3), model, warnings > 0 && count(warnings, "warning")];
  const marks = [...turn.stages].map((letter) => html`<i class="${STAGE_CLASSES[letter]}"></i>`);
  return html`
    <li>
      <a class="turn ${isDue && "due"}" id="turn-${id}" href="${base}/traces/${id}"
        data-verdict="${turn.verdict}">
        <span class="outcome">
          ${isDue ? html`<span class="badge">… in progress</span>` : verdictBadge(turn)}
          <span class="marks" aria-hidden="true">${marks}</span>
        </span>
        <span class="what">
          <strong>${titleOf(prompt, tools[0])}</strong>
          <span class="hint">${(!isDue && detail) || about.filter(Boolean).join(" · ") ||
            detail}</span>
        </span>
        <span class="when hint">${moment(turn.at)} <span>${duration(turn.ms)}</span></span>
      </a>
    </li>
  `;
}

export function titleOf(prompt: string | null, tool: string | undefined): string {
  return prompt?.trim() || (tool ? `A call of ${tool}` : "A turn with no prompt");
}

function nothing({ base, host }: Setting, { turns, progress }: Listing): Html {
  const empty = (title: string, text: string | Html, action?: Html): Html =>
    html`<div class="empty"><h2>${title}</h2><p>${text}</p>${action}</div>`;
  if (turns.length > 0 || progress !== undefined) {
    return empty(
      progress === undefined ? "No turn matches" : "No match so far",
      "Try a part of the id, or fewer filters.",
      html`<a class="button" id="clear" href="${base}/traces">Show all turns</a>`,
    );
  }
  if (host === "lab") {
    return empty(
      "No turns yet",
      html`Send a message in the chat, or point your own client at <code>${base}/mcp</code>. Each turn shows here at once.`,
      html`<a class="button primary" id="start" href="${base}/c">Open the chat</a>`,
    );
  }
  return host === "tap"
    ? empty(
      "No turns yet",
      "Give your client the URLs that the tap printed, and send a message. It shows here at once.",
    )
    : empty(
      "No turns here",
      host.chat === undefined
        ? "The rows hold no handshake, tool call or request to a model. Capture both wires with tap --log FILE."
        : "No turn has this chat id. Leave --chat out to see the others.",
    );
}

function paging(base: string, filter: Filter, { turns, hasOlder }: Found): Html | undefined {
  if (!filter.before && !hasOlder) return;
  const link = (id: string, label: string, before?: Summary): Html =>
    html`<a class="button" id="${id}" href="${listPath(base, { ...filter, before })}">${label}</a>`;
  return html`
    <nav class="row" aria-label="More turns">
      ${filter.before && link("newest", "Newest")} ${hasOlder && link("older", "Older", turns.at(-1))}
    </nav>
  `;
}
