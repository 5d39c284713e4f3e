import { LRUCache } from "lru-cache";
import { spelled } from "../../base/json.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { ExchangeReader, type ModelExchange } from "./exchanges.ts";
import { answeredIn, originOf } from "./agents.ts";
import { isBackgroundJob } from "./background.ts";
import { isSummarised } from "./gist.ts";
import { Closer } from "./closer.ts";
import { summaryBefore } from "./compaction.ts";
import type { Connection } from "./connection.ts";
import { Connections } from "./connections.ts";
import { Blackouts, type Limit } from "./lab-limits.ts";
import { LostHeads } from "./lost-head.ts";
import { withoutMediaData } from "./media.ts";
import { takeLeftovers, turnOn } from "./leftovers.ts";
import { stepOf } from "./steps.ts";
import { awaitsMore, isResent, linkOf, overtakes } from "./link.ts";
import { OpenTurns } from "./open-turns.ts";
import { isOver, isSettled, type Patience } from "./patience.ts";
import { Pool } from "./pool.ts";
import { describedIn, reliedOn } from "./reliance.ts";
import { rerunOf } from "./reruns.ts";
import { paramsOf, type TimedRow, timedRowOf } from "./timed-row.ts";
import type { Step, Turn } from "./turn.ts";
import { Tasks } from "./tasks.ts";
import { Uploads } from "./uploads.ts";

/** Past these the oldest turn is closed early, which keeps memory bounded. */
const MAX_OPEN = 400;
const MAX_OPEN_LENGTH = 128 * 2 ** 20;
/** One that had been silent for this long is then taken to have stopped. Any other is not blamed for its end. */
const STOPPED_MS = 30_000;
const TICK_MS = 200;
const TOO_MANY_CALLS: Limit = {
  detail:
    "More MCP calls waited for their turns at once than diagnosis holds: thousands, or tens of megabytes.",
  fix: "Capture this client alone, or give each chat a scope of its own.",
};

