import type { Origin } from "./agents.ts";
import { awaitsMore } from "./link.ts";
import { lengthOf, shrink } from "./shrink.ts";
import { mayMeet, type TimedRow } from "./timed-row.ts";
import type { Step, Turn } from "./turn.ts";

/** The requests of one turn may take this many characters before the earlier ones are shrunk. */
const MAX_WHOLE_LENGTH = 32 * 2 ** 20;

/** The turns that may still get rows, indexed by the chat in which each began. */
export class OpenTurns {
  /** Oldest first. */
  readonly all: Turn[] = [];
  /** The characters that their rows hold. */
  length = 0;
  /** Of those that are a further agent's loop, and are closed with the turn that they came of. */
  readonly origins = new Map<Turn, Origin>();
  /** For each of `all`, since when it has awaited more. Each tick asks, and the turns are slow to look into. */
  readonly #awaitingSince: number[] = [];
  readonly #sizes = new Map<Turn, { length: number; shrunk: number }>();
  readonly #chatOf = new Map<Turn, string | undefined>();
  readonly #byChat = new Map<string | undefined, Turn[]>();

  add(turn: Turn): void {
    const { chat } = turn.steps[0]!.exchange;
    this.all.push(turn);
    this.#awaitingSince.push(awaitingSince(turn));
    this.#sizes.set(turn, { length: 0, shrunk: 0 });
    this.#grow(turn, lengthOf(turn.steps[0]!));
    this.#chatOf.set(turn, chat);
    this.#byChat.set(chat, [...this.#byChat.get(chat) ?? [], turn]);
  }

  /** Adds a step, or puts it in the place of another. */
  put(turn: Turn, step: Step, at = turn.steps.length): void {
    const { steps } = turn;
    this.#grow(turn, lengthOf(step) - (steps[at] ? lengthOf(steps[at]) : 0));
    steps[at] = step;
    this.#awaitingSince[this.all.lastIndexOf(turn)] = awaitingSince(turn);
    const size = this.#sizes.get(turn)!;
    while ((size.shrunk > 0 || size.length > MAX_WHOLE_LENGTH) && size.shrunk < steps.length - 3) {
      const old = steps[++size.shrunk]!;
      const whole = lengthOf(old);
      shrink(old, steps[size.shrunk - 1]!);
      this.#grow(turn, lengthOf(old) - whole);
    }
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

  #grow(turn: Turn, by: number): void {
    this.#sizes.get(turn)!.length += by;
    this.length += by;
  }

  delete(turn: Turn): void {
    this.length -= this.#sizes.get(turn)!.length;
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
