import { html } from "hono/html";
import type { Html } from "../../shell.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import type { Hop } from "./hop.ts";
import type { Setting } from "./list.ts";
import { rawHop } from "./raw.ts";
import { count } from "./times.ts";

const MAX_HOPS = 200;

/** In characters: for one message, and for all of them. */
export interface Room {
  each: number;
  all: number;
}

/** The rows of some hops as they were on the wire. They are read one at a time, since each may be large. */
export async function wire(
  host: Setting["host"],
  loaded: LoadedTurn,
  hops: Hop[],
  room: Room,
): Promise<Html> {
  const byRow = new Map(hops.map((hop) => [hop.place.position, hop]));
  const each = Math.min(room.each, room.all / byRow.size / 2);
  const views = new Map<number, Html>();
  for await (const { row, position } of loaded.read([...byRow.keys()])) {
    const origin = typeof host === "string" ? undefined : host.originOf(position);
    views.set(position, rawHop({ ...byRow.get(position)!, row }, each, origin));
  }
  return html`<div class="hops">${[...byRow.keys()].map((position) => views.get(position))}</div>`;
}

/** Of very many hops, the two ends and the evidence. */
export function shown(hops: Hop[], max = MAX_HOPS): Hop[] {
  const evidence = new Set(hops.filter(({ clues }) => clues[0]?.tone === "bad").slice(0, max / 4));
  return hops.filter((hop, at) => at < max / 2 || at >= hops.length - max / 2 || evidence.has(hop));
}

export function shownNotice(all: Hop[], hops: Hop[]): Html | false {
  return all.length > hops.length &&
    html`<p class="notice warn">It has ${
      count(all.length, "hop")
    }, of which ${hops.length} are shown. The download has all.</p>`;
}
