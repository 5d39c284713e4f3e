import { LRUCache } from "lru-cache";
import { spelled } from "../../base/json.ts";
import { isHousekeeping } from "../../clients/conventions/background.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { ExchangeReader, type ModelExchange } from "./exchanges.ts";
import { answeredIn, joinLoop, originOf } from "./agents.ts";
import { isAbout, isBackgroundJob, type Subject, subjectOf } from "./background.ts";
import { isSummarised } from "./gist.ts";
import { addLateConnections } from "./late-connections.ts";
import type { Connection } from "./connection.ts";
import { Connections } from "./connections.ts";
import { hostedCallsOf, joinHosted } from "./hosted.ts";
import { observes, takeCallsBeside, takeLeftovers, takeRestarts, turnOn } from "./leftovers.ts";
import { stepOf } from "./steps.ts";
import { awaitsMore, isResent, linkOf, overtakes } from "./link.ts";
import { toolsOfTurn } from "./offered.ts";
import { OpenTurns } from "./open-turns.ts";
import { Pool } from "./pool.ts";
import { describedIn, relianceOn, reliedOn } from "./reliance.ts";
import { paramsOf, type TimedRow, timedRowOf } from "./timed-row.ts";
import type { Sent, Step, Turn } from "./turn.ts";
import { quietSince, Tasks } from "./tasks.ts";

/** How long a turn stays open after its last row: once it has its answer, and while it waits for more. */
export interface Patience {
  settledMs: number;
  waitingMs: number;
}

/** Past these the oldest turn is closed early, which keeps memory bounded. */
const MAX_OPEN = 400;
const MAX_OPEN_LENGTH = 128 * 2 ** 20;
const MAX_SUBJECTS = 64;
const NEXT_REQUEST_MS = 3000;
const TICK_MS = 200;
/** In a busy trace, a turn that has its answer is not kept for long. */
const BUSY = { turns: 32, settledMs: 2000 };

/** Cuts a stream of rows into turns. Rows may come in the order of their starts or of their ends. */
export class Cutter {
  readonly #exchanges = new ExchangeReader();
  readonly #connections = new Connections();
  readonly #tasks = new Tasks((timed) => this.#connections.replyTo(timed));
  readonly #pool = new Pool();
  readonly #open = new OpenTurns();
  readonly #observations = new Set<TimedRow>();
  /** The latest closed turns that offered tools. */
  readonly #subjects: Subject[] = [];
  /** Requests whose reply took the place of the history. */
  readonly #compactions = new WeakSet<Turn>();
  readonly #modelChats = new LRUCache<string, true>({ max: 10_000 });
  #clock = -Infinity;
  #lastConnection?: Connection;
  #cutAny = false;

  constructor(private readonly patience: Patience) {}

  /** When the oldest open turn began. */
  get openSince(): number {
    return this.#open.all[0]?.steps[0]?.exchange.start ?? Infinity;
  }

