import type { Stage } from "../diagnosis.ts";

export interface Antipattern {
  stage: Stage;
  meaning: string;
  fix: string;
}

/** The comment above each entry says how it shows on the wire. */
export type Entries = Record<string, Omit<Antipattern, "stage">>;

export function atStage<Table extends Entries>(
  stage: Stage,
  table: Table,
): Record<keyof Table, Antipattern> {
  const entries = Object.entries(table).map(([id, entry]) => [id, { stage, ...entry }]);
  return Object.fromEntries(entries);
}
