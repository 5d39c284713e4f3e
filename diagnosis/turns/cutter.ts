import { LRUCache } from "lru-cache";
import { spelled } from "../../base/json.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import { ExchangeReader, type ModelExchange } from "./exchanges.ts";
import { isAbout, isBackgroundJob } from "./background.ts";
import type { Connection } from "./connection.ts";
import { Connections } from "./connections.ts";
import { hostedCallsOf, joinHosted } from "./hosted.ts";
import { observes, RETRY_MS, takeCallsBeside, takeLeftovers, turnOn } from "./leftovers.ts";
import { stepOf } from "./steps.ts";
import { awaitsMore, linkOf } from "./link.ts";
import { toolsOfTurn } from "./offered.ts";
import { OpenTurns } from "./open-turns.ts";
import { Pool } from "./pool.ts";
import { describedIn, relianceOn, reliedOn } from "./reliance.ts";
import { mayMeet, type Owned, paramsOf, type TimedRow, timedRowOf } from "./timed-row.ts";
import { promptOf, type Sent, type Step, type Turn } from "./turn.ts";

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
  readonly #exchanges = new ExchangeReader();
  readonly #connections = new Connections();
  readonly #pool = new Pool();
  readonly #open = new OpenTurns();
  readonly #observations = new Set<TimedRow>();
  /** The prompts of the latest turns that offered tools. */
  readonly #prompts: (Owned & { start: number; prompt: string; tools: string })[] = [];
  readonly #modelChats = new LRUCache<string, true>({ max: 10_000 });
  #openLength = 0;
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
    while (this.#open.all.length > MAX_OPEN || this.#openLength > MAX_OPEN_LENGTH) {
      turns.push(...this.#close(this.#open.all[0]!));
    }
    const since = this.#clock - this.patience.waitingMs;
    if (ticked) {
      this.#exchanges.drain(since).forEach((exchange) => this.#addExchange(exchange));
      for (const turn of this.#open.all.filter((turn) => this.#isOver(turn))) {
        turns.push(...this.#close(turn));
      }
    }
    turns.push(...this.#leftovers(ticked ? Math.min(since, this.openSince) : -Infinity));
    this.#cutAny ||= turns.length > 0;
    return turns;
  }

  end(): Turn[] {
    this.#exchanges.drain(Infinity).forEach((exchange) => this.#addExchange(exchange));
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

  #addMcp(timed: TimedRow): void {
    const connection = this.#connections.take(timed);
    if (!connection) return;
    this.#lastConnection = connection;
    if (timed.event === "tools/call") {
      this.#pool.add({ ...timed, connection, reply: this.#connections.replyTo(timed) });
    }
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
    this.#openLength += lengthOf(exchange);
    const near = this.#open.near(exchange);
    if (this.#replacePending(near, step)) return;
    const awaiting = near.filter(awaitsMore).reverse();
    const link = linkOf(exchange, awaiting, this.#pool);
    if (link) {
      const failed = link.retry ? link.turn.steps.pop() : undefined;
      if (failed) step.tries = [...failed.tries, failed.exchange];
      link.turn.steps.push(step);
      return;
    }
    const turn = { steps: [step], servers: reliedOn(step, connections()), strays: [], doubts: [] };
    this.#open.add(turn);
    if (isBackgroundJob(exchange)) return;
    for (const { connection, paired } of turn.servers) connection.used ||= paired.size > 0;
    const prompt = promptOf(exchange.round.messages)?.text;
    if (step.tools.length === 0 || !prompt) return;
    const { chat, row: { scope }, start } = exchange;
    this.#prompts.push({ chat, row: { scope }, start, prompt: prompt.slice(0, 2000), tools: namesOf(step) });
    if (this.#prompts.length > MAX_PROMPTS) this.#prompts.shift();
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
    for (const { steps } of turns) {
      const at = steps.findIndex(({ exchange }) =>
        exchange.pending && exchange.row.id === row.id && exchange.place.source === place.source
      );
      if (at === -1) continue;
      this.#openLength -= lengthOf(steps[at]!.exchange);
      steps[at] = { ...step, tries: steps[at]!.tries };
      return true;
    }
    return false;
  }

  #isOver(turn: Turn): boolean {
    const last = turn.steps.at(-1)!;
    const { waitingMs } = this.patience;
    const settledMs = Math.min(
      this.patience.settledMs,
      this.#open.all.length > BUSY.turns ? BUSY.settledMs : Infinity,
    );
    const idle = this.#clock - last.exchange.end;
    if (!(idle > (awaitsMore(turn) ? waitingMs : settledMs)) || last.exchange.pending) return false;
    return last.calls.length === 0 ||
      this.#pool.fitting(turn, last).every((sent) => !sent.pending && this.#clock - sent.end > waitingMs);
  }

  #close(turn: Turn): Turn[] {
    this.#open.delete(turn);
    for (const { exchange, tries } of turn.steps) {
      for (const one of [exchange, ...tries]) this.#openLength -= lengthOf(one);
    }
    if (this.#isNoTurn(turn)) return [];
    turn.hosted = hostedCallsOf(turn);
    this.#pairLaterTools(turn);
    joinHosted(turn.hosted, this.#pool.waiting);
    this.#pool.join(turn, (sent) => this.#open.near(sent));
    const calls = turn.steps.flatMap((step) => step.calls);
    for (const sent of calls.flatMap((call) => call.sent)) this.#adopt(turn, sent);
    for (const { sent } of turn.hosted) if (sent) this.#adopt(turn, sent, sent.start);
    takeCallsBeside(turn, this.#pool.waiting);
    this.#addLateConnections(turn);
    // Nothing can be said of a turn that is not read, so a server's trouble stays a turn of its own.
    if (turn.steps[0]!.exchange.unread) {
      turn.servers = turn.servers.filter(({ connection }) => !connection.trouble);
    }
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

  #isNoTurn({ steps: [step, ...rest], servers }: Turn): boolean {
    const { exchange, tools } = step!;
    if (rest.length > 0 || exchange.unread || exchange.round.hostedServers) return false;
    // Speech or noise that the capture ends on.
    if (exchange.round.kind === "unanswered") return exchange.round.messages.at(-1)?.role !== "tool";
    if (servers.some(({ paired }) => paired.size > 0)) return false;
    if (isBackgroundJob(exchange)) return true;
    return (tools.length === 0 || exchange.round.toolChoice !== "auto") &&
      this.#prompts.some((other) =>
        other.tools !== namesOf(step!) && mayMeet(other, exchange) &&
        Math.abs(other.start - exchange.start) < 120_000 &&
        isAbout(exchange, other)
      );
  }

  /** The first request was paired when it came, and a search or a call may have shown more tools since. */
  #pairLaterTools(turn: Turn): void {
    const { exchange, tools: first } = turn.steps[0]!;
    const tools = toolsOfTurn(turn);
    if (tools.length <= first.length) return;
    for (const server of turn.servers) {
      server.paired = relianceOn(server.connection, tools, exchange.start).paired;
    }
  }

  /** A call shows which connection the turn really used, where the listing was only the likeliest. */
  #adopt(turn: Turn, sent: Sent, listedBy = turn.steps[0]!.exchange.start): void {
    const { connection } = sent;
    sent.reply ??= this.#connections.replyTo(sent);
    this.#connections.troubled.delete(connection);
    const real = relianceOn(connection, toolsOfTurn(turn), listedBy);
    const at = turn.servers.findIndex((guess) => guess.connection.server === connection.server);
    if (at === -1) turn.servers.push({ ...real, problem: undefined });
    else if (real.paired.size > 0) turn.servers[at] = { ...real, problem: undefined };
  }

  /** Adds what the chat's own connections, and the servers that the turn relied on, did while it ran. */
  #addLateConnections(turn: Turn): void {
    const [{ exchange, tools }, last] = [turn.steps[0]!, turn.steps.at(-1)!];
    const unsent = turn.steps.some(({ calls }) => calls.some(({ sent }) => sent.length === 0));
    if (!unsent && tools.length > 0) return;
    const end = last.calls.length > 0 ? last.exchange.end + RETRY_MS : last.exchange.end;
    for (const connection of this.#near(exchange)) {
      if (connection.last < exchange.start || connection.start > end) continue;
      const known = turn.servers.find((server) => server.connection === connection);
      const isOwn = connection.chat !== undefined && connection.chat === exchange.chat;
      const isRelied = turn.servers.some((server) => server.connection.server === connection.server);
      if (known) known.problem ??= connection.last <= end ? connection.problem : undefined;
      if (known) known.listing ??= connection.listings.find(({ start }) => start <= end);
      else if (isOwn || (isRelied ? connection.problem : tools.length === 0 && !connection.used)) {
        turn.servers.push(relianceOn(connection, tools, end));
      }
    }
  }
}

function namesOf({ tools }: Step): string {
  return tools.map(({ name }) => name).join();
}

function lengthOf({ row, socket }: ModelExchange): number {
  return socket ? 0 : (row.request?.body?.length ?? 0) + (row.response?.body?.length ?? 0);
}
