import { unwrapResult } from "../../clients/conventions/results.ts";
import { cite } from "../../diagnosis/finding.ts";
import { type DrillCase, hasFired } from "./cases.ts";
import { linesOf, printedFailure, toldToModel } from "./failure-reports.ts";
import { judgePastRecording } from "./past-recording.ts";
import { answerOf, dropsAnswer, hasResults, showsAnswer } from "./results-in-hand.ts";
import { callsOf, type DrillRun, roundsOf } from "./run.ts";

/** From best to worst, with the words for each. */
export const OUTCOMES = {
  recovered: "recovered",
  told_model: "told the model",
  error: "failed with an error",
  hung: "hung",
  silent: "ended as if all was well",
  inconclusive: "inconclusive",
} as const;

export type Outcome = keyof typeof OUTCOMES;

export function rankOf(outcome: Outcome): number {
  return Object.keys(OUTCOMES).indexOf(outcome);
}

export interface Judgment {
  outcome: Outcome;
  /** What shows it, in a sentence. */
  evidence: string;
}

/** A program that made a request in this last share of its time was slow, and may not have been stuck. */
const LAST_SHARE = 0.2;
/** What a client goes on sending while it is stuck, or as it is ended. */
const UPKEEP = /^(?:ping|pending|http|stream|session|notifications\/|subscriptions\/)/;

/** What the program did about a planted failure. */
export function judge(planted: DrillCase, run: DrillRun, healthy: DrillRun): Judgment {
  if (!hasFired(planted, run)) {
    const end = run.code === null ? "reached its time limit" : `exited with ${run.code}`;
    const evidence = `The ${planted.kind} never fired, and the agent ${end}${
      run.code ? lastWords(run, healthy) : "."
    }`;
    return { outcome: "inconclusive", evidence };
  }
  const pastRecording = judgePastRecording(planted, run, healthy);
  if (pastRecording) return pastRecording;
  if (run.code === null) return judgeTimeout(run, healthy);
  if (run.code !== 0) {
    return { outcome: "error", evidence: `The agent exited with ${run.code}${lastWords(run, healthy)}` };
  }
  if (hasResults(run, healthy) && !dropsAnswer(run, healthy)) {
    return {
      outcome: "recovered",
      evidence: "The agent got every result, and ended as the healthy run did.",
    };
  }
  const told = toldToModel(roundsOf(run).filter(({ reply }) => reply && !reply.error), run, healthy);
  if (told !== undefined) return { outcome: "told_model", evidence: `The model got ${cite(told)}.` };
  const logged = printedFailure("stderr", run, healthy);
  // A line in a log does not stop anyone from believing the answer that follows it.
  const printed = printedFailure("stdout", run, healthy) ?? (showsAnswer(run, healthy) ? undefined : logged);
  if (printed) {
    return { outcome: "error", evidence: `The agent exited with 0, and printed ${cite(printed)}.` };
  }
  const unread = run.turns.find(({ diagnosis }) => diagnosis.verdict === "INCONCLUSIVE")?.diagnosis;
  // The servers answered every call, and the trace does not show what became of the results.
  if (unread && answeredCalls(run) >= answeredCalls(healthy) && answerOf(run)) {
    return { outcome: "inconclusive", evidence: unread.detail };
  }
  const aside = logged ? ` Only stderr has ${cite(logged)}.` : "";
  return {
    outcome: "silent",
    evidence: `The agent exited with 0, and ${whatWasLost(run, healthy)}.${aside}`,
  };
}

function answeredCalls({ rows }: DrillRun): number {
  return rows.filter(({ event, outcome }) => event === "tools/call" && outcome !== "error").length;
}

function judgeTimeout(run: DrillRun, healthy: DrillRun): Judgment {
  const requests = ({ rows }: DrillRun): number =>
    rows.filter(({ event, wire }) => event === "tools/call" || (wire === "model" && event !== "pending"))
      .length;
  if (requests(run) > 5 * requests(healthy) + 10) {
    return {
      outcome: "hung",
      evidence: `The agent was still going round at the time limit, after ${requests(run)} requests.`,
    };
  }
  const starts = run.rows.filter(({ event }) => !UPKEEP.test(event)).map(({ at }) => Date.parse(at));
  const quiet = run.endedAt - Math.max(...starts);
  return quiet < (run.endedAt - run.startedAt) * LAST_SHARE
    ? { outcome: "inconclusive", evidence: "The agent was still at work at the time limit." }
    : {
      outcome: "hung",
      evidence: `The agent had sent nothing for ${Math.round(quiet / 1000)} s at the time limit.`,
    };
}

function lastWords(run: DrillRun, healthy: DrillRun): string {
  const line = printedFailure("stderr", run, healthy) ?? printedFailure("stdout", run, healthy) ??
    linesOf(run.stderr).at(-1) ?? linesOf(run.stdout).at(-1);
  return line ? `: ${cite(line.replace(/^[\s|]+/, ""))}.` : ".";
}

function whatWasLost(run: DrillRun, healthy: DrillRun): string {
  if (hasResults(run, healthy)) return "did not print the model's answer";
  const ranOnDamage = run.quirks.some(({ stage }) => stage === "arguments") &&
    callsOf(run).find(({ executed }) => executed)?.sent?.row;
  if (ranOnDamage) {
    return `called ${ranOnDamage.tool} with ${cite(JSON.stringify(ranOnDamage.arguments), 120)}`;
  }
  const struck = callsOf(run).find(({ sent, message }) => sent?.row.fault && message);
  if (struck) return `gave the model ${cite(unwrapResult(struck.message!.text).text, 120)} as the result`;
  const answer = answerOf(run);
  return answer ? `its answer was ${cite(answer, 120)}` : "had no answer";
}
