import type { Level, SchemaChange } from "../../schema/compare/compare.ts";

export type { Level };

export interface Change extends SchemaChange {
  kind: "server" | "tool" | "resource" | "resourceTemplate" | "prompt" | "call";
  /** A name or URI. For a call, its tool and arguments. */
  name: string;
  /** Where two config files are compared: the entry. */
  server?: string;
}

/** A change, before it is known what it is of. */
export type Finding = SchemaChange;

/** What was compared, changed or not. */
export type Subject = Pick<Change, "kind" | "name" | "server">;

export interface CallsSummary {
  sent: number;
  /** How many values were left out because they change by themselves. */
  volatile: number;
  skipped: { name: string; reason: string }[];
}

export interface Comparison {
  subjects: Subject[];
  changes: Change[];
}

export interface DiffReport extends Record<Level, number> {
  v: 1;
  old: string;
  new: string;
  ok: boolean;
  changes: Change[];
  calls?: CallsSummary;
}

export const LEVELS: Level[] = ["breaking", "undecided", "compatible", "reworded"];

export function reportOf(
  labels: { old: string; new: string },
  found: Change[],
  { strict = false, calls }: { strict?: boolean; calls?: CallsSummary },
): DiffReport {
  // A changed result is first, since nothing else would have shown it.
  const rank = ({ level, kind }: Change): number => LEVELS.indexOf(level) * 2 + Number(kind !== "call");
  const changes = found.toSorted((a, b) => rank(a) - rank(b));
  const counts = Object.fromEntries(
    LEVELS.map((level) => [level, changes.filter((change) => change.level === level).length]),
  ) as Record<Level, number>;
  return {
    v: 1,
    ...labels,
    ok: counts.breaking === 0 && !(strict && counts.undecided > 0),
    ...counts,
    changes,
    calls,
  };
}
