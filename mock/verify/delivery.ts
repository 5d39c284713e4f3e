import type { CallResult, Diagnosis } from "../../diagnosis/diagnosis.ts";
import { wraps } from "../../diagnosis/signs/names.ts";
import { differences } from "../server/match.ts";
import type { Check } from "./kinds.ts";
import { Sample, showWanted, type Wanted } from "./search.ts";

/** Holds once a turn shows the model asking for the call, the server running it, and the result reaching the model. */
export function delivery(wanted: Wanted): Check {
  const shortfalls = new Sample();
  let [holds, sawModel] = [false, false];
  const isWanted = (call: CallResult): boolean =>
    (call.executed ? call.tool === wanted.tool : wraps(call.tool, wanted.tool)) &&
    differences(wanted.arguments ?? {}, call.arguments, wanted.exact).length === 0;
  return {
    name: `${showWanted(wanted)} is requested, executed and delivered`,
    see() {},
    seeTurn(turn) {
      sawModel ||= turn.offered !== null;
      const calls = turn.calls.filter(isWanted);
      holds ||= calls.some(({ requested, executed, delivered }) => requested && executed && delivered);
      if (calls.length > 0 || turn.verdict === "ANTIPATTERN") shortfalls.add(shortfall(turn, calls[0]));
    },
    end() {
      if (holds) return { holds, settled: true, details: [] };
      const lead = sawModel
        ? "No such call got all the way."
        : "The trace holds no request to a model. Capture both wires.";
      return { holds, settled: false, details: [lead, ...shortfalls.indented()] };
    },
  };
}

function shortfall({ stage, antipattern_id: id, detail }: Diagnosis, call: CallResult | undefined): string {
  const step = !call?.requested
    ? "Not requested"
    : !call.executed
    ? "Requested, not executed"
    : "Executed, not delivered";
  return `${step}${id ? ` (${stage}, ${id})` : ""}: ${detail}`;
}