  /** Takes a row, and returns the turns that its time shows to be over. */
  add(entry: TraceEntry): Turn[] {
    const timed = timedRowOf(entry);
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
      // Closing a turn that awaits more would blame it for what is still to come.
      const roots = this.#roots();
      const oldest = roots.slice(0, -1).find((turn) => this.#isSettled(turn)) ?? (roots[1] && roots[0]);
      if (!oldest) break;
      turns.push(...this.#close(oldest));
    }
    const since = this.#clock - this.patience.waitingMs;
    if (ticked) {
      this.#exchanges.drain(since).forEach((exchange) => this.#addExchange(exchange));
      for (const turn of this.#roots().filter((turn) => this.#isOver(turn))) {
        turns.push(...this.#close(turn));
      }
    }
    turns.push(...this.#leftovers(ticked ? Math.min(since, this.openSince) : -Infinity));
    this.#cutAny ||= turns.length > 0;
    return turns;
  }

  end(): Turn[] {
    this.#exchanges.drain(Infinity).forEach((exchange) => this.#addExchange(exchange));
    const turns = this.#roots().flatMap((turn) => this.#close(turn));
    turns.push(...this.#leftovers(Infinity));
    const idle = this.#lastConnection;
    return turns.length > 0 || this.#cutAny || !idle?.opened ? turns : [turnOn(idle)];
  }

  #roots(): Turn[] {
    return this.#open.all.filter((turn) => !this.#open.origins.has(turn));
  }

  #leftovers(before: number): Turn[] {
    const { troubled } = this.#connections;
    const turns = takeLeftovers(
      { calls: this.#pool.waiting, troubled, observations: this.#observations },
      before,
    );
    for (const sent of turns.flatMap(({ strays }) => strays)) this.#tasks.settle(sent);
    return turns;
  }

  #addMcp(timed: TimedRow): void {
    const connection = this.#connections.take(timed);
    if (!connection) return;
    this.#lastConnection = connection;
    if (timed.event === "tools/call") {
      this.#tasks.settle(this.#pool.add({ ...timed, connection, reply: this.#connections.replyTo(timed) }));
    } else this.#tasks.take(timed);
    if (timed.event === "notifications/cancelled") {
      this.#pool.cancel(timed, spelled(paramsOf(timed).requestId));
    }
  }

  #addExchange(exchange: ModelExchange): void {
    if (exchange.chat !== undefined) this.#modelChats.set(exchange.chat, true);
    const connections = (): Connection[] => this.#near(exchange);
    const step = stepOf(
      exchange,
      exchange.round.tools.length > 0 ? [] : describedIn(exchange, connections()),
    );
    const near = this.#open.near(exchange);
    if (this.#replacePending(near, step)) return;
    const awaiting = near.filter(awaitsMore).reverse();
    const link = linkOf(exchange, isResent(exchange) ? near.toReversed() : awaiting, this.#pool);
    if (link) {
      const { turn, retry } = link;
      const failed = retry ? turn.steps.at(-1) : undefined;
      if (failed) step.tries = [...failed.tries, failed.exchange];
      this.#open.put(turn, step, turn.steps.length - Number(retry));
      turn.overtaken = undefined;
      for (const [loop, origin] of answeredIn(turn, near)) this.#open.origins.set(loop, origin);
      return;
    }
    const turn = { steps: [step], servers: reliedOn(step, connections()), strays: [], doubts: [] };
    this.#open.add(turn);
    if (isBackgroundJob(exchange)) return;
    for (const { connection, paired } of turn.servers) connection.used ||= paired.size > 0;
    const origin = originOf(step, near.toReversed());
    if (origin) return void this.#open.origins.set(turn, origin);
    for (const earlier of awaiting) if (overtakes(step, earlier)) earlier.overtaken ??= exchange.start;
    for (const earlier of near) {
      if (earlier.steps.length === 1 && isSummarised(earlier.steps[0]!, step)) this.#compactions.add(earlier);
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

  #isSettled(turn: Turn): boolean {
    return !awaitsMore(turn) && this.#open.startedBy(turn).every(([loop]) => this.#isSettled(loop));
  }

  #isOver(turn: Turn): boolean {
    if (this.#open.startedBy(turn).some(([loop]) => !this.#isOver(loop))) return false;
    const last = turn.steps.at(-1)!;
    const { waitingMs } = this.patience;
    const settledMs = Math.min(
      this.patience.settledMs,
      this.#open.all.length > BUSY.turns ? BUSY.settledMs : Infinity,
    );
    const idle = this.#clock - last.exchange.end;
    // A client's own request may come before the turn that shows it to be one.
    const mayPrecede = turn.steps.length === 1 && last.tools.length === 0 &&
      last.exchange.round.messages[0]?.role === "system";
    const patienceMs = awaitsMore(turn) ? waitingMs : Math.max(settledMs, mayPrecede ? NEXT_REQUEST_MS : 0);
    if (!(idle > patienceMs) || last.exchange.pending) return false;
    return last.calls.length === 0 ||
      this.#pool.fitting(turn, last).every((sent) =>
        !sent.pending && this.#clock - quietSince(sent) > waitingMs
      );
  }

  #close(turn: Turn): Turn[] {
    if (!this.#gather(turn)) return [];
    addLateConnections(turn, this.#near(turn.steps[0]!.exchange));
    // Nothing can be said of a turn that is not read, so a server's trouble stays a turn of its own.
    if (turn.steps[0]!.exchange.unread) {
      turn.servers = turn.servers.filter(({ connection }) => !connection.trouble);
    }
    const subject = subjectOf(turn);
    if (subject && this.#subjects.push(subject) > MAX_SUBJECTS) this.#subjects.shift();
    for (const { connection } of turn.servers) {
      connection.used = true;
      this.#connections.troubled.delete(connection);
      takeRestarts(connection, this.#connections.troubled);
    }
    turn.observation = [...this.#observations].find((seen) => observes(seen, turn));
    if (turn.observation) this.#observations.delete(turn.observation);
    return [turn];
  }

  /** Takes a loop out of the open ones, with its calls and the loops that came of it. False where it is no turn. */
  #gather(turn: Turn): boolean {
    const [origin, started] = [this.#open.origins.get(turn), this.#open.startedBy(turn)];
    this.#open.delete(turn);
    const isNoTurn = started.length === 0 && (origin ? origin.unsure : this.#isNoTurn(turn));
    if (isNoTurn) return false;
    turn.hosted = hostedCallsOf(turn);
    this.#pairLaterTools(turn);
    joinHosted(turn.hosted, this.#pool.waiting);
    this.#pool.join(turn, (sent) => this.#open.near(sent));
    const calls = turn.steps.flatMap((step) => step.calls);
    for (const sent of calls.flatMap((call) => call.sent)) this.#adopt(turn, sent);
    for (const { sent } of turn.hosted) if (sent) this.#adopt(turn, sent, sent.start);
    takeCallsBeside(turn, this.#pool.waiting);
    for (const [loop, { call }] of started) if (this.#gather(loop)) joinLoop(turn, loop, call);
    return true;
  }

  #isNoTurn(turn: Turn): boolean {
    const { steps, servers } = turn;
    const { exchange } = steps[0]!;
    if (exchange.unread || exchange.round.hostedServers) return false;
    // Speech or noise that the capture ends on.
    if (steps.length === 1 && exchange.round.kind === "unanswered") {
      return exchange.round.messages.at(-1)?.role !== "tool";
    }
    if (this.#compactions.has(turn)) return true;
    if (steps.some((step) => step.calls.length > 0 && step.prompted)) return false;
    if (isHousekeeping(exchange.round)) return true;
    if (servers.some(({ paired }) => paired.size > 0)) return false;
    if (steps.length === 1 && isBackgroundJob(exchange)) return true;
    const open = this.#open.near(exchange).flatMap((other) => subjectOf(other) ?? []);
    return [...this.#subjects, ...open].some((other) => isAbout(turn, other)) &&
      steps.every((step) => this.#pool.fitting(turn, step).length === 0);
  }

  /** The first request was paired when it came, and a search or a call may have shown more tools since. */
  #pairLaterTools(turn: Turn): void {
    const { exchange, tools: first } = turn.steps[0]!;
    const tools = toolsOfTurn(turn);
    if (tools.length <= first.length) return;
    for (const server of turn.servers) {
      server.paired = relianceOn(server.connection, tools, exchange.start).paired;
    }
    // An agent that is handed the turn may connect, or list, only then.
    const last = turn.steps.at(-1)!;
    for (const later of reliedOn({ ...last, tools }, this.#near(last.exchange))) {
      if (later.paired.size === 0) continue;
      const at = turn.servers.findIndex(({ connection }) => connection.server === later.connection.server);
      if (at === -1) turn.servers.push(later);
      else if (turn.servers[at]!.paired.size === 0) turn.servers[at] = later;
    }
  }

  /** A call shows which connection the turn really used, where the listing was only the likeliest. */
  #adopt(turn: Turn, sent: Sent, listedBy = turn.steps[0]!.exchange.start): void {
    const { connection } = sent;
    this.#tasks.settle(sent);
    this.#connections.troubled.delete(connection);
    const real = relianceOn(connection, toolsOfTurn(turn), listedBy);
    const at = turn.servers.findIndex((guess) => guess.connection.server === connection.server);
    if (at === -1) turn.servers.push({ ...real, problem: undefined });
    else if (real.paired.size > 0) turn.servers[at] = { ...real, problem: undefined };
  }
}
