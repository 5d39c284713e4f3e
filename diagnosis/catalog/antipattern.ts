import type { Stage } from "../diagnosis.ts";

export interface Antipattern {
  stage: Stage;
  meaning: string;
  /** How it shows on the wire. */
  sign: string;
  fix: string;
}

export type Entries = Record<string, Omit<Antipattern, "stage">>;

export function atStage<Table extends Entries>(
  stage: Stage,
  table: Table,
): Record<keyof Table, Antipattern> {
  const entries = Object.entries(table).map(([id, entry]) => [id, { stage, ...entry }]);
  return Object.fromEntries(entries);
}
