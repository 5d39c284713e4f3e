import type { Stage } from "../../diagnosis/diagnosis.ts";
import { type DrillCase, hasFired } from "./cases.ts";
import { fixOf } from "./fix.ts";
import type { Gate } from "./gate.ts";
import { judge, type Judgment, type Outcome, OUTCOMES } from "./outcome.ts";
import type { DrillRun } from "./run.ts";

/** What `--json` prints and `--out` saves. docs/drill.md describes each field. */
export interface DrillResult {
  v: 1;
  event: "drill";
  command: string[];
  counts: Record<Outcome, number>;
  rows: DrillRow[];
  gate?: Gate;
}

export interface DrillRow extends Omit<DrillCase, "faults">, Judgment {
  fired: boolean;
  exit_code: number | null;
  /** What `why` blames, or else warns of. */
  stage: Stage | null;
  antipattern_id: string | null;
  fix: string | null;
  repeat: string;
  trace: string;
}

export function rowOf(
  planted: DrillCase,
  run: DrillRun,
  healthy: DrillRun,
  where: Pick<DrillRow, "repeat" | "trace">,
): DrillRow {
  const { name, kind, description } = planted;
  const judgment = judge(planted, run, healthy);
  const usual = healthy.turns.flatMap(({ diagnosis }) =>
    diagnosis.warnings.map((warning) => warning.antipattern_id)
  );
  const diagnoses = run.turns.map(({ diagnosis }) => diagnosis);
  const broken = diagnoses.find(({ verdict }) => verdict === "ANTIPATTERN");
  const found = broken ??
    diagnoses.flatMap(({ warnings }) => warnings).find((warning) => !usual.includes(warning.antipattern_id));
  return {
    name,
    kind,
    description,
    ...judgment,
    fired: hasFired(planted, run),
    exit_code: run.code,
    stage: found?.stage ?? null,
    antipattern_id: found?.antipattern_id ?? null,
    fix: fixOf(planted, judgment.outcome, run),
    ...where,
  };
}

export function resultOf(command: string[], rows: DrillRow[], gate?: Gate): DrillResult {
  const counts = Object.keys(OUTCOMES).map((
    name,
  ) => [name, rows.filter(({ outcome }) => outcome === name).length]);
  return { v: 1, event: "drill", command, counts: Object.fromEntries(counts), rows, gate };
}
