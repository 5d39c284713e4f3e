import { LRUCache } from "lru-cache";
import { Diagnoser } from "../../../../diagnosis/diagnoser.ts";
import type { Patience } from "../../../../diagnosis/turns/patience.ts";
import { timedRowOf } from "../../../../diagnosis/turns/timed-row.ts";
import type { Turn } from "../../../../diagnosis/turns/turn.ts";
import type { TraceEntry } from "../../../../trace/read/read-trace.ts";
import { Asides } from "./asides.ts";
import { LatestRows } from "./latest-rows.ts";
import { inSlices } from "./slices.ts";
import { entryOf, type Source } from "./source.ts";
import { asOf, sizeOf, type Summary, summaryOf } from "./summary.ts";
import { byAge, formatId, groundsOf, idOf, timedRowsOf, type TurnId } from "./turn-id.ts";

/** As long as `why` waits, since a person may take minutes to approve a call. */
const PATIENT: Patience = { settledMs: 60_000, waitingMs: 15 * 60_000 };
const MIN_WAITING_MS = 5000;

/**
 * Reads rows forwards from a position, and keeps a summary of each turn. The cutter gives a turn up only when nothing
 * more can belong to it, so those that it still holds are judged from a second cut of their rows and the latest.
 */
export class TurnLog {
  /** It had no more to read. */
  atEnd = false;
  bytes = 0;
  /** How many of the oldest turns were given up to stay within `maxBytes`. */
  forgotten = 0;
  /** Oldest first. */
  #closed: Summary[] = [];
  #open: Summary[] = [];
  #openAsOf = 0;
  #clock = -Infinity;
  readonly #asides = new Asides();
  readonly #latest = new LatestRows();
  /** The ids of the rows that closed turns have accounted for. */
  readonly #claimed = new LRUCache<string, true>({ max: 10_000 });
  readonly #diagnoser: Diagnoser;

  constructor(private readonly source: Source, public cursor: number, private readonly maxBytes: number) {
    // Waiting for longer than the latest rows reach back would leave a turn out of both cuts.
    const waiting = (): number =>
      Math.min(PATIENT.waitingMs, Math.max(MIN_WAITING_MS, this.#clock - this.#latest.horizon || Infinity));
    const patience = {
      get settledMs(): number {
        return Math.min(PATIENT.settledMs, waiting());
      },
      get waitingMs(): number {
        return waiting();
      },
    };
    this.#diagnoser = new Diagnoser(patience, source.files);
  }

  /** Oldest first. */
  get turns(): Summary[] {
    if (!this.atEnd || this.#open.length === 0) return this.#closed;
    const at = this.#closed.findLastIndex((turn) => byAge(turn, this.#open[0]!) < 0) + 1;
    return this.#closed.slice(0, at).concat([...this.#closed.slice(at), ...this.#open].sort(byAge));
  }

  find({ position, offset }: TurnId): Summary | undefined {
    return this.turns.findLast((turn) => turn.offset === offset && turn.own.includes(position));
  }

  /** Reads up to so many rows, and for about so long. */
  async read(limit: number, forMs = Infinity): Promise<void> {
    const { files } = this.source;
    if (files && this.atEnd) return;
    const now = Date.now();
    const deadline = performance.now() + forMs;
    for await (const stored of inSlices(this.source.read(this.cursor))) {
      if (limit-- === 0) return void (this.atEnd = false);
      this.cursor = stored.position;
      const entry = entryOf(stored);
      const timed = timedRowOf(entry);
      if (timed.start > this.#clock) this.#clock = timed.start;
      this.#asides.add(timed);
      if (!files) this.#latest.add(timed, stored.line.length);
      for (const turn of this.#diagnoser.add(entry)) await this.#close(turn);
      if (performance.now() > deadline) limit = 0;
    }
    const { cutter } = this.#diagnoser;
    this.#clock = Math.max(this.#clock, now);
    const over = files ? cutter.end() : cutter.advance(now);
    for (const turn of over) await this.#close(turn);
    if (!files && (over.length > 0 || this.#openAsOf !== this.cursor)) await this.#judgeOpen(now);
    this.atEnd = true;
  }

  /** Forgets the turns that began before a row. */
  prune(first: number): void {
    this.#open = this.#open.filter(({ position }) => position >= first);
    const kept = this.#closed.findIndex(({ position }) => position >= first);
    this.#shift(kept === -1 ? this.#closed.length : kept);
  }

  async #close(turn: Turn): Promise<void> {
    const diagnosed = await this.#diagnoser.judge(turn);
    const { files } = this.source;
    if (files?.chat !== undefined && diagnosed.diagnosis.chat_id !== files.chat) return;
    const summary = summaryOf(diagnosed, this.#asides, false);
    if (!files) {
      const rows = [...summary.own, ...summary.shared].map((position) => ({ position, offset: 0 }));
      for (const id of [...rows, ...timedRowsOf(turn).map(idOf)]) this.#claimed.set(formatId(id), true);
      this.#latest.use(summary.shared);
    }
    this.#closed.splice(this.#closed.findLastIndex((other) => byAge(other, summary) < 0) + 1, 0, summary);
    this.bytes += sizeOf(summary);
    if (this.bytes <= this.maxBytes) return;
    const count = Math.ceil(this.#closed.length / 20);
    this.forgotten += count;
    this.#shift(count);
  }

  #shift(count: number): void {
    for (const summary of this.#closed.splice(0, count)) this.bytes -= sizeOf(summary);
  }

  async #judgeOpen(readAt: number): Promise<void> {
    const diagnoser = new Diagnoser();
    const turns: Turn[] = [];
    for await (const entry of inSlices(this.#rowsOfOpenTurns())) turns.push(...diagnoser.add(entry));
    turns.push(...diagnoser.cutter.end());
    const open: Summary[] = [];
    for (const turn of turns.filter((turn) => this.#isOpen(turn))) {
      const summary = summaryOf(await diagnoser.judge(turn), this.#asides, true);
      if (!this.#claimed.has(formatId(summary)) || timedRowsOf(turn).length > 0) open.push(summary);
      this.#latest.use(summary.shared);
    }
    this.#open = open.sort(byAge).map((summary) => asOf(summary, readAt));
    this.#openAsOf = this.cursor;
  }

  /** The latest rows, and from the store the earlier ones of a turn that is longer than those. */
  async *#rowsOfOpenTurns(): AsyncGenerator<TraceEntry> {
    const latest = this.#latest.entries();
    const { turns, calls } = this.#diagnoser.cutter.held;
    const held = [...turns.flatMap(timedRowsOf), ...calls].map(({ place }) => place.position);
    const missing = new Set([...held, ...turns.flatMap(groundsOf)])
      .difference(new Set(latest.map(({ position }) => position)));
    for await (const entry of this.source.pick([...missing])) {
      while (latest[0] && latest[0].position < entry.position) yield latest.shift()!;
      yield entry;
    }
    yield* latest;
  }

  #isOpen(turn: Turn): boolean {
    const [first] = timedRowsOf(turn);
    if (!first) {
      const isTroubled = turn.servers.some(({ connection }) => connection.trouble);
      return groundsOf(turn).length > 0 && (isTroubled || this.#closed.length === 0);
    }
    return !this.#claimed.has(formatId(idOf(first))) &&
      !(turn.steps[0] && turn.steps[0].exchange.start < this.#diagnoser.cutter.openSince);
  }
}
