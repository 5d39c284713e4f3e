import { ANTIPATTERNS } from "./catalog/antipatterns.ts";
import { checkAnswer, checkEmptyTry, checkLoop } from "./checks/answer.ts";
import { checkArguments } from "./checks/arguments.ts";
import { checkChoice, checkExpected } from "./checks/choose.ts";
import { checkDelivery } from "./checks/deliver.ts";
import { checkDispatch } from "./checks/dispatch.ts";
import { checkEmission } from "./checks/emit.ts";
import { checkEndpoint } from "./checks/endpoint.ts";
import { checkExecution } from "./checks/execute.ts";
import { checkHandoff } from "./checks/handoff.ts";
import { checkHosted } from "./checks/hosted.ts";
import { succeeded, toolOf, trackCalls, type TrackedCall } from "./checks/tracked-call.ts";
import { checkObservation } from "./checks/observation.ts";
import { checkOffer } from "./checks/offer.ts";
import { checkToolChoice } from "./checks/tool-choice.ts";
import { checkRejection } from "./checks/rejection.ts";
import { checkServers } from "./checks/servers.ts";
import { type Cut, cutsIn } from "./cuts.ts";
import { type Stage, STAGES } from "./diagnosis.ts";
import type { Finding } from "./finding.ts";
import { isFailure } from "./signs/failures.ts";
import { wraps } from "./signs/names.ts";
import { isSameCall } from "./turns/link.ts";
import { lastRunOf } from "./turns/reruns.ts";
import { followUpOf, type Turn } from "./turns/turn.ts";
import { checkDirectCall } from "./checks/direct-call.ts";
import { isMarkedMcp } from "../clients/conventions/own-tools.ts";
import { checkAnswerSchema } from "./checks/answer-schema.ts";
import { checkDispatched, ownToolFailure } from "./checks/indirect.ts";
import { endsOnOutput, lastOfLoop } from "./turns/answers.ts";
import { handleAsResult } from "./checks/task.ts";

/** All that the checks found in a turn. */
export interface Examination {
  /** Causes first: by round, and within a round by stage. */
  findings: Finding[];
  trackedCalls: TrackedCall[];
  delivered: Set<TrackedCall>;
  /** The stages that the turn reached, and that the capture cannot judge. */
  unseen: Set<Stage>;
  /** What the lab's own limits left of no use. The findings that rested on it are taken out. */
  cuts: Cut[];
}

export async function examine(turn: Turn, expectTool?: string): Promise<Examination> {
  const byStep = turn.steps.map((_, index) => trackCalls(turn, index));
  const trackedCalls = byStep.flat();
  const exam: Examination = { findings: [], trackedCalls, delivered: new Set(), unseen: new Set(), cuts: [] };
  if (turn.steps[0]?.exchange.unread) return { ...exam, unseen: new Set(STAGES) };
  const { hosted = [] } = turn;
  if (hosted.some(({ kind }) => kind === "approval")) {
    exam.unseen.add("dispatch").add("execute").add("deliver");
  }
  const opening = [...checkServers(turn, trackedCalls, expectTool), ...turn.doubts];
  const rounds = [];
  if (turn.steps.length === 0) {
    rounds.push(await checkDirectCall(turn));
  } else {
    opening.push(
      ...checkOffer(turn, trackedCalls, expectTool),
      ...checkToolChoice(turn, trackedCalls, expectTool),
      ...checkHandoff(turn, trackedCalls),
    );
  }
  for (const index of turn.steps.keys()) rounds.push(await examineStep(turn, byStep, index, exam));
  const lastRun = lastRunOf(turn);
  // The client gave the earlier runs up, so the last one decides.
  for (const finding of rounds.slice(0, lastRun).flat()) finding.coped = true;
  rounds[0]!.unshift(...opening);

  const [first, last] = [turn.steps[0], turn.steps.at(-1)];
  if (first && last) {
    const loop = checkLoop(turn.steps.slice(lastRun));
    // The last calls of a loop go unanswered because the client has had enough.
    if (loop && last.calls.length > 0) rounds.pop();
    const hasResults = [...exam.delivered].some(({ sent }) => sent);
    const answer = endsOnOutput(turn) ? [] : checkAnswer(last, last === turn.steps[lastRun], hasResults);
    if (!answer) exam.unseen.add("answer");
    rounds.at(-1)!.push(...loop ? [loop] : [], ...answer ?? []);
    const hadTools = first.tools.length > 0 || first.exchange.round.hostedServers ||
      first.exchange.round.toolsUnseen;
    const isDue = expectTool && hadTools && !hosted.some(({ name }) => wraps(name, expectTool));
    if (isDue && trackedCalls.every(({ offered }) => offered)) {
      rounds.at(-1)!.push(...checkExpected(last, trackedCalls, expectTool));
    }
  }
  exam.findings = [...rounds.flatMap((findings) => findings.sort(byStage)), ...checkObservation(turn)];
  exam.cuts = cutsIn(turn, exam.findings);
  exam.findings = exam.findings.filter((finding) => !exam.cuts.some(({ explains }) => explains(finding)));
  return exam;
}

