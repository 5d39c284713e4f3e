import { html } from "hono/html";
import { asObject, asString } from "../../../../base/json.ts";
import { oneLine } from "../../../../base/text.ts";
import type { Diagnosed } from "../../../../diagnosis/diagnoser.ts";
import { paramsOf } from "../../../../diagnosis/turns/timed-row.ts";
import type { Html } from "../../shell.ts";
import type { Gist, Hop } from "./hop.ts";
import { duration } from "./times.ts";

interface Arrow extends Gist {
  party: Hop["party"];
  side: "request" | "reply";
  /** NaN for one that never happened. */
  time: number;
  hop?: Hop;
  isMissing?: boolean;
}

const CLIENT_INFO = "io.modelcontextprotocol/clientInfo";

/**
 * The client stands in the middle, so that no arrow crosses a lifeline. It is a list, which a screen reader can follow.
 * `hops` may be a part of `all`.
 */
export function sequence(diagnosed: Diagnosed, hops: Hop[], all = hops): Html {
  const own = hops.filter(({ isOwn }) => isOwn);
  const [first] = own.length > 0 ? own : hops;
  const end = (own.length > 0 ? own : hops).reduce((latest, { end }) => Math.max(latest, end), -Infinity);
  // A handshake from long before would squeeze the turn itself into a sliver.
  const start = hops.find((hop) => first!.start - hop.start < Math.max(500, end - first!.start))?.start ??
    NaN;
  const arrows = hops.filter(({ row, round }) => row.wire !== undefined && (round || !row.frames)).flatMap(
    arrowsOf,
  )
    .sort((a, b) => a.time - b.time || 0);
  const lane = (role: string, name?: string | null): Html =>
    html`<div class="lane"><strong>${role}</strong><span>${name && oneLine(name, 80)}</span></div>`;
  const { diagnosis, turn: { servers } } = diagnosed;
  const due = hops.at(-1) === all.at(-1) ? missing(diagnosed) : [];
  const names = servers.map(({ connection }) => connection.server.replace(/^https?:\/\//, ""));
  return html`
    <div class="sequence">
      <div class="lanes">
        ${lane("Model", diagnosis.model)} ${lane("Client", clientIn(all))}
        ${lane("Server", [...new Set(names)].join(", "))}
      </div>
      <ol>${[...arrows, ...due].map((arrow) => item(arrow, start, end))}</ol>
    </div>
  `;
}

function clientIn(hops: Hop[]): string | undefined {
  const { clientInfo, _meta } = hops.filter(({ party }) => party === "server").slice(0, 1).map(paramsOf)[0] ??
    {};
  return asString(asObject(clientInfo ?? asObject(_meta)[CLIENT_INFO]).name);
}

function arrowsOf(hop: Hop): Arrow[] {
  const { party, request, reply, start, end } = hop;
  const sent: Arrow = { ...request, party, side: "request", time: start, hop };
  return reply ? [sent, { ...reply, party, side: "reply", time: end, hop }] : [sent];
}

/** What should have come next. */
function missing({ diagnosis: { verdict, antipattern_id: id }, turn: { steps } }: Diagnosed): Arrow[] {
  const absent = { side: "request", time: NaN, isMissing: true } as const;
  if (id === "NO_FOLLOW_UP" || id === "RESPONSE_NOT_REQUESTED") {
    return [{ ...absent, party: "model", name: "never sent", note: "a request for the answer" }];
  }
  const unsent = verdict === "ANTIPATTERN"
    ? steps.flatMap(({ calls }) => calls.filter(({ sent }) => !sent[0]))
    : [];
  const names = oneLine([...new Set(unsent.map(({ name }) => name))].join(", "), 160);
  const isLast = unsent.some((call) => steps.at(-1)!.calls.includes(call));
  return isLast ? [{ ...absent, party: "server", name: "never sent", note: `tools/call ${names}` }] : [];
}

function item({ name, note, party, side, time, hop, isMissing }: Arrow, start: number, end: number): Html {
  const clue = hop?.clues.find((clue) => clue.side === side);
  const route = side === "request" ? `Client to ${party}` : `${party} to client`;
  const label = html`<span class="unseen">${route}: </span><b>${name}</b> ${
    note && html`<span>${note}</span>`
  }`;
  return html`
    <li class="${party} ${side} ${clue?.tone} ${isMissing && "missing"}">
      <span class="at">${duration(time - start)}</span>
      ${hop
        ? html`<a class="arrow" href="#row-${hop.place.position}">${label}</a>`
        : html`<span class="arrow">${label}</span>`}
      ${hop && side === "reply" && bar(hop, start, end)}
    </li>
  `;
}

/** In SVG, since the page's policy allows no inline style. */
function bar(hop: Hop, start: number, end: number): Html {
  const place = (time: number): number =>
    Math.min(100, Math.max(0, (time - start) / (end - start) * 100 || 0));
  const x = Math.min(98, place(hop.start));
  const width = hop.end < start ? 0 : Math.max(2, place(hop.end) - x);
  return html`
    <span class="took">
      <svg aria-hidden="true">
        <rect x="${x.toFixed(1)}%" width="${width.toFixed(1)}%" height="100%" rx="3" />
      </svg>
      <span><span class="unseen">took </span>${duration(hop.end - hop.start)}</span>
    </span>
  `;
}