/** Cuts a stream of rows into turns. Rows may come in the order of their starts or of their ends. */
export class Cutter {
  readonly #exchanges = new ExchangeReader();
  readonly #connections = new Connections();
  readonly #tasks = new Tasks((timed) => this.#connections.replyTo(timed));
  readonly #pool = new Pool();
  readonly #open = new OpenTurns();
  readonly #observations = new Set<TimedRow>();
  readonly #blackouts = new Blackouts();
  readonly #lostHeads = new LostHeads();
  readonly #uploads = new Uploads();
  readonly #modelChats = new LRUCache<string, true>({ max: 10_000 });
  readonly #closer = new Closer({
    open: this.#open,
    pool: this.#pool,
    tasks: this.#tasks,
    troubled: this.#connections.troubled,
    observations: this.#observations,
    connectionsNear: (exchange) => this.#near(exchange),
  });
  #clock = -Infinity;
  #lastConnection?: Connection;
  #cutAny = false;

  constructor(private readonly patience: Patience) {}

  /** When the oldest open turn began. */
  get openSince(): number {
    return this.#open.all[0]?.steps[0]?.exchange.start ?? Infinity;
  }

  /** What the open turns are made of so far: themselves, and the calls that may be theirs. */
  get held(): { turns: readonly Turn[]; calls: TimedRow[] } {
    const since = this.openSince;
    return { turns: this.#open.all, calls: [...this.#pool.waiting].filter(({ start }) => start >= since) };
  }

  /** Takes a row, and returns the turns that its time shows to be over. */
  add(entry: TraceEntry): Turn[] {
    const timed = timedRowOf(entry);
    this.#blackouts.take(timed);
    this.#lostHeads.see(timed.row);
    if (timed.row.wire === "model") {
      this.#exchanges.read(timed).forEach((exchange) => this.#addExchange(exchange));
    } else if (timed.row.wire === "mcp") this.#addMcp(timed);
    else if (timed.event === "observation") this.#observations.add(timed);
    return this.advance(timed.start);
  }

  /** The turns that are over by a time. */
  advance(time: number): Turn[] {
    const ticked = Math.floor(time / TICK_MS) > Math.floor(this.#clock / TICK_MS);
    if (time > this.#clock) this.#clock = time;
    const turns: Turn[] = [];
    while (this.#open.all.length > MAX_OPEN || this.#open.length > MAX_OPEN_LENGTH) {
      const oldest = this.#firstToClose();
      if (!oldest) break;
      turns.push(...this.#closeEarly(oldest, this.#clock - STOPPED_MS));
    }
    if (ticked) {
      this.#uploads.giveUp(this.#clock, this.patience.waitingMs).forEach((exchange) =>
        this.#addExchange(exchange)
      );
    }
    // A request that is still arriving may carry any open turn on, so none times out meanwhile.
    const clock = ticked ? Math.min(this.#clock, this.#uploads.since) : this.#clock;
    const since = clock - this.patience.waitingMs;
    if (ticked) {
      this.#exchanges.drain(since).forEach((exchange) => this.#addExchange(exchange));
      const now = { clock, patience: this.patience, open: this.#open, pool: this.#pool };
      for (const turn of this.#open.rootsIdleSince(since).filter((turn) => isOver(turn, now))) {
        turns.push(...this.#closer.close(turn));
      }
    }
    turns.push(...this.#leftovers(ticked ? Math.min(since, this.openSince) : -Infinity));
    this.#cutAny ||= turns.length > 0;
    return this.#withBlackouts(turns);
  }

  /** For where rows were skipped. It gives up the open turns, so that none is blamed for what it then lacks. */
  interrupt(): Turn[] {
    this.#cutAny = true;
    this.#lostHeads.hasForgotten = true;
    return this.#withBlackouts(this.#open.rootsIdleSince(Infinity).flatMap((turn) => this.#closeEarly(turn)));
  }

  end(): Turn[] {
    for (const exchange of [...this.#exchanges.drain(Infinity), ...this.#uploads.giveUp(Infinity)]) {
      this.#addExchange(exchange);
    }
    const turns = this.#open.rootsIdleSince(Infinity).flatMap((turn) => this.#closer.close(turn));
    turns.push(...this.#leftovers(Infinity));
    const idle = this.#lastConnection;
    return turns.length > 0 || this.#cutAny || !idle?.opened ? this.#withBlackouts(turns) : [turnOn(idle)];
  }

  #closeEarly(turn: Turn, stoppedBefore = -Infinity): Turn[] {
    if (!isSettled(turn, this.#open)) {
      if (!(turn.steps.at(-1)!.exchange.end < stoppedBefore)) turn.lost = { ...turn.lost, end: true };
      this.#lostHeads.hasForgotten = true;
    }
    return this.#closer.close(turn);
  }

  #withBlackouts(turns: Turn[]): Turn[] {
    for (const turn of turns) turn.blackouts = this.#blackouts.near(turn);
    return turns;
  }

  /** Closing a turn that awaits more would blame it for what is still to come. The newest is never closed early. */
  #firstToClose(): Turn | undefined {
    const open = this.#open;
    const isRoot = (turn: Turn): boolean => !open.origins.has(turn);
    const first = open.rootsIdleSince(-Infinity).find((turn) => isSettled(turn, open));
    const newest = open.all.findLast(isRoot);
    return [first, open.all.find(isRoot)].find((turn) => turn && turn !== newest);
  }

  #leftovers(before: number): Turn[] {
    const { troubled } = this.#connections;
    const turns = takeLeftovers(
      { calls: this.#pool.waiting, troubled, observations: this.#observations },
      before,
      this.#open.calls,
      this.#pool.room(),
    );
    for (const sent of turns.flatMap(({ strays }) => strays)) {
      this.#tasks.settle(sent);
      if (sent.start > this.openSince) this.#blackouts.add(sent, TOO_MANY_CALLS);
    }
    return turns;
  }

  #addMcp(timed: TimedRow): void {
    const connection = this.#connections.take(timed);
    if (!connection) return;
    this.#lastConnection = connection;
    if (timed.event === "tools/call") {
      const sent = { ...timed, connection, reply: this.#connections.replyTo(timed) };
      this.#tasks.settle(this.#pool.add(withoutMediaData(sent)));
    } else this.#tasks.take(timed);
    if (timed.event === "notifications/cancelled") {
      this.#pool.cancel(timed, spelled(paramsOf(timed).requestId));
    }
  }

  #addExchange(exchange: ModelExchange): void {
    if (this.#uploads.holds(exchange)) return;
    if (exchange.chat !== undefined) this.#modelChats.set(exchange.chat, true);
    const connections = (): Connection[] => this.#near(exchange);
    const step = stepOf(
      exchange,
      exchange.round.tools.length > 0 ? [] : describedIn(exchange, connections()),
    );
    const near = this.#open.near(exchange);
    if (this.#replacePending(near, step)) return;
    const awaiting = near.filter(awaitsMore).reverse();
    const link = linkOf(exchange, isResent(exchange) ? near.toReversed() : awaiting, this.#pool) ??
      rerunOf(exchange, near);
    if (link) {
      const { turn, retry } = link;
      if ("rerun" in link && link.rerun) step.rerun = true;
      const failed = retry ? turn.steps.at(-1) : undefined;
      if (failed) step.tries = [...failed.tries, failed.exchange];
      this.#open.put(turn, step, turn.steps.length - Number(retry));
      turn.overtaken = undefined;
      for (const [loop, origin] of answeredIn(turn, near)) this.#open.origins.set(loop, origin);
      return;
    }
    const summed = summaryBefore(step, near.toReversed());
    if (summed) {
      near.splice(near.indexOf(summed.job), 1);
      this.#open.delete(summed.job);
      this.#open.put(summed.turn, summed.job.steps[0]!);
    }
    const turn: Turn = { steps: [step], servers: reliedOn(step, connections()), strays: [], doubts: [] };
    this.#open.add(turn, near);
    if (isBackgroundJob(exchange)) return;
    for (const { connection, paired } of turn.servers) connection.used ||= paired.size > 0;
    const origin = originOf(step, near.toReversed());
    if (origin) return void this.#open.origins.set(turn, origin);
    this.#lostHeads.mark(turn, this.#pool.waiting);
    for (const earlier of awaiting) if (overtakes(step, earlier)) earlier.overtaken ??= exchange.start;
    for (const earlier of near) {
      if (earlier.steps.length === 1 && isSummarised(earlier.steps[0]!, step)) {
        this.#closer.compactions.add(earlier);
      }
    }
  }

  /** A request with no chat id cannot rest on the connection of a chat that the model wire names. */
  #near(exchange: ModelExchange): Connection[] {
    return this.#connections.near(exchange).filter(({ chat }) =>
      chat === exchange.chat || !chat || !this.#modelChats.has(chat)
    );
  }

  #replacePending(turns: Turn[], step: Step): boolean {
    const { row, place } = step.exchange;
    if (row.id === undefined || row.frames) return false;
    for (const turn of turns) {
      const { steps } = turn;
      const at = steps.findIndex(({ exchange }) =>
        exchange.pending && exchange.row.id === row.id && exchange.place.source === place.source
      );
      if (at === -1) continue;
      this.#open.put(turn, { ...step, tries: steps[at]!.tries }, at);
      return true;
    }
    return false;
  }
}