async function examineStep(
  turn: Turn,
  byStep: TrackedCall[][],
  index: number,
  exam: Examination,
): Promise<Finding[]> {
  const [step, trackedCalls] = [turn.steps[index]!, byStep[index]!];
  const [earlier, later] = [byStep.slice(0, index).flat(), byStep.slice(index + 1).flat()];
  const watched = trackedCalls.some(({ listed, sent }) => listed ?? sent);
  // It gave the answer through an output tool, or ran code that needed no tool.
  const callsNoTool = step.calls.length > 0 && trackedCalls.length === 0;
  const isFirst = step.rerun || turn.steps.find(({ loop }) => loop === step.loop) === step;
  const next = followUpOf(turn, index);
  const endsRun = index < turn.steps.length - 1 && (!next || next.rerun);
  const findings = [
    ...endsRun && checkAnswer(step, isFirst) || [],
    ...checkEmptyTry(step, isFirst),
    ...checkEndpoint(step, isFirst),
    ...callsNoTool ? [] : checkChoice(step, trackedCalls, earlier, later),
    ...callsNoTool ? [] : checkEmission(step, trackedCalls, watched, isFirst),
    ...await checkAnswerSchema(turn, step),
    ...checkRejection(step, trackedCalls, later),
    ...await checkHosted(step, turn.hosted ?? []),
  ];
  for (const tracked of trackedCalls) {
    const own = await examineCall(turn, tracked, watched, exam);
    const madeUp = isMadeUpFor(tracked, own, later);
    findings.push(
      ...own.map((finding) => ({ ...finding, call: tracked.call, coped: finding.coped || madeUp })),
    );
  }
  // The run got its answer, after a retry or beside its last calls.
  const excused = endsOnOutput(turn, step) && !step.exchange.round.reply?.error &&
    (step === lastOfLoop(turn, step) ? "NO_FOLLOW_UP" : "TOOL_CHOICE_IGNORED");
  return findings.map((finding) => ({ ...finding, step, ...finding.id === excused && { coped: true } }));
}

/**
 * A model that sees an error and gets the call right has coped. One whose sound call was dropped behind its back has not,
 * whatever else it goes on to ask of that tool.
 */
function isMadeUpFor(tracked: TrackedCall, own: Finding[], later: TrackedCall[]): boolean {
  if (tracked.ran) return false;
  const again = later.filter((other) => other.ran && toolOf(other) === toolOf(tracked));
  const isUntold = own.length === 1 && own[0]!.id === "MCP_NOT_CALLED" && tracked.message !== undefined &&
    !isFailure(tracked.message);
  return again.some((other) => !isUntold || isSameCall(other.call, tracked.call));
}

async function examineCall(
  turn: Turn,
  tracked: TrackedCall,
  watched: boolean,
  exam: Examination,
): Promise<Finding[]> {
  const { call, sent, listed, offered } = tracked;
  // An agent that takes the turn over returns no result.
  if (call.startedAgent && !tracked.next) return [];
  if (!offered && !sent && tracked.step.tools.length > 0) return [];
  const given = [...await checkArguments(tracked, watched), ...await checkDispatched(tracked)];
  // Code that fails on a call's arguments is not a second fault.
  const dispatch = checkDispatch(turn, tracked, exam.trackedCalls)
    .filter(({ id }) => id !== "CODE_FAILED" || given.length === 0);
  const findings = [...given, ...dispatch];
  // With the listing in hand, a tool that is not in it is the client's own, and needs no server.
  const isOwn = !listed && !sent && turn.servers.some(({ listing }) => listing?.tools) &&
    (tracked.ran || (tracked.message !== undefined && !isMarkedMcp(offered ?? call)));
  if (isOwn) findings.push(...ownToolFailure(tracked));
  if (!sent && !listed && !isOwn) exam.unseen.add("dispatch").add("execute");
  if (!sent && listed) return findings;
  const early = handleAsResult(turn, tracked);
  if (early?.coped) exam.delivered.add(tracked);
  if (early) return [...findings, early];

  const execution = sent ? await checkExecution(call.sent, listed, tracked.executed || !succeeded(sent)) : [];
  if (sent?.task && !sent.reply && tracked.executed) exam.unseen.add("execute");
  if (sent && !tracked.executed) return [...findings, ...execution];
  const delivery = checkDelivery(tracked, exam.trackedCalls);
  if (!delivery) exam.unseen.add("deliver");
  else if (delivery.every(({ coped }) => coped) && tracked.ran) exam.delivered.add(tracked);
  // An invalid result that the client passed on did the turn no harm. Garbled arguments did.
  const wasRefused = delivery?.some(({ id }) => id === "RESULT_MISSING");
  const coped = exam.delivered.has(tracked) && !wasRefused && !tracked.step.exchange.blind;
  return [
    ...findings,
    ...execution.map((finding) => ({
      ...finding,
      coped: finding.coped || (coped && finding.id !== "TEXT_GARBLED"),
    })),
    ...delivery ?? [],
  ];
}

function byStage(a: Finding, b: Finding): number {
  return STAGES.indexOf(ANTIPATTERNS[a.id].stage) - STAGES.indexOf(ANTIPATTERNS[b.id].stage);
}
