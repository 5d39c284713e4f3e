// What the lab's own limits did to rows. Nothing that rests on such a row is anyone's fault.
import { formatBytes } from "../../base/text.ts";
import type { Place } from "../finding.ts";
import { mayMeet, type Owned, type TimedRow } from "./timed-row.ts";
import { openingOf, type Turn } from "./turn.ts";

/** What a limit did, and how to get past it. */
export interface Limit {
  detail: string;
  fix: string;
}

/** A time in which a limit kept messages of a wire out of the trace. */
export interface Blackout extends Limit, Owned {
  wire: "mcp" | "model";
  place: Place;
  start: number;
  end: number;
  session?: string;
}

const MAX_BLACKOUTS = 1000;
const REFUSED = /is past the (?:tap's )?limit of [^(]{1,20}\((--max-(?:model-)?request-mb)\)/;
const NOT_RECORDED =
  /(?:It passed, but is|further messages pass, but are) not recorded|^The tap stopped waiting|one chunk grows past/;
const SEE_CLIENT = "The lab passed it on whole, so see the client for what came of it.";

/** The limit that refused or cut a row's request. */
export function requestLimitOf({ row, place }: TimedRow): Limit | undefined {
  const { request, error, outcome } = row;
  const [said, flag] = outcome === "error" && REFUSED.exec(error?.slice(0, 300) ?? "") || [];
  if (flag) {
    return {
      detail: `The lab itself refused the request in row ${place.position}, which ${said}.`,
      fix: `Raise ${flag}, and run the turn again.`,
    };
  }
  // With no body at all, it was another program that saved none.
  if (!request?.omitted || !request.body || row.event === "refused") return;
  return {
    detail: `The request in row ${place.position} is past the ${
      formatBytes(request.body.length)
    } that the lab keeps of one.`,
    fix: `${SEE_CLIENT} To have it judged, send less.`,
  };
}

/** The limit that kept a row's reply, or part of it, out of the trace. */
export function replyLimitOf({ row: { response, error, outcome }, place }: TimedRow): Limit | undefined {
  if (response?.omitted && response.body && (response.status ?? 200) < 300) {
    return {
      detail: `The reply in row ${place.position} is past the 16 Mi characters that the lab keeps of one.`,
      fix: `${SEE_CLIENT} To have it judged, ask for less at a time.`,
    };
  }
  if (outcome !== "error" || !NOT_RECORDED.test(error?.slice(0, 300) ?? "")) return;
  const fix = /^The client sent a line/.test(error!) ? " To have it judged, raise --max-request-mb." : "";
  return { detail: `Row ${place.position} shows a limit of the lab: ${error}`, fix: SEE_CLIENT + fix };
}

/** The latest blackouts, for the turns that they fell in. */
export class Blackouts {
  readonly #latest: Blackout[] = [];

  /** A request to the model is left out, since it is a step of its turn. */
  take(timed: TimedRow): void {
    const { wire, frames, error } = timed.row;
    if (wire !== "mcp" && !frames) return;
    const limit = requestLimitOf(timed) ?? replyLimitOf(timed);
    // Nothing more is recorded of that socket.
    if (limit) this.add(timed, limit, error?.includes("further messages") ? Infinity : timed.end);
  }

  add({ row, place, start, chat, anyScope, end }: TimedRow, limit: Limit, until = end): void {
    const [last, session] = [this.#latest.at(-1), row.debug?.session_id];
    if (last?.detail === limit.detail && last.session === session && last.chat === chat) {
      return void (last.end = until);
    }
    const owner = { chat, anyScope, row: { scope: row.scope }, session };
    this.#latest.push({ ...limit, ...owner, wire: row.wire ?? "mcp", place, start, end: until });
    if (this.#latest.length > MAX_BLACKOUTS) this.#latest.shift();
  }

  near(turn: Turn): Blackout[] | undefined {
    if (this.#latest.length === 0) return;
    const opening = openingOf(turn);
    return this.#latest.filter((blackout) => mayMeet(blackout, opening));
  }
}
