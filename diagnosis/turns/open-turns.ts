import { mayMeet, type TimedRow } from "./timed-row.ts";
import type { Turn } from "./turn.ts";

/** The turns that may still get rows, indexed by the chat in which each began. */
export class OpenTurns {
  /** Oldest first. */
  readonly all: Turn[] = [];
  readonly #chatOf = new Map<Turn, string | undefined>();
  readonly #byChat = new Map<string | undefined, Turn[]>();

  add(turn: Turn): void {
    const { chat } = turn.steps[0]!.exchange;
    this.all.push(turn);
    this.#chatOf.set(turn, chat);
    this.#byChat.set(chat, [...this.#byChat.get(chat) ?? [], turn]);
  }

  delete(turn: Turn): void {
    const chat = this.#chatOf.get(turn);
    this.all.splice(this.all.indexOf(turn), 1);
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
