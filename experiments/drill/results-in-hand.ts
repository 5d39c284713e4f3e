// Whether a run got what the healthy run got.
import { coverageIn } from "../../diagnosis/checks/deliver.ts";
import { toolOf, type TrackedCall } from "../../diagnosis/checks/tracked-call.ts";
import type { Diagnosed } from "../../diagnosis/diagnoser.ts";
import { coverage } from "../../diagnosis/signs/coverage.ts";
import { callsOf, type DrillRun, roundsOf } from "./run.ts";

/** Whether as many turns passed as in the healthy run, and brought the model as many whole results of each tool. */
export function hasResults(run: DrillRun, healthy: DrillRun): boolean {
  const passed = run.turns.filter(({ diagnosis }) => diagnosis.verdict === "PASS");
  if (passed.length < healthy.turns.length) return false;
  const [got, wanted] = [passed, healthy.turns].map((turns) =>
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

/** A spoiled result that the client passed on was delivered, and is still not the result. */
export function isWhole(tracked: TrackedCall, { exam }: Diagnosed, healthy: DrillRun): boolean {
  if (!exam.delivered.has(tracked)) return false;
  if (tracked.sent?.row.fault !== "invalidResult") return true;
  if (exam.findings.some(({ id, call }) => id === "OUTPUT_SCHEMA_UNMET" && call === tracked.call)) {
    return false;
  }
  return callsOf(healthy).some((other) =>
    toolOf(other) === toolOf(tracked) && other.result &&
    coverageIn(other.result, tracked.message?.text ?? "") === "whole"
  );
}

/** Whether the run ended on an answer of the model, and printed it if the healthy run printed its own. */
export function showsAnswer(run: DrillRun, healthy: DrillRun): boolean {
  return answerOf(run) !== "" && !dropsAnswer(run, healthy);
}

export function dropsAnswer(run: DrillRun, healthy: DrillRun): boolean {
  return printsAnswer(healthy) && !printsAnswer(run);
}

export function answerOf(run: DrillRun): string {
  const reply = roundsOf(run).at(-1)?.reply;
  return reply?.calls.length === 0 ? reply.text.trim() : "";
}

function printsAnswer(run: DrillRun): boolean {
  const answer = answerOf(run);
  return answer !== "" && coverage([answer], `${run.stdout}\n${run.stderr}`) === "whole";
}
