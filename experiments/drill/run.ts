import { type Diagnosed, diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import type { TrackedCall } from "../../diagnosis/checks/tracked-call.ts";
import type { TraceEntry } from "../../trace/read/read-trace.ts";
import type { Row } from "../../trace/row.ts";
import type { QuirkEntry } from "../../wires/mock-api.ts";
import type { Round } from "../../wires/round.ts";

/** How a program ended. */
export interface Ending {
  /** Null where it was ended at its time limit. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  endedAt: number;
}

/** All that one run of the program left. */
export interface DrillRun extends Ending {
  rows: Row[];
  turns: Diagnosed[];
  /** The quirks that changed a reply. In the healthy run, those that would have. */
  quirks: QuirkEntry[];
  /** In the healthy run, the report on the mock files' expectations, where one was not met. */
  unmet?: string;
}

export async function drillRun(
  ending: Ending,
  entries: TraceEntry[],
  quirks: QuirkEntry[],
): Promise<DrillRun> {
  const rows = entries.map(({ row }) => row);
  return { ...ending, rows, quirks, turns: await Array.fromAsync(diagnoseEntries(entries)) };
}

export function roundsOf({ turns }: DrillRun): Round[] {
  return turns.flatMap(({ turn }) => turn.steps.map(({ exchange }) => exchange.round));
}

export function callsOf({ turns }: DrillRun): TrackedCall[] {
  return turns.flatMap(({ exam }) => exam.trackedCalls);
}
