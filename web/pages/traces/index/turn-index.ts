import pLimit from "p-limit";
import { type LoadedTurn, loadTurn } from "./load-turn.ts";
import type { Source } from "./source.ts";
import { asOf, type Summary } from "./summary.ts";
import { formatId, type TurnId } from "./turn-id.ts";
import { TurnLog } from "./turn-log.ts";

export interface Listing {
  /** Oldest first. */
  turns: Summary[];
  /** Rows that the store gave up. */
  dropped: number;
  /** Turns whose rows are there, and that the index has no room for. */
  forgotten: number;
  /** While older rows are still being read, the share that has been. */
  progress?: number;
}

export const MAX_INDEX_BYTES = 96 * 2 ** 20;

/** Counts of rows. */
const STEP = { first: 300, later: 2000 };
const PREVIEW = { rows: 700, warmUp: 100 };
const AROUND = { before: 300, after: 6000 };
/** Every page waits for the step under way, so large rows or a slow machine must not stretch it. */
const STEP_MS = 150;

/**
 * The turns of one scope. It works only while a page asks, so it costs the lab nothing otherwise. A verdict can rest on
 * a handshake from long before, so the rows are read in order. Until that is done, the newest are previewed.
 */
export class TurnIndex {
  #main: TurnLog;
  #preview?: { log: TurnLog; from: number; last: number };
  #first = 0;
  #loaded?: { key: string; turn: Promise<LoadedTurn | undefined> };
  readonly #inTurn = pLimit(1);

  constructor(readonly source: Source, private readonly maxBytes = MAX_INDEX_BYTES) {
    this.#main = this.#logAfter(0);
  }

  get bytes(): number {
    return this.#main.bytes;
  }

  /** Each call reads a little further. */
  list(): Promise<Listing> {
    return this.#inTurn(async () => {
      await this.#prune();
      await this.#readOn();
      // The cutter may have held a turn for longer than the store held its rows.
      this.#main.prune(await this.source.next(0) ?? Infinity);
      const { turns, forgotten, cursor } = this.#main;
      const dropped = await this.source.dropped();
      if (!this.#preview) return { turns, dropped, forgotten };
      const { log, from, last } = this.#preview;
      const older = turns.filter(({ position }) => position < from);
      return {
        turns: older.concat(log.turns.filter(({ position }) => position >= from)),
        dropped,
        forgotten,
        progress: Math.max(0, cursor - this.#first) / (Math.max(last, log.cursor) - this.#first),
      };
    });
  }

  async find(id: TurnId): Promise<Summary | undefined> {
    if (await this.source.next(id.position - 1) !== id.position) return;
    const known = await this.#readFor(id, STEP.first);
    if (known) return known;
    const near = await this.#findNear(id);
    // With its handshake and listing in sight, nothing earlier would change the verdict.
    if (near && !near.stages.slice(0, 2).includes("?")) return near;
    while (!this.#main.atEnd) {
      const found = await this.#readFor(id, STEP.later);
      if (found) return found;
    }
    return near;
  }

  /** The last one is kept, since its page polls and its rounds have pages of their own. */
  async load(summary: Summary): Promise<LoadedTurn | undefined> {
    const began = Date.now();
    const first = await this.source.next(0) ?? Infinity;
    const kept = [...summary.own, ...summary.shared].filter((position) => position >= first);
    const key = [formatId(summary), summary.verdict, summary.antipattern_id, kept].join();
    if (this.#loaded?.key !== key) this.#loaded = { key, turn: loadTurn(this.source, summary) };
    const loaded = await this.#loaded.turn.catch((error) => {
      this.#loaded = undefined;
      throw error;
    });
    return loaded && { ...loaded, summary: asOf(summary, began) };
  }

  #readFor(id: TurnId, rows: number): Promise<Summary | undefined> {
    return this.#inTurn(async () => {
      await this.#prune();
      const known = this.#main.find(id);
      if (known && !known.open) return known;
      await this.#main.read(rows);
      return this.#main.find(id);
    });
  }

  async #findNear(id: TurnId): Promise<Summary | undefined> {
    const log = new TurnLog(this.source, await this.#startFor(AROUND.before, id.position), Infinity);
    for (let read = 0; read < AROUND.after && !log.atEnd; read += STEP.first) {
      await log.read(STEP.first);
      const found = log.find(id);
      // The rows before the start may have been its own too.
      if (found) return formatId(found) === formatId(id) ? found : undefined;
    }
  }

  async #prune(): Promise<void> {
    const first = await this.source.next(0) ?? Infinity;
    // Nothing that was read is left, as after a reset, so the sessions that it knew of go too.
    if (first > this.#main.cursor && this.#main.cursor > 0) this.#main = this.#logAfter(0);
    if (this.#preview && first > this.#preview.from) this.#preview = undefined;
    this.#main.prune(this.#first = first);
  }

  async #readOn(): Promise<void> {
    const main = this.#main;
    await (this.#preview ? main.read(STEP.later, STEP_MS) : main.read(STEP.first));
    if (main.atEnd) return void (this.#preview = undefined);
    await this.#preview?.log.read(PREVIEW.rows);
    if (this.#preview?.log.atEnd) return;
    const last = await this.source.last(main.cursor);
    const start = await this.#startFor(PREVIEW.rows, last);
    this.#preview = undefined;
    if (start - main.cursor < PREVIEW.rows) await main.read(PREVIEW.rows * 5);
    if (main.atEnd) return;
    const log = this.#logAfter(start);
    // The first turns there may be the halves of turns.
    await log.read(PREVIEW.warmUp);
    const from = log.cursor;
    await log.read(PREVIEW.rows * 5);
    this.#preview = { log, from, last };
  }

  /** A position with at least half as many rows as wanted between it and `end`. Other scopes leave gaps. */
  async #startFor(wanted: number, end: number): Promise<number> {
    for (let span = wanted; end - span > this.#first; span *= 3) {
      let count = 0;
      for await (const { position } of this.source.read(end - span)) {
        if (position > end) break;
        if (++count >= wanted / 2) return end - span;
      }
    }
    return 0;
  }

  #logAfter(position: number): TurnLog {
    return new TurnLog(this.source, position, this.maxBytes);
  }
}
