import { ANTIPATTERNS } from "./catalog/antipatterns.ts";
import { checkAnswer, checkLoop } from "./checks/answer.ts";
import { checkArguments } from "./checks/arguments.ts";
import { checkChoice, checkExpected } from "./checks/choose.ts";
import { checkDelivery } from "./checks/deliver.ts";
import { checkDispatch } from "./checks/dispatch.ts";
import { checkEmission } from "./checks/emit.ts";
import { checkEndpoint } from "./checks/endpoint.ts";
import { checkExecution } from "./checks/execute.ts";
import { type Fate, fatesOf, succeeded, toolOf } from "./checks/fate.ts";
import { checkObservation } from "./checks/observation.ts";
import { checkOffer } from "./checks/offer.ts";
import { checkServers } from "./checks/servers.ts";
import { type Stage, STAGES } from "./diagnosis.ts";
import type { Finding } from "./finding.ts";
import type { Turn } from "./turns/turn.ts";

/** All that the checks found in a turn. */
export interface Examination {
  /** Causes first: by round, and within a round by stage. */
  findings: Finding[];
  fates: Fate[];
  delivered: Set<Fate>;
  /** The stages that the turn reached, and that the capture cannot judge. */
  unseen: Set<Stage>;
}

export async function examine(turn: Turn, expectTool?: string): Promise<Examination> {
  const byLeg = turn.legs.map((_, index) => fatesOf(turn, index));
  const fates = byLeg.flat();
  const exam: Examination = { findings: [], fates, delivered: new Set(), unseen: new Set() };
  const opening = [...checkServers(turn, fates, expectTool), ...turn.doubts];
  const rounds = [];
  if (turn.legs.length === 0) rounds.push(await examineStrays(turn));
  else opening.push(...checkOffer(turn, fates, expectTool));
  for (const index of turn.legs.keys()) rounds.push(await examineLeg(turn, byLeg, index, exam));
  rounds[0]!.unshift(...opening);

  const [first, last] = [turn.legs[0], turn.legs.at(-1)];
  if (first && last) {
    const loop = checkLoop(turn.legs);
    // The last calls of a loop go unanswered because the client has had enough.
    if (loop && !loop.coped) rounds.pop();
    const answer = checkAnswer(last, last === first);
    if (!answer) exam.unseen.add("answer");
    rounds.at(-1)!.push(...loop ? [loop] : [], ...answer ?? []);
    if (expectTool && first.tools.length > 0 && fates.every(({ offered }) => offered)) {
      rounds.at(-1)!.push(...checkExpected(last, fates, expectTool));
    }
  }
  exam.findings = [...rounds.flatMap((findings) => findings.sort(byStage)), ...checkObservation(turn)];
  return exam;
}

async function examineLeg(turn: Turn, byLeg: Fate[][], index: number, exam: Examination): Promise<Finding[]> {
  const [leg, fates] = [turn.legs[index]!, byLeg[index]!];
  const [earlier, later] = [byLeg.slice(0, index).flat(), byLeg.slice(index + 1).flat()];
  const watched = fates.some(({ listed, sent }) => listed ?? sent);
  const findings = [
    ...checkEndpoint(leg, index === 0),
    ...checkChoice(leg, fates, earlier, later),
    ...checkEmission(leg, fates, watched, index === 0),
  ];
  for (const fate of fates) {
    const own = await examineCall(turn, fate, watched, exam);
    // A model that sees an error and gets the call right has coped.
    const madeUp = later.some((other) => other.ran && toolOf(other) === toolOf(fate)) && !fate.ran;
    findings.push(...own.map((finding) => ({ ...finding, call: fate.call, coped: finding.coped || madeUp })));
  }
  return findings.map((finding) => ({ ...finding, leg }));
}

async function examineCall(turn: Turn, fate: Fate, watched: boolean, exam: Examination): Promise<Finding[]> {
  const { call, sent, listed, offered } = fate;
  if (!offered && !sent && fate.leg.tools.length > 0) return [];
  const findings = [...await checkArguments(fate, watched), ...checkDispatch(turn, fate, exam.fates)];
  // With the listing in hand, a tool that is not in it is the client's own, and needs no server.
  const isOwn = !listed && fate.ran && turn.servers.some(({ listing }) => listing?.tools);
  if (!sent && !listed && !isOwn) exam.unseen.add("dispatch").add("execute");
  if (!sent && listed) return findings;

  const execution = sent ? await checkExecution(call.sent, listed, fate.executed || !succeeded(sent)) : [];
  if (sent && !fate.executed) return [...findings, ...execution];
  const delivery = checkDelivery(fate, exam.fates);
  if (!delivery) exam.unseen.add("deliver");
  else if (delivery.every(({ coped }) => coped) && fate.ran) exam.delivered.add(fate);
  // An invalid result that the client passed on did the turn no harm.
  const coped = exam.delivered.has(fate) && !fate.leg.ask.blind;
  return [
    ...findings,
    ...execution.map((finding) => ({ ...finding, coped: finding.coped || coped })),
    ...delivery ?? [],
  ];
}

async function examineStrays({ strays, servers }: Turn): Promise<Finding[]> {
  if (strays.length === 0) return [];
  const listed = servers[0]?.listing?.tools?.find(({ name }) => name === strays[0]!.row.tool);
  return await checkExecution(strays, listed);
}

function byStage(a: Finding, b: Finding): number {
  return STAGES.indexOf(ANTIPATTERNS[a.id].stage) - STAGES.indexOf(ANTIPATTERNS[b.id].stage);
}
