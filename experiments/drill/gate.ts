import * as z from "zod";
import { readDataFile, valueError } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type Outcome, OUTCOMES, rankOf } from "./outcome.ts";

const SAVED = z.object({
  rows: z.array(z.object({ name: z.string(), outcome: z.enum(Object.keys(OUTCOMES) as Outcome[]) })).min(
    1,
    "expected at least one row",
  ),
});

type SavedRow = z.output<typeof SAVED>["rows"][number];

/** How a drill compares with a saved one. */
export interface Gate {
  status: "passed" | "failed" | "unsettled";
  /** The rows that decided a status other than `passed`. */
  reasons: string[];
  /** The other changes. */
  notes: string[];
}

export async function readBaseline(path: string): Promise<SavedRow[]> {
  const file = await readDataFile(path);
  const { v, event } = asObject(file.value);
  if (event !== "drill" || v !== 1) {
    const what = event === "drill"
      ? `its version is ${quote(v)}, and this program reads 1`
      : "it is not the result of a drill";
    throw new UserError(`Cannot use ${path} as a baseline: ${what}. Save one with drill --out FILE.`);
  }
  const { data, error } = SAVED.safeParse(file.value);
  if (error) throw valueError(file, error.issues[0]!.path, error.issues[0]!.message);
  return data.rows;
}

/** A row fails if it is worse than it was. One that has no saved outcome fails if it hung or ended silently. */
export function compare(rows: SavedRow[], saved: SavedRow[], only?: string[]): Gate {
  const [worse, open, notes]: [string[], string[], string[]] = [[], [], []];
  for (const { name, outcome } of rows) {
    const before = saved.find((row) => row.name === name)?.outcome;
    if (outcome === before) continue;
    const bar = before === undefined || before === "inconclusive" ? "error" : before;
    const list = outcome === "inconclusive" ? open : rankOf(outcome) > rankOf(bar) ? worse : notes;
    list.push(`${name}: ${OUTCOMES[outcome]} (before: ${before ? OUTCOMES[before] : "not run"}).`);
  }
  for (const { name } of only ? [] : saved) {
    if (!rows.some((row) => row.name === name)) {
      notes.push(`${name}: it can no longer bite, and was not run.`);
    }
  }
  const status = worse.length > 0 ? "failed" : open.length > 0 ? "unsettled" : "passed";
  return { status, reasons: [...worse, ...open], notes };
}
