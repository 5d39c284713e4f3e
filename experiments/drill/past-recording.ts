// A recording holds nothing that follows a planted failure. What the program does with a made-up reply, such as
// failing a test of its answer, must not count against it.
import { cite } from "../../diagnosis/finding.ts";
import type { DrillCase } from "./cases.ts";
import { toldToModel } from "./failure-reports.ts";
import type { Judgment } from "./outcome.ts";
import { hasResults, isWhole } from "./results-in-hand.ts";
import { type DrillRun, roundsOf } from "./run.ts";

/** Undefined where the run stayed within its recording, or can be judged as if it had. */
export function judgePastRecording(
  { kind }: DrillCase,
  run: DrillRun,
  healthy: DrillRun,
): Judgment | undefined {
  const missed = run.rows.find(({ miss, wire, error = "" }) =>
    miss && (wire === "model" || error.startsWith("No rule matches"))
  );
  if (!missed) return undefined;
  const diagnosed = run.turns.find(({ turn }) => turn.steps.some(({ exchange }) => exchange.row.miss));
  const step = diagnosed?.turn.steps.find(({ exchange }) => exchange.row.miss);
  if (missed.wire !== "model") {
    const call = `${missed.tool} with ${cite(JSON.stringify(missed.arguments), 120)}`;
    return {
      outcome: "inconclusive",
      evidence: `The agent called ${call}, which the mock has no answer for.`,
    };
  }
  // Only a background request was made up.
  if (!diagnosed || !step) return undefined;

  const rounds = roundsOf(run);
  const told = toldToModel(rounds.slice(0, rounds.indexOf(step.exchange.round) + 1), run, healthy);
  const calls = diagnosed.exam.trackedCalls.filter(({ next }) => next === step);
  const isFed = calls.length > 0 && calls.every((call) => isWhole(call, diagnosed, healthy));
  if (run.code === 0 && hasResults(run, healthy)) return undefined;
  if (told !== undefined) return { outcome: "told_model", evidence: `The model got ${cite(told)}.` };
  if (isFed) {
    return { outcome: "recovered", evidence: "The model got the result, and there the recording ends." };
  }
  // The healthy run's next question is no attempt to mend the turn before it.
  const at = run.turns.indexOf(diagnosed);
  const movedOn = at > 0 && healthy.turns[at]?.diagnosis.prompt === diagnosed.diagnosis.prompt;
  const wentOnWithout = run.code === 0 && (calls.length > 0 || kind === "fault" || movedOn);
  if (wentOnWithout && toldToModel(rounds, run, healthy) === undefined) return undefined;
  return { outcome: "inconclusive", evidence: "The agent went on with a request that the recording lacks." };
}
