// The rounds of a long turn: a line for each, folded in runs, and in full only where something was found or it ended.
import { html } from "hono/html";
import { oneLine } from "../../../../base/text.ts";
import type { Html } from "../../shell.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import { growth, type Measure, measureOf } from "./growth.ts";
import type { Hop } from "./hop.ts";
import type { Setting } from "./list.ts";
import { added, badges, replyIn, textOf } from "./round.ts";
import { isBroken, roundsOf, type TurnRound } from "./rounds.ts";
import { sequence } from "./sequence.ts";
import { count, duration } from "./times.ts";
import { type Room, shown, shownNotice, wire } from "./wire.ts";

/** Up to this many rounds, a turn reads best as one sequence. */
export const MAX_UNFOLDED = 12;
const FOLD = 50;
/** A loop's evidence is in every round of it. */
const MAX_OPEN = 3;
const ROOM: Room = { each: 12_000, all: 100_000 };
const MAX = { hops: 40, note: 70, message: 1000 };

export async function longTurn(
  host: Setting["host"],
  loaded: LoadedTurn,
  all: Hop[],
  path: string,
): Promise<{ chart?: Html; rounds: Html }> {
  const { setup, rounds } = roundsOf(loaded, all);
  const measure = measureOf(rounds);
  const broken = rounds.filter(isBroken);
  const warned = rounds.filter((round) => round.findings.size > 0 && !isBroken(round));
  const open = new Set([
    ...broken.slice(0, MAX_OPEN),
    ...warned.length > MAX_OPEN ? [] : warned,
    rounds.at(-1)!,
  ]);
  // The rounds of a socket share their rows.
  const rowsShown = new Set<number>();

  async function inFull(id: string, heading: Html, own: Hop[], isOpen: boolean, more?: Html): Promise<Html> {
    const hops = shown(own, MAX.hops);
    const fresh = hops.filter(({ place }) => !rowsShown.has(place.position));
    for (const { place } of fresh) rowsShown.add(place.position);
    return html`
      <details class="hop fold" id="${id}" ${isOpen && "open"}>
        <summary>${heading}</summary>
        <div class="stack round">
          ${shownNotice(own, hops)} ${sequence(loaded, hops, all)} ${more}
          ${fresh.length > 0 && await wire(host, loaded, fresh, ROOM)}
        </div>
      </details>
    `;
  }

  const parts: Html[] = [];
  if (setup.length > 0) {
    const heading = html`<b>Before the first round</b><span class="grow muted">${
      tally(setup.map(({ event }) => event))
    }</span>`;
    parts.push(await inFull("setup", heading, setup, setup.some(({ clues }) => clues[0]?.tone === "bad")));
  }
  for (const run of runsOf(rounds, open)) {
    const round = run[0]!;
    if (!open.has(round)) {
      parts.push(folded(run, measure, path));
      continue;
    }
    const { number, hops } = round;
    const more = html`
      <div class="row spread">
        <h3>Added to the context</h3>
        <a href="${path}/rounds/${number}">Round ${count(number)} with its rows whole</a>
      </div>
      ${added(round, MAX.message)}
    `;
    const heading = headingOf(`Round ${count(number)}`, run);
    parts.push(
      await inFull(
        `round-${number}`,
        heading,
        hops,
        broken.length > 0 ? isBroken(round) : round === rounds.at(-1),
        more,
      ),
    );
  }
  return { chart: growth(rounds, measure, path), rounds: html`<div class="hops">${parts}</div>` };
}

/** A round that is shown in full stands alone. The others break at round numbers, so a growing turn keeps its runs. */
function runsOf(rounds: TurnRound[], open: Set<TurnRound>): TurnRound[][] {
  const runs: TurnRound[][] = [];
  for (const [at, round] of rounds.entries()) {
    if (at % FOLD === 0 || open.has(round) || open.has(rounds[at - 1]!)) runs.push([]);
    runs.at(-1)!.push(round);
  }
  return runs;
}

function folded(run: TurnRound[], measure: Measure, path: string): Html {
  const [first, last] = [run[0]!.number, run.at(-1)!.number];
  const title = first === last ? `Round ${count(first)}` : `Rounds ${count(first)}–${count(last)}`;
  const heads = [
    "Round",
    "New in the request",
    "The model's reply",
    measure.unit === "token" ? "Tokens" : "Characters",
    "Time",
  ];
  return html`
    <details class="hop fold" id="rounds-${first}">
      <summary>${headingOf(title, run)}</summary>
      <table class="rounds" aria-label="${title}">
        <thead>
          <tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr>
        </thead>
        <tbody>${run.map((round) => line(round, measure, path))}</tbody>
      </table>
    </details>
  `;
}

function headingOf(title: string, run: TurnRound[]): Html {
  const called = run.flatMap(({ step }) => step.calls.map(({ name }) => name));
  const findings = new Map(
    run.flatMap(({ findings }) => [...findings]).sort(([, a], [, b]) => b.localeCompare(a)),
  );
  return html`
    <b>${title}</b><span class="grow muted">${tally(called) || replyIn(run.at(-1)!)?.name}</span>
    ${badges(findings)}<span class="hint">${timeOf(run)}</span>
  `;
}

/** Joined from cells, since the indentation of a template would be most of its bytes. */
function line(round: TurnRound, { of }: Measure, path: string): Html {
  const { number, removed, findings } = round;
  const told = round.added.filter(({ role }) => role !== "assistant");
  const newest = told.at(-1);
  const notes = [removed > 0 && `${count(removed)} removed`, told.length > 1 && `${count(told.length)} new`]
    .filter(Boolean).map((note) => html`<span class="badge">${note}</span>`);
  const reply = replyIn(round);
  const cells = [
    html`<a href="${path}/rounds/${number}">${count(number)}</a>`,
    [notes, newest && oneLine(textOf(newest), MAX.note)],
    [badges(findings), oneLine(reply?.note || (reply?.name ?? ""), MAX.note)],
    of(round) && count(of(round)!),
    timeOf([round]),
  ].map((cell) => html`<td>${cell}</td>`);
  return html`<tr id="round-${number}">${cells}</tr>`;
}

function timeOf(run: TurnRound[]): string {
  const own = run.flatMap(({ hops }) => hops).filter(({ isOwn }) => isOwn);
  return duration(own.reduce((latest, { end }) => Math.max(latest, end), -Infinity) - own[0]!.start);
}

/** The commonest names, each with how often it came. */
function tally(names: string[]): string {
  const groups = [...Map.groupBy(names, (name) => name)].sort(([, a], [, b]) => b.length - a.length);
  const listed = groups.slice(0, 3).map(([name, { length }]) =>
    oneLine(name, 60) + (length > 1 ? ` ×${length}` : "")
  );
  return listed.join(", ") + (groups.length > 3 ? ` and ${groups.length - 3} more` : "");
}
