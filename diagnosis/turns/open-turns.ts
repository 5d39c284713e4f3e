import type { Origin } from "./agents.ts";
import { awaitsMore } from "./link.ts";
import { extendsHistory, isWorthSharing, lengthOf, shareBody, shareReply, shareRound } from "./repeats.ts";
import { mayMeet, type TimedRow } from "./timed-row.ts";
import type { Step, Turn } from "./turn.ts";

/** The turns that may still get rows, indexed by the chat in which each began. */
export class OpenTurns {
  /** Oldest first. */
  readonly all: Turn[] = [];
  /** The characters that their rows hold. */
  length = 0;
  /** The calls that their models have made. */
  calls = 0;
  /** Of those that are a further agent's loop, and are closed with the turn that they came of. */
  readonly origins = new Map<Turn, Origin>();
  /** For each of `all`, since when it has awaited more. Each tick asks, and the turns are slow to look into. */
  readonly #awaitingSince: number[] = [];
  readonly #sizes = new Map<Turn, { length: number; calls: number }>();
  readonly #chatOf = new Map<Turn, string | undefined>();
  readonly #byChat = new Map<string | undefined, Turn[]>();

  /** `near` are the turns that may be of the same session, oldest first. */
  add(turn: Turn, near: Turn[]): void {
    const step = turn.steps[0]!;
    const { chat } = step.exchange;
    this.all.push(turn);
    this.#awaitingSince.push(awaitingSince(turn));
    this.#sizes.set(turn, { length: 0, calls: 0 });
    this.#chatOf.set(turn, chat);
    this.#byChat.set(chat, [...this.#byChat.get(chat) ?? [], turn]);
    this.#grow(turn, lengthOf(step), step.calls.length);
    if (!isWorthSharing(step)) return;
    const earlier = near.findLast(({ steps }) => extendsHistory(step, steps.at(-1)!));
    if (earlier) this.#share(turn, step, earlier, earlier.steps.at(-1)!);
    // Sessions of one agent still have their tools and instructions in common.
    else if (near.length > 0) this.#grow(turn, -shareRound(step, near.at(-1)!.steps.at(-1)!));
  }

  /** Adds a step, or puts it in the place of another. */
  put(turn: Turn, step: Step, at = turn.steps.length): void {
    const before = turn.steps[at] ?? turn.steps[at - 1]!;
    turn.steps[at] = step;
    this.#awaitingSince[this.all.lastIndexOf(turn)] = awaitingSince(turn);
    this.#grow(turn, lengthOf(step), step.calls.length);
    if (!isWorthSharing(step)) return;
    this.#share(turn, step, turn, before);
    this.#grow(turn, -shareReply(turn, before.exchange));
  }

  #share(turn: Turn, step: Step, earlier: Turn, before: Step): void {
    this.#grow(turn, -shareRound(step, before));
    this.#grow(earlier, -shareBody(before.exchange, step.exchange));
  }

  /** Those that came of no other, and that await nothing or have waited since a time. Oldest first. */
  rootsIdleSince(time: number): Turn[] {
    const since = this.#awaitingSince;
    return this.all.filter((turn, at) => !(since[at]! > time) && !this.origins.has(turn));
  }

  /** The loops that came of one, oldest first. */
  startedBy(turn: Turn): [Turn, Origin][] {
    return this.origins.size === 0 ? [] : [...this.origins].filter(([, { loop }]) => loop === turn);
  }

  #grow(turn: Turn, length: number, calls = 0): void {
    const size = this.#sizes.get(turn)!;
    size.length += length;
    size.calls += calls;
    this.length += length;
    this.calls += calls;
  }

  delete(turn: Turn): void {
    const { length, calls } = this.#sizes.get(turn)!;
    this.#grow(turn, -length, -calls);
    this.#sizes.delete(turn);
    this.origins.delete(turn);
    const chat = this.#chatOf.get(turn);
    const at = this.all.indexOf(turn);
    this.all.splice(at, 1);
    this.#awaitingSince.splice(at, 1);
    this.#chatOf.delete(turn);
    const others = this.#byChat.get(chat)!.filter((other) => other !== turn);
    if (others.length > 0) this.#byChat.set(chat, others);
    else this.#byChat.delete(chat);
  }

  /** Those that the step may belong to, oldest first. */
  near(timed: TimedRow): Turn[] {
    const allNamed = timed.chat !== undefined && !this.#byChat.has(undefined);
    const candidates = allNamed ? this.#byChat.get(timed.chat) ?? [] : this.all;
    return candidates.filter(({ steps }) => mayMeet(steps[0]!.exchange, timed));
  }
}

function awaitingSince(turn: Turn): number {
  return awaitsMore(turn) ? turn.steps.at(-1)!.exchange.end : -Infinity;
}
