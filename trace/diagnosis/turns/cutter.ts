import { LRUCache } from "lru-cache";
import { spelled } from "../../../base/json.ts";
import type { TraceEntry } from "../../read/read-trace.ts";
import { type Ask, Asks } from "./asks.ts";
import { isAbout, isBackgroundJob } from "./background.ts";
import type { Connection } from "./connection.ts";
import { Connections } from "./connections.ts";
import { observes, RETRY_MS, takeLeftovers, turnOn } from "./leftovers.ts";
import { legOf } from "./legs.ts";
import { awaitsMore, linkOf } from "./link.ts";
import { OpenTurns } from "./open-turns.ts";
import { Pool } from "./pool.ts";
import { describedIn, relianceOn, reliedOn } from "./reliance.ts";
import { mayMeet, type Owned, paramsOf, type Step, stepOf } from "./step.ts";
import { type Leg, promptOf, type Sent, type Turn } from "./turn.ts";

/** How long a turn stays open after its last row: once it has its answer, and while it waits for more. */
export interface Patience {
  settledMs: number;
  waitingMs: number;
}

/** Past these the oldest turn is closed early, which keeps memory bounded. */
const MAX_OPEN = 400;
const MAX_OPEN_LENGTH = 128 * 2 ** 20;
const MAX_PROMPTS = 64;
const TICK_MS = 200;
/** In a busy trace, a turn that has its answer is not kept for long. */
const BUSY = { turns: 32, settledMs: 2000 };

/** Cuts a stream of rows into turns. Rows may come in the order of their starts or of their ends. */
export class Cutter {
  readonly #asks = new Asks();
  readonly #connections = new Connections();
  readonly #pool = new Pool();
  readonly #open = new OpenTurns();
  readonly #observations = new Set<Step>();
  /** The prompts of the latest turns that offered tools. */
  readonly #prompts: (Owned & { start: number; prompt: string })[] = [];
  readonly #modelChats = new LRUCache<string, true>({ max: 10_000 });
  #openLength = 0;
  #clock = -Infinity;
  #lastConnection?: Connection;
  #cutAny = false;

  constructor(private readonly patience: Patience) {}

  /** When the oldest open turn began. */
  get openSince(): number {
    return this.#open.all[0]?.legs[0]?.ask.start ?? Infinity;
  }

  /** Takes a row, and returns the turns that its time shows to be over. */
  add(entry: TraceEntry): Turn[] {
    const step = stepOf(entry);
    if (step.row.wire === "model") this.#asks.read(step).forEach((ask) => this.#addAsk(ask));
    else if (step.row.wire === "mcp") this.#addMcp(step);
    else if (step.event === "observation") this.#observations.add(step);
    return this.advance(step.start);
  }

