// What the lab's own limits cut out of a turn, and the findings that are only their effect.
import { ANTIPATTERNS } from "./catalog/antipatterns.ts";
import { type Stage, STAGES } from "./diagnosis.ts";
import type { Finding } from "./finding.ts";
import { deadlineOf } from "./turns/join.ts";
import { type Blackout, type Limit, replyLimitOf, requestLimitOf } from "./turns/lab-limits.ts";
import type { Sent, Step, Turn } from "./turns/turn.ts";
import { NEAR_MS } from "./turns/unread.ts";

export interface Cut extends Limit {
  /** Those that cannot be judged for it, in order. */
  stages: Stage[];
  explains(finding: Finding): boolean;
}

const FORGOT =
  "More was under way at once than diagnosis holds, or a tap's diagnosis fell behind its traffic";
const JUDGE_APART = "Run why on the --log file. If that says the same, capture fewer chats at a time.";
const LOST_HEAD: Record<"dropped" | "forgotten", Limit> = {
  dropped: {
    detail:
      "The trace begins in the middle of this turn: the lab recorded earlier rows, and has dropped them or rotated them out.",
    fix: "Run why on the --log file together with its rotated files, or raise --trace-mb.",
  },
  forgotten: {
    detail: `${FORGOT}, so the first rounds of this turn are not judged with it.`,
    fix: JUDGE_APART,
  },
};
const LOST_END: Limit = { detail: `${FORGOT}, so this turn was closed before its end.`, fix: JUDGE_APART };

export function cutsIn(turn: Turn, findings: Finding[]): Cut[] {
  const { steps, strays, lost, blackouts = [] } = turn;
  const cuts: Cut[] = [];
  if (lost?.head) {
    // The call that the model seems to have left out may be in a lost round.
    const explains = (finding: Finding): boolean => isWithin(finding, "choose", "choose") && !finding.call;
    cuts.push({ ...LOST_HEAD[lost.head], stages: range("choose", "deliver"), explains });
  }
  for (const step of steps) {
    cuts.push(...cutOfExchange(turn, step));
    for (const call of step.calls) cuts.push(...cutOfCall(call.sent, (finding) => finding.call === call));
  }
  if (steps.length === 0) cuts.push(...cutOfCall(strays, () => true));
  if (lost?.end) {
    cuts.push({ ...LOST_END, stages: range("dispatch", "answer"), explains: ofLastStep(turn, "dispatch") });
  }
  for (const blackout of blackouts) {
    const explains = (finding: Finding): boolean => isHiddenBy(blackout, finding, turn);
    const first = findings.find(explains);
    if (!first) continue;
    const { stage } = ANTIPATTERNS[first.id];
    const stages = isWithin(first, "dispatch", "deliver") ? range(stage, "deliver") : [stage];
    cuts.push({ detail: blackout.detail, fix: blackout.fix, stages, explains });
  }
  return cuts;
}

function cutOfExchange(turn: Turn, step: Step): Cut[] {
  const { exchange } = step;
  const ofRequest = requestLimitOf(exchange);
  const limit = ofRequest ?? (exchange.socket ? undefined : replyLimitOf(exchange));
  if (!limit) return [];
  const [isFirst, isLast] = [step === turn.steps[0], step === turn.steps.at(-1)];
  const from = ofRequest ? isFirst ? "offer" : "deliver" : isLast && !isFirst ? "answer" : "choose";
  const explains = (finding: Finding): boolean =>
    finding.step === step || (isLast && ofLastStep(turn, "choose")(finding)) ||
    (ofRequest !== undefined &&
      (finding.places.includes(exchange.place) ||
        (isFirst && !finding.step && isWithin(finding, "offer", "offer"))));
  return [{ ...limit, stages: range(from, isLast ? "answer" : "deliver"), explains }];
}

/** `tries` are those of one call. */
function cutOfCall(tries: Sent[], isAbout: (finding: Finding) => boolean): Cut[] {
  const sent = tries.at(-1);
  const limit = sent && (requestLimitOf(sent) ?? (sent.reply ? undefined : replyLimitOf(sent)));
  if (!limit) return [];
  const explains = (finding: Finding): boolean =>
    isAbout(finding) && isWithin(finding, "dispatch", "deliver");
  return [{ ...limit, stages: range("execute", "deliver"), explains }];
}

/** What is found of the turn as a whole has no step, and is judged by the last. */
function ofLastStep({ steps }: Turn, from: Stage): (finding: Finding) => boolean {
  return (finding) => (finding.step ?? steps.at(-1)) === steps.at(-1) && isWithin(finding, from, "answer");
}

/** Whether a finding rests on a message that is missing, and that was due during a blackout. */
function isHiddenBy(blackout: Blackout, finding: Finding, turn: Turn): boolean {
  const overlaps = (from: number, to: number): boolean => blackout.start <= to && blackout.end >= from;
  const { step, call } = finding;
  if (blackout.wire === "model") {
    const last = turn.steps.at(-1)?.exchange;
    return last !== undefined && last.socket === blackout.session &&
      overlaps(last.start, last.end + NEAR_MS) &&
      ofLastStep(turn, "choose")(finding);
  }
  if (isWithin(finding, "connect", "list")) {
    return turn.servers.some(({ connection: { session, start }, listing }) =>
      session === blackout.session && !listing?.tools &&
      overlaps(listing?.start ?? start, turn.steps[0]?.exchange.start ?? Infinity)
    );
  }
  if (!isWithin(finding, "dispatch", "execute")) return false;
  const sent = (step ? call?.sent : turn.strays)?.at(-1);
  if (sent) {
    return !sent.reply && sent.row.debug?.session_id === blackout.session &&
      overlaps(sent.start, sent.pending ? Infinity : sent.end);
  }
  if (!step) return false;
  const deadline = deadlineOf(turn, turn.steps.indexOf(step));
  return overlaps(step.exchange.start, deadline < Infinity ? deadline : step.exchange.end + NEAR_MS);
}

function isWithin({ id }: Finding, from: Stage, to: Stage): boolean {
  return range(from, to).includes(ANTIPATTERNS[id].stage);
}

function range(from: Stage, to: Stage): Stage[] {
  return STAGES.slice(STAGES.indexOf(from), STAGES.indexOf(to) + 1);
}
