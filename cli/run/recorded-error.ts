import type { Diagnosed } from "../../diagnosis/diagnoser.ts";
import { coverage } from "../../diagnosis/signs/coverage.ts";

/**
 * A tool's error, such as "no such order", may be the very thing that was recorded. The agent has then done its part if
 * the model got that error and each other result, and the recorded conversation went on to an answer.
 */
export function metRecordedError({ diagnosis, turn, exam }: Diagnosed): boolean {
  if (diagnosis.antipattern_id !== "MCP_ERROR") return false;
  const reply = turn.steps.at(-1)?.exchange.round.reply;
  if (!reply?.text.trim() || reply.calls.length > 0) return false;
  return turn.steps.every(({ exchange: { row } }) => row.rule !== undefined && !row.miss) &&
    exam.trackedCalls.every((call) => {
      const { error, miss } = call.sent?.row ?? {};
      if (!error) return !call.sent || exam.delivered.has(call);
      return !miss && coverage([error], call.message?.text ?? "") === "whole";
    });
}