  /** The turns that are over by a time. */
  advance(time: number): Turn[] {
    const ticked = Math.floor(time / TICK_MS) > Math.floor(this.#clock / TICK_MS);
    if (time > this.#clock) this.#clock = time;
    const turns: Turn[] = [];
    while (this.#open.all.length > MAX_OPEN || this.#openLength > MAX_OPEN_LENGTH) {
      turns.push(...this.#close(this.#open.all[0]!));
    }
    const since = this.#clock - this.patience.waitingMs;
    if (ticked) {
      this.#asks.drain(since).forEach((ask) => this.#addAsk(ask));
      for (const turn of this.#open.all.filter((turn) => this.#isOver(turn))) {
        turns.push(...this.#close(turn));
      }
    }
    turns.push(...this.#leftovers(ticked ? Math.min(since, this.openSince) : -Infinity));
    this.#cutAny ||= turns.length > 0;
    return turns;
  }

  end(): Turn[] {
    this.#asks.drain(Infinity).forEach((ask) => this.#addAsk(ask));
    const turns = [...this.#open.all].flatMap((turn) => this.#close(turn));
    turns.push(...this.#leftovers(Infinity));
    const idle = this.#lastConnection;
    return turns.length > 0 || this.#cutAny || !idle?.opened ? turns : [turnOn(idle)];
  }

  #leftovers(before: number): Turn[] {
    const { troubled } = this.#connections;
    const turns = takeLeftovers(
      { calls: this.#pool.waiting, troubled, observations: this.#observations },
      before,
    );
    for (const sent of turns.flatMap(({ strays }) => strays)) sent.reply ??= this.#connections.replyTo(sent);
    return turns;
  }

  #addMcp(step: Step): void {
    const connection = this.#connections.take(step);
    if (!connection) return;
    this.#lastConnection = connection;
    if (step.event === "tools/call") {
      this.#pool.add({ ...step, connection, reply: this.#connections.replyTo(step) });
    }
    if (step.event === "notifications/cancelled") this.#pool.cancel(step, spelled(paramsOf(step).requestId));
  }

  #addAsk(ask: Ask): void {
    if (ask.chat !== undefined) this.#modelChats.set(ask.chat, true);
    const connections = (): Connection[] => this.#near(ask);
    const leg = legOf(ask, ask.round.tools.length > 0 ? [] : describedIn(ask, connections()));
    this.#openLength += lengthOf(ask);
    const near = this.#open.near(ask);
    if (this.#replacePending(near, leg)) return;
    const awaiting = near.filter(awaitsMore).reverse();
    const link = linkOf(ask, awaiting, this.#pool);
    if (link) {
      const failed = link.retry ? link.turn.legs.pop() : undefined;
      if (failed) leg.tries = [...failed.tries, failed.ask];
      link.turn.legs.push(leg);
      return;
    }
    const turn = { legs: [leg], servers: reliedOn(leg, connections()), strays: [], doubts: [] };
    this.#open.add(turn);
    if (isBackgroundJob(ask)) return;
    for (const { connection, paired } of turn.servers) connection.used ||= paired.size > 0;
    const prompt = promptOf(ask.round.messages)?.text;
    if (leg.tools.length === 0 || !prompt) return;
    const { chat, row: { scope }, start } = ask;
    if (this.#prompts.push({ chat, row: { scope }, start, prompt: prompt.slice(0, 2000) }) > MAX_PROMPTS) {
      this.#prompts.shift();
    }
  }

  /** A request with no chat id cannot rest on the connection of a chat that the model wire names. */
  #near(ask: Ask): Connection[] {
    return this.#connections.near(ask).filter(({ chat }) =>
      chat === ask.chat || !chat || !this.#modelChats.has(chat)
    );
  }

  #replacePending(turns: Turn[], leg: Leg): boolean {
    const { row, place } = leg.ask;
    if (row.id === undefined || row.frames) return false;
    for (const { legs } of turns) {
      const at = legs.findIndex(({ ask }) =>
        ask.pending && ask.row.id === row.id && ask.place.source === place.source
      );
      if (at === -1) continue;
      this.#openLength -= lengthOf(legs[at]!.ask);
      legs[at] = { ...leg, tries: legs[at]!.tries };
      return true;
    }
    return false;
  }

  #isOver(turn: Turn): boolean {
    const last = turn.legs.at(-1)!;
    const { waitingMs } = this.patience;
    const settledMs = Math.min(
      this.patience.settledMs,
      this.#open.all.length > BUSY.turns ? BUSY.settledMs : Infinity,
    );
    const idle = this.#clock - last.ask.end;
    if (!(idle > (awaitsMore(turn) ? waitingMs : settledMs)) || last.ask.pending) return false;
    return last.calls.length === 0 ||
      this.#pool.fitting(turn, last).every((sent) => !sent.pending && this.#clock - sent.end > waitingMs);
  }

  #close(turn: Turn): Turn[] {
    this.#open.delete(turn);
    for (const { ask, tries } of turn.legs) {
      for (const one of [ask, ...tries]) this.#openLength -= lengthOf(one);
    }
    if (this.#isNoTurn(turn)) return [];
    this.#pool.join(turn, (sent) => this.#open.near(sent));
    const calls = turn.legs.flatMap((leg) => leg.calls);
    for (const sent of calls.flatMap((call) => call.sent)) this.#adopt(turn, sent);
    this.#addLateConnections(turn);
    // A server that nothing ties to the turn, and that it got by without, is no part of it.
    turn.servers = turn.servers.filter(({ connection, paired, problem, listing }) =>
      paired.size > 0 || calls.length === 0 || connection.chat !== undefined || !(problem ?? listing?.problem)
    );
    for (const { connection } of turn.servers) {
      connection.used = true;
      this.#connections.troubled.delete(connection);
    }
    turn.observation = [...this.#observations].find((seen) => observes(seen, turn));
    if (turn.observation) this.#observations.delete(turn.observation);
    return [turn];
  }

  #isNoTurn({ legs: [leg, ...rest], servers }: Turn): boolean {
    const { ask, tools } = leg!;
    if (rest.length > 0) return false;
    // Speech or noise that the capture ends on.
    if (ask.round.kind === "unanswered") return ask.round.messages.at(-1)?.role !== "tool";
    if (servers.some(({ paired }) => paired.size > 0)) return false;
    if (isBackgroundJob(ask)) return true;
    return (tools.length === 0 || ask.round.toolChoice !== "auto") &&
      this.#prompts.some((other) =>
        mayMeet(other, ask) && Math.abs(other.start - ask.start) < 120_000 && isAbout(ask, other)
      );
  }

  /** A call shows which connection the turn really used, where the listing was only the likeliest. */
  #adopt(turn: Turn, sent: Sent): void {
    const { connection } = sent;
    sent.reply ??= this.#connections.replyTo(sent);
    this.#connections.troubled.delete(connection);
    const { ask, tools } = turn.legs[0]!;
    const real = relianceOn(connection, tools, ask.start);
    const at = turn.servers.findIndex((guess) => guess.connection.server === connection.server);
    if (at === -1) turn.servers.push({ ...real, problem: undefined });
    else if (real.paired.size > 0) turn.servers[at] = { ...real, problem: undefined };
  }

  /** Adds what the chat's own connections, and the servers that the turn relied on, did while it ran. */
  #addLateConnections(turn: Turn): void {
    const [{ ask, tools }, last] = [turn.legs[0]!, turn.legs.at(-1)!];
    const unsent = turn.legs.some(({ calls }) => calls.some(({ sent }) => sent.length === 0));
    if (!unsent && tools.length > 0) return;
    const end = last.calls.length > 0 ? last.ask.end + RETRY_MS : last.ask.end;
    for (const connection of this.#near(ask)) {
      if (connection.last < ask.start || connection.start > end) continue;
      const known = turn.servers.find((server) => server.connection === connection);
      const isOwn = connection.chat !== undefined && connection.chat === ask.chat;
      const isRelied = turn.servers.some((server) => server.connection.server === connection.server);
      if (known) known.problem ??= connection.last <= end ? connection.problem : undefined;
      if (known) known.listing ??= connection.listings.find(({ start }) => start <= end);
      else if (isOwn || (isRelied ? connection.problem : tools.length === 0 && !connection.used)) {
        turn.servers.push(relianceOn(connection, tools, end));
      }
    }
  }
}

function lengthOf({ row, socket }: Ask): number {
  return socket ? 0 : (row.request?.body?.length ?? 0) + (row.response?.body?.length ?? 0);
}
