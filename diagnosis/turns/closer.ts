import { isHousekeeping } from "../../clients/conventions/background.ts";
import type { OfferedTool } from "../../wires/round.ts";
import { joinLoop } from "./agents.ts";
import { isAbout, isBackgroundJob, type Subject, subjectOf } from "./background.ts";
import type { Connection } from "./connection.ts";
import type { ModelExchange } from "./exchanges.ts";
import { hostedCallsOf, joinHosted } from "./hosted.ts";
import { requestLimitOf } from "./lab-limits.ts";
import { addLateConnections } from "./late-connections.ts";
import { observes, takeCallsBeside, takeCallsOfCutReplies, takeRestarts } from "./leftovers.ts";
import { toolsOfTurn } from "./offered.ts";
import type { OpenTurns } from "./open-turns.ts";
import type { Pool } from "./pool.ts";
import { relianceOn, reliedOn } from "./reliance.ts";
import type { Tasks } from "./tasks.ts";
import type { TimedRow } from "./timed-row.ts";
import type { Sent, Turn } from "./turn.ts";

/** What the rows so far have left open, from which a turn takes its own. */
interface OpenState {
  open: OpenTurns;
  pool: Pool;
  tasks: Tasks;
  troubled: Set<Connection>;
  observations: Set<TimedRow>;
  connectionsNear(exchange: ModelExchange): Connection[];
}

const MAX_SUBJECTS = 64;

/** Completes a turn that is over with its calls, servers and further agents. */
export class Closer {
  /** The latest closed turns that offered tools. */
  readonly #subjects: Subject[] = [];
  /** Requests whose reply took the place of the history. */
  readonly compactions = new WeakSet<Turn>();

  constructor(private readonly state: OpenState) {}

  /** Empty where the requests prove to be no turn. */
  close(turn: Turn): Turn[] {
    if (!this.#gather(turn)) return [];
    addLateConnections(turn, this.state.connectionsNear(turn.steps[0]!.exchange));
    // Nothing can be said of a turn that is not read, so a server's trouble stays a turn of its own.
    if (turn.steps[0]!.exchange.unread) {
      turn.servers = turn.servers.filter(({ connection }) => !connection.trouble);
    }
    const subject = subjectOf(turn);
    if (subject && this.#subjects.push(subject) > MAX_SUBJECTS) this.#subjects.shift();
    for (const { connection } of turn.servers) {
      connection.used = true;
      this.state.troubled.delete(connection);
      takeRestarts(connection, this.state.troubled);
    }
    turn.observation = [...this.state.observations].find((seen) => observes(seen, turn));
    if (turn.observation) this.state.observations.delete(turn.observation);
    return [turn];
  }

  /** Takes a loop out of the open ones, with its calls and the loops that came of it. False where it is no turn. */
  #gather(turn: Turn): boolean {
    const [origin, started] = [this.state.open.origins.get(turn), this.state.open.startedBy(turn)];
    this.state.open.delete(turn);
    const isNoTurn = started.length === 0 && (origin ? origin.unsure : this.#isNoTurn(turn));
    if (isNoTurn) return false;
    turn.hosted = hostedCallsOf(turn);
    this.#pairLaterTools(turn);
    joinHosted(turn.hosted, this.state.pool.waiting);
    this.state.pool.join(turn, (sent) => this.state.open.near(sent));
    const calls = turn.steps.flatMap((step) => step.calls);
    const tools = toolsOfTurn(turn);
    for (const call of calls) for (const sent of call.sent) this.#adopt(turn, sent, tools);
    for (const { sent } of turn.hosted) if (sent) this.#adopt(turn, sent, tools, sent.start);
    takeCallsBeside(turn, this.state.pool.waiting);
    takeCallsOfCutReplies(turn, this.state.pool.waiting);
    for (const [loop, { call }] of started) if (this.#gather(loop)) joinLoop(turn, loop, call);
    return true;
  }

  #isNoTurn(turn: Turn): boolean {
    const { steps, servers } = turn;
    const { exchange } = steps[0]!;
    if (exchange.unread || exchange.round.hostedServers || turn.lost?.head || requestLimitOf(exchange)) {
      return false;
    }
    // Speech or noise that the capture ends on.
    if (steps.length === 1 && exchange.round.kind === "unanswered") {
      return exchange.round.messages.at(-1)?.role !== "tool";
    }
    if (this.compactions.has(turn)) return true;
    if (steps.some((step) => step.calls.length > 0 && step.prompted)) return false;
    if (isHousekeeping(exchange.round)) return true;
    if (servers.some(({ paired }) => paired.size > 0)) return false;
    if (steps.length === 1 && isBackgroundJob(exchange)) return true;
    const open = this.state.open.near(exchange).flatMap((other) => subjectOf(other) ?? []);
    return [...this.#subjects, ...open].some((other) => isAbout(turn, other)) &&
      steps.every((step) => this.state.pool.fitting(turn, step).length === 0);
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
    for (const later of reliedOn({ ...last, tools }, this.state.connectionsNear(last.exchange))) {
      if (later.paired.size === 0) continue;
      const at = turn.servers.findIndex(({ connection }) => connection.server === later.connection.server);
      if (at === -1) turn.servers.push(later);
      else if (turn.servers[at]!.paired.size === 0) turn.servers[at] = later;
    }
  }

  /** A call shows which connection the turn really used, where the listing was only the likeliest. */
  #adopt(turn: Turn, sent: Sent, tools: OfferedTool[], listedBy = turn.steps[0]!.exchange.start): void {
    const { connection } = sent;
    this.state.tasks.settle(sent);
    this.state.troubled.delete(connection);
    const real = relianceOn(connection, tools, listedBy);
    const at = turn.servers.findIndex((guess) => guess.connection.server === connection.server);
    if (at === -1) turn.servers.push({ ...real, problem: undefined });
    else if (real.paired.size > 0) turn.servers[at] = { ...real, problem: undefined };
  }
}
