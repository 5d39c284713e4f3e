import { plural } from "../../base/text.ts";
import { Diagnoser } from "../../diagnosis/diagnoser.ts";
import type { Turn } from "../../diagnosis/turns/turn.ts";
import { type ReadOptions, readTraces, type TraceEntry } from "../../trace/read/read-trace.ts";
import { LOST } from "../../trace/row.ts";
import { callsIn } from "./calls.ts";
import { KINDS, type Outcome } from "./kinds.ts";
import { KnownNames } from "./known-names.ts";
import { type Expectation, kindOf } from "./schema.ts";

export type Status = "passed" | "failed" | "inconclusive";

export interface Result {
  name: string;
  /** `file:line` of the expectation. */
  source: string;
  status: Status;
  details: string[];
}

/** What `verify --json` prints. */
export interface Report extends Record<Status, number> {
  ok: boolean;
  calls: number;
  expectations: Result[];
  warnings: string[];
}

/** Checks expectations against traces or running labs, in one pass. Rows from before `since` are passed over. */
export async function verify(
  expectations: readonly (Expectation & { source: string })[],
  sources: string[],
  { since = -Infinity, ...options }: ReadOptions & { since?: number } = {},
): Promise<Report> {
  const checks = expectations.map((expectation) => KINDS[kindOf(expectation)!](expectation));
  const warnings: string[] = [];
  function warn(message: string): void {
    warnings.push(message);
    options.warn?.(message);
  }
  const known = new KnownNames();
  let [dropped, lost, calls, sawMcp] = [0, 0, 0, false];
  const diagnoser = checks.some((check) => check.seeTurn) ? new Diagnoser() : undefined;
  async function showTurns(turns: Turn[]): Promise<void> {
    for (const turn of turns) {
      const { diagnosis } = await diagnoser!.judge(turn);
      for (const check of checks) check.seeTurn?.(diagnosis);
    }
  }
  async function* entries(): AsyncGenerator<TraceEntry> {
    for await (const entry of readTraces(sources, { ...options, warn, onDropped: (n) => dropped += n })) {
      if (Date.parse(entry.row.at) < since) continue;
      sawMcp ||= entry.row.wire === "mcp" || entry.row.event === "tools/call";
      known.see(entry.row);
      if (entry.row.event === LOST) lost++;
      if (diagnoser) await showTurns(diagnoser.add(entry));
      yield entry;
    }
    if (diagnoser) await showTurns(diagnoser.cutter.end());
  }
  for await (const call of callsIn(entries())) {
    if (!call.continues) calls++;
    for (const check of checks) check.see(call);
  }
  const results = checks.map((check, i) => ({
    name: check.name,
    source: expectations[i]!.source,
    ...judge(check.end(), { dropped, lost }, sawMcp),
  }));
  for (const [i, { called, notCalled, source }] of expectations.entries()) {
    const tool = called ?? notCalled;
    const doubt = tool !== undefined && results[i]!.status === "passed" && known.doubtOn(tool);
    if (doubt) warn(`${source}: ${doubt}`);
  }
  const count = (status: Status): number => results.filter((result) => result.status === status).length;
  return {
    ok: count("passed") === results.length,
    passed: count("passed"),
    failed: count("failed"),
    inconclusive: count("inconclusive"),
    calls,
    expectations: results,
    warnings,
  };
}

/** That something is absent from a trace proves nothing where the trace is incomplete, or is the wrong one. */
function judge(
  outcome: Outcome,
  { dropped, lost }: { dropped: number; lost: number },
  sawMcp: boolean,
): Pick<Result, "status" | "details"> {
  const { holds, settled, details } = outcome;
  if (lost > 0 && !settled) {
    const doubt = `${plural(lost, "row")} of the log cannot be read, which could change this.`;
    return { status: "inconclusive", details: [...details, doubt] };
  }
  if (dropped > 0 && !settled) {
    const doubt = `The lab has dropped ${plural(dropped, "row")}, which could change this. ` +
      "Verify its --log file, or raise --trace-mb.";
    return { status: "inconclusive", details: [...details, doubt] };
  }
  if (sawMcp) return { status: holds ? "passed" : "failed", details };
  const doubt = "The trace holds no MCP traffic at all. Is it the right file, lab and scope?";
  return { status: holds ? "inconclusive" : "failed", details: [...details, doubt] };
}
