// A trace may begin in the middle of a turn: the store drops its oldest rows, and a log is rotated.
import { parseCaptured } from "../../base/captured.ts";
import type { Row } from "../../trace/row.ts";
import { changeIn } from "../signs/argument-changes.ts";
import { wraps } from "../signs/names.ts";
import type { ModelExchange } from "./exchanges.ts";
import { isSpoken } from "./gist.ts";
import { mayMeet } from "./timed-row.ts";
import { type Sent, tailOf, type Turn } from "./turn.ts";

const MAX_RECORDERS = 1000;
const COUNTED_ID = /^(.+-)(\d+)(?:\.\d+)?$/;

/** Knows the turns whose first rounds the lab recorded and then let go. */
export class LostHeads {
  /** A recorder counts its rows in their ids, so the first id tells how many came before the trace. */
  readonly #rowsBefore = new Map<string, number>();
  #lastRecorder = "\0";
  /** Diagnosis itself has let go of an open turn, or of rows. */
  hasForgotten = false;

  see({ id }: Row): void {
    if (id === undefined || id.startsWith(this.#lastRecorder)) return;
    const recorder = this.#lastRecorder = id.slice(0, id.lastIndexOf("-") + 1) || "\0";
    if (this.#rowsBefore.has(recorder) || this.#rowsBefore.size === MAX_RECORDERS) return;
    this.#rowsBefore.set(recorder, Number(COUNTED_ID.exec(id)?.[2] ?? 1) - 1);
  }

  /** Marks a new turn that lacks its head, and gives it the calls whose requests were lost with that. */
  mark(turn: Turn, waiting: Set<Sent>): void {
    const { exchange } = turn.steps[0]!;
    if (!bringsResults(exchange)) return;
    const lacking = this.#rowsBefore.get(COUNTED_ID.exec(exchange.row.id ?? "")?.[1] ?? "") ?? 0;
    if (lacking === 0 && !this.hasForgotten) return;
    turn.lost = { head: lacking === 0 ? "forgotten" : "dropped" };
    const { echoed } = tailOf(exchange.round.messages);
    for (const sent of waiting) {
      if (!mayMeet(exchange, sent) || !(sent.start <= exchange.start)) continue;
      const { tool = "", arguments: given } = sent.row;
      // The provider holds the history of a request that continues, and so the calls.
      const isOwn = echoed.length === 0 ||
        echoed.some((call) => wraps(call.name, tool) && !changeIn(parseCaptured(call.arguments), given));
      if (!isOwn) continue;
      turn.strays.push(sent);
      waiting.delete(sent);
    }
  }
}

/** A client may add a picture or a reminder after the results. Anything else is the user's next prompt. */
function bringsResults({ round: { messages }, socket }: ModelExchange): boolean {
  const latest = messages.findLast((message) =>
    message.role === "user" ? isSpoken(message) && message.media === 0 : message.role !== "system"
  );
  return !socket && latest?.role === "tool";
}
