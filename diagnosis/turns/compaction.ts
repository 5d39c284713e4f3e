// A client that has the history summarised between a call and its follow-up, and goes on from the summary alone.
import { gistOf, isOtherAgent, MIN_SUMMARY, quotes } from "./gist.ts";
import { SLACK_MS } from "./timed-row.ts";
import type { Step, Turn } from "./turn.ts";

/** A program goes on at once, and a person is slower. */
const GOES_ON_MS = 10_000;

/** Whether `step` takes up the work of `asking`, whose calls' results only `summing` was shown. */
export function goesOnFromSummary(asking: Step, summing: Step, step: Step): boolean {
  if (asking.calls.length === 0 || asking.prompted || summing.calls.length > 0) return false;
  const waited = step.exchange.start - summing.exchange.end;
  if (!(waited > -SLACK_MS && waited < GOES_ON_MS) || summing.exchange.start < asking.exchange.start) {
    return false;
  }
  const { answer: summary } = gistOf(summing);
  if (summary.length < MIN_SUMMARY || isOtherAgent(asking, step) || !isOtherAgent(asking, summing)) {
    return false;
  }
  const { messages } = step.exchange.round;
  // The user's next turn has that reply too, but as the model's own message.
  const holder = messages.find(({ text }) => quotes(text, summary));
  if (!holder || (holder.role === "assistant" && holder.text.trim() === summary)) return false;
  const { prompt } = gistOf(step);
  return quotes(prompt, summary) || quotes(prompt, gistOf(asking).prompt);
}

/** A request for a summary that was taken for a background job, and the turn whose results it was shown. */
export function summaryBefore(step: Step, newestFirst: Turn[]): { turn: Turn; job: Turn } | undefined {
  const [job, ...earlier] = newestFirst;
  if (job?.steps.length !== 1) return;
  const turn = earlier.find(({ steps }) => goesOnFromSummary(steps.at(-1)!, job.steps[0]!, step));
  return turn && { turn, job };
}
