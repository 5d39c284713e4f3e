import { deadlineOf, FIT, fitOf } from "./join.ts";
import { MAX_UNCLAIMED } from "./leftovers.ts";
import type { TimedRow } from "./timed-row.ts";
import type { Call, Sent, Step, Turn } from "./turn.ts";
import { wraps } from "../signs/names.ts";

/** A call that nothing else explains is not tied to a reply from longer ago, unless ids say so. */
const LOOSE_JOIN_MS = 60_000;
/** Of the bodies of the calls that no open turn has asked for. */
const MAX_UNCLAIMED_LENGTH = 48 * 2 ** 20;
const MIN_ROOM = 8;

interface Claim {
  turn: Turn;
  step: Step;
  call: Call;
  fit: number;
  /** A follow-up brackets the call in time, which is surer than a reply that nothing followed. */
  followed: boolean;
}

/** The `tools/call` rows that no turn has taken yet, and the joining of them to the model's calls. */
export class Pool {
  /** In the order of their arrival. */
  readonly waiting = new Set<Sent>();
  readonly #pending = new Map<string, Sent>();
  /** Never less than the length of the calls that wait. It is counted anew only when it looks too high. */
  #length = 0;

  /** Returns the call as it is kept, which is its pending row where it had one. */
  add(sent: Sent): Sent {
    const key = `${sent.place.source} ${sent.row.id}`;
    this.#length += lengthOf(sent);
    const begun = this.#pending.get(key);
    this.#pending.delete(key);
    if (begun) Object.assign(begun, sent);
    else this.waiting.add(sent);
    if (!sent.pending) return begun ?? sent;
    this.#pending.set(key, sent);
    if (this.#pending.size > 10_000) this.#pending.delete(this.#pending.keys().next().value!);
    return begun ?? sent;
  }

  /** How many unclaimed calls may wait, which is fewer where they are large. */
  room(): number {
    if (this.#length > MAX_UNCLAIMED_LENGTH) {
      this.#length = this.waiting.values().reduce((sum, sent) => sum + lengthOf(sent), 0);
    }
    if (this.#length <= MAX_UNCLAIMED_LENGTH) return MAX_UNCLAIMED;
    const fitting = Math.floor(this.waiting.size * MAX_UNCLAIMED_LENGTH / this.#length);
    return Math.min(MAX_UNCLAIMED, Math.max(MIN_ROOM, fitting));
  }

  cancel(notice: TimedRow, requestId: string): void {
    for (const sent of this.waiting) {
      const { debug } = sent.row;
      if (debug?.request_id === requestId && debug.session_id === notice.row.debug?.session_id) {
        sent.cancelled = true;
      }
    }
  }

  /** The calls on the MCP wire that would fit those of a step. */
  fitting(turn: Turn, step: Step): Sent[] {
    return [...this.waiting].filter((sent) =>
      step.calls.some((call) => fitOf(turn, step, call, sent) > FIT.none)
    );
  }

  /** Gives a turn its calls, leaving those that one of the other open turns has a better claim to. */
  join(turn: Turn, rivalsOf: (sent: Sent) => Turn[]): void {
    if (turn.steps.every(({ calls }) => calls.length === 0)) return;
    const end = turn.steps.at(-1)!.calls.length > 0 ? Infinity : deadlineOf(turn, turn.steps.length - 2);
    const start = turn.steps[0]!.exchange.start;
    const near = [...this.waiting].filter((sent) => !(sent.start < start || sent.start > end));
    const wanted = near.flatMap((sent) => claimsOf(turn, sent).map((claim) => ({ sent, claim })));
    wanted.sort((a, b) => b.claim.fit - a.claim.fit || a.sent.start - b.sent.start || 0);
    for (const { sent, claim } of wanted) {
      if (!this.waiting.has(sent) || !takesAnother(claim, sent)) continue;
      const isFirst = claim.call.sent.length === 0;
      // Parallel calls that are alike get one row each, before any of them gets a second.
      if (!isFirst && wanted.some((other) => other.sent === sent && isUnserved(other.claim, claim))) continue;
      const rivals = claim.fit === FIT.id && sent.chat !== undefined
        ? []
        : rivalsOf(sent).flatMap((rival) => claimsOf(rival, sent));
      if (rivals.some((rival) => beats(rival, claim, sent) || (!isFirst && rival.fit >= claim.fit))) continue;
      if (rivals.some((rival) => rival.fit === claim.fit && rival.followed && claim.followed)) {
        doubt(turn, claim, sent);
      }
      claim.call.sent.push(sent);
      this.waiting.delete(sent);
    }
  }
}

function lengthOf({ row: { request, response } }: Sent): number {
  return (request?.body?.length ?? 0) + (response?.body?.length ?? 0);
}

function claimsOf(turn: Turn, sent: Sent): Claim[] {
  return turn.steps.flatMap((step, index) => {
    const deadline = deadlineOf(turn, index);
    if (sent.start > Math.min(deadline, turn.overtaken ?? Infinity)) return [];
    const isLoose = deadline === Infinity && sent.chat === undefined &&
      sent.start - step.exchange.end > LOOSE_JOIN_MS;
    return step.calls.map((call) => ({
      turn,
      step,
      call,
      fit: fitOf(turn, step, call, sent),
      followed: deadline < Infinity,
    }))
      .filter(({ fit }) => fit > (isLoose ? FIT.name : FIT.none));
  });
}

/** A call is sent again after a failure or a question. After a success, only the same session's repeat is its own. */
function takesAnother({ call, fit }: Claim, sent: Sent): boolean {
  const last = call.sent.at(-1);
  if (!last || (call.program && !wraps(call.name, sent.row.tool ?? ""))) return true;
  return fit >= FIT.arguments && (last.row.outcome === "error" || last.connection === sent.connection);
}

function isUnserved(other: Claim, claim: Claim): boolean {
  return other.call !== claim.call && other.call.sent.length === 0 && other.fit >= claim.fit;
}

function beats(rival: Claim, claim: Claim, sent: Sent): boolean {
  const rank = ({ fit, step, followed }: Claim): number =>
    fit * 4 + Number(sent.chat !== undefined && step.exchange.chat === sent.chat) * 2 + Number(followed);
  if (rank(rival) !== rank(claim)) return rank(rival) > rank(claim);
  // Of two replies that nothing followed, the later is the likelier cause.
  return !claim.followed && rival.step.exchange.end > claim.step.exchange.end &&
    rival.step.exchange.end <= sent.start;
}

function doubt(turn: Turn, { step }: Claim, sent: Sent): void {
  if (turn.doubts.length > 0) return;
  const detail =
    `Another chat made the same call at the same time, so row ${sent.place.position} may be that chat's.`;
  turn.doubts.push({ id: "AMBIGUOUS_JOIN", detail, places: [step.exchange.place, sent.place], coped: true });
}
