import { LRUCache } from "lru-cache";
import type { TimedRow } from "../../../../diagnosis/turns/timed-row.ts";
import type { Row } from "../../../../trace/row.ts";

type Aside = Pick<TimedRow, "event" | "start" | "end"> & { position: number };

const EVENTS = new Set(["realtime", "stream", "notifications/initialized", "notifications/cancelled"]);
/** A socket's first rows declare its tools, and its latest hold the turn. */
const KEPT = { first: 20, all: 300 };
const HAS_REPLY = /"(?:result|error)"/;
const LATE_MS = 1000;

/** Rows that a verdict can rest on without naming them: cancellations, replies on a stream, a socket's history. */
export class Asides {
  readonly #bySession = new LRUCache<string, Aside[]>({ max: 2000 });
  /** By the position of the handshake. */
  readonly #sessions = new LRUCache<number, string>({ max: 2000 });
  readonly #pending = new LRUCache<string, number>({ max: 5000 });

  add({ row, event, start, end, pending, place: { position } }: TimedRow): void {
    if (pending && row.id !== undefined && !this.#pending.has(row.id)) this.#pending.set(row.id, position);
    if (event === "initialize") this.#sessions.set(position, sessionOf(row));
    if (pending || !EVENTS.has(event) || (event === "stream" && !HAS_REPLY.test(row.response?.body ?? ""))) {
      return;
    }
    const session = sessionOf(row);
    const asides = this.#bySession.get(session) ?? [];
    if (asides.push({ event, start, end, position }) > KEPT.all) asides.splice(KEPT.first, 1);
    this.#bySession.set(session, asides);
  }

  /** The pending row that went before an exchange, else its own. */
  firstRowOf({ row, place }: TimedRow): number {
    return (row.id !== undefined && this.#pending.get(row.id)) || place.position;
  }

  around(timedRows: TimedRow[], grounds: number[]): number[] {
    const from = timedRows[0]?.start ?? NaN;
    const until = timedRows.reduce((latest, { end }) => Math.max(latest, end), from) + LATE_MS;
    const opened = grounds.flatMap((position) => this.#sessions.get(position) ?? []);
    return [...new Set([...opened, ...timedRows.map(({ row }) => sessionOf(row))])].flatMap((session) =>
      (this.#bySession.get(session) ?? []).filter(({ event, start, end }) => {
        const lasts = event === "realtime" || event === "notifications/initialized";
        // Without a session, only a cancellation in the turn's own time is likely to be its own.
        if (session === "" && event !== "notifications/cancelled") return false;
        return !(start > until) && (lasts || !(end < from));
      }).map(({ position }) => position)
    );
  }
}

/** The older SSE transport names its session in the stream, and then in the URL of each request. */
function sessionOf({ debug, request, response, event }: Row): string {
  const text = event === "stream" ? response?.body?.slice(0, 500) : request?.url;
  return debug?.session_id ?? /[?&]session_?id=([\w-]+)/i.exec(text ?? "")?.[1] ?? "";
}
