// Whether a run got what the healthy run got.
import { isDeepStrictEqual } from "node:util";
import { ANTIPATTERNS } from "../../diagnosis/catalog/antipatterns.ts";
import { coverageIn } from "../../diagnosis/checks/deliver.ts";
import { toolOf, type TrackedCall } from "../../diagnosis/checks/tracked-call.ts";
import type { Diagnosed } from "../../diagnosis/diagnoser.ts";
import { coverage } from "../../diagnosis/signs/coverage.ts";
import type { Round } from "../../wires/round.ts";
import { callsOf, type DrillRun, roundsOf } from "./run.ts";

/** Whether as many turns reached an answer as in the healthy run, with as many whole results of each tool. */
export function hasResults(run: DrillRun, healthy: DrillRun): boolean {
  const answered = run.turns.filter(({ diagnosis: { verdict, stage }, turn }) =>
    verdict === "PASS" || (stage !== "answer" && textOf(turn.steps.at(-1)?.exchange.round) !== "")
  );
  if (answered.length < healthy.turns.length) return false;
  const [got, wanted] = [answered, healthy.turns].map((turns) =>
    Map.groupBy(turns.flatMap((turn) => resultsOf(turn, healthy)), (tool) => tool)
  );
  return [...wanted!].every(([tool, { length }]) => (got!.get(tool)?.length ?? 0) >= length);
}

/** The tool of each whole result. A program with no model keeps its results itself. */
function resultsOf(diagnosed: Diagnosed, healthy: DrillRun): string[] {
  const { turn, exam, diagnosis } = diagnosed;
  if (turn.steps.length === 0) {
    return diagnosis.calls.filter(({ executed }) => executed).map(({ tool }) => tool);
  }
  return exam.trackedCalls.filter((call) => isWhole(call, diagnosed, healthy)).map(toolOf);
}

/** A spoiled result may be delivered, and so may the result for damaged arguments. Neither is the one that was wanted. */
export function isWhole(tracked: TrackedCall, { exam }: Diagnosed, healthy: DrillRun): boolean {
  if (!exam.delivered.has(tracked)) return false;
  const { sent, message } = tracked;
  const found = exam.findings.filter(({ call }) => call === tracked.call).map(({ id }) => id);
  const usual = callsOf(healthy).filter((other) => toolOf(other) === toolOf(tracked));
  if (sent?.row.fault === "invalidResult") {
    return !found.includes("OUTPUT_SCHEMA_UNMET") &&
      usual.some(({ result }) => result && coverageIn(result, message?.text ?? "") === "whole");
  }
  // Arguments that nothing damaged may still differ from run to run, as a date or a temporary path does.
  const inDoubt = exam.findings.some(({ id }) => ["emit", "arguments"].includes(ANTIPATTERNS[id].stage));
  return !inDoubt || usual.some((other) => isDeepStrictEqual(other.sent?.row.arguments, sent?.row.arguments));
}

/** Whether the run ended on an answer of the model, and printed it if the healthy run printed its own. */
export function showsAnswer(run: DrillRun, healthy: DrillRun): boolean {
  return answerOf(run) !== "" && !dropsAnswer(run, healthy);
}

export function dropsAnswer(run: DrillRun, healthy: DrillRun): boolean {
  return printsAnswer(healthy) && !printsAnswer(run);
}

export function answerOf(run: DrillRun): string {
  return textOf(roundsOf(run).at(-1));
}

function textOf(round?: Round): string {
  return round?.reply?.calls.length === 0 ? round.reply.text.trim() : "";
}

function printsAnswer(run: DrillRun): boolean {
  const answer = answerOf(run);
  return answer !== "" && coverage([answer], `${run.stdout}\n${run.stderr}`) === "whole";
}
