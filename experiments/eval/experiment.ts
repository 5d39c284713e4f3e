import { createHash } from "node:crypto";
import { UserError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Awaitable, Tool } from "../../mcp/catalog.ts";
import type { SearchOptions } from "../../tools/search/catalog.ts";
import type { ChatMessage } from "../../wires/client/types.ts";
import type { ModelCall } from "../bfcl/score.ts";
import type { Factors, Trial } from "../results/trial.ts";
import type { SuiteCatalog } from "./catalog/load.ts";
import type { Draw } from "./draw.ts";
import type { Evidence } from "./evidence.ts";
import type { Score } from "./score.ts";

const MAX_TRIALS = 100_000;

/** What a suite or a BFCL file comes to: every case is tried in every cell, `repeats` times. */
export interface Experiment {
  name: string;
  cells: Cell[];
  cases: Case[];
  repeats: number;
  seed: string;
  /** All else that decides the results: the cases as they were read, and the tools. */
  identity: unknown;
}

/** A model, without the means to reach it. */
export interface Contestant {
  label: string;
  name: string;
  url: string;
  /** Absent for the default API. */
  api?: string;
  params: JsonObject;
}

export interface Cell extends Pick<Draw, "size" | "distractors" | "position"> {
  factors: Factors;
  model: Contestant;
  /** Its label, where the suite gives labels. */
  catalog?: string;
  system?: string;
  strict: boolean;
  search: boolean;
}

/** What holds where no factor says otherwise. */
export const PLAIN_CELL = {
  size: 0,
  distractors: "random",
  position: "random",
  strict: false,
  search: false,
} as const;

export interface Case {
  id: string;
  prompt: string;
  /** What comes before the prompt. */
  history?: ChatMessage[];
  /** How often a model that does well is asked, and how often any may be. Search adds one to each. */
  rounds: { usual: number; most: number };
  /** What the tools are drawn from. A case of BFCL brings its own. */
  catalog?(cell: Cell): SuiteCatalog;
  tools(cell: Cell, repeat: number): Awaitable<Tool[]>;
  /** How `catalog_search` ranks, in a cell that has it. */
  search?: SearchOptions;
  /** `written` has the calls of the first reply, with their arguments as the model spelt them. */
  score(evidence: Evidence, written: ModelCall[], cell: Cell): Promise<Score>;
}

export interface Job {
  cell: Cell;
  task: Case;
  repeat: number;
  /** The first job of its catalog. */
  first: boolean;
}

/** Case by case, so that a run that is cut short still has the same cases in every cell. */
export function jobsOf({ cells, cases, repeats }: Experiment): Job[] {
  checkSize(cells.length, cases.length, repeats);
  const seen = new Set<string | undefined>();
  const isFirst = ({ catalog }: Cell): boolean => seen.size < seen.add(catalog).size;
  return Array.from({ length: repeats }).flatMap((_, repeat) =>
    cases.flatMap((task) => cells.map((cell) => ({ cell, task, repeat, first: isFirst(cell) })))
  );
}

export function checkSize(cells: number, cases: number, repeats: number): void {
  if (cells * cases * repeats <= MAX_TRIALS) return;
  throw new UserError(
    `${cells} cells × ${cases} cases × ${repeats} repeats is past the limit of ${MAX_TRIALS} trials. ` +
      "Use fewer repeats or factors, or --limit.",
  );
}

export function placeOf({ cell, task, repeat }: Job): Pick<Trial, "case" | "repeat" | "cell"> {
  return { case: task.id, repeat, cell: cell.factors };
}

/** Requests to the model, without retries. */
export function requestsOf(jobs: readonly Job[], kind: keyof Case["rounds"]): number {
  return jobs.reduce((sum, { cell, task }) => sum + task.rounds[kind] + Number(cell.search), 0);
}

/** Equal for two runs only where the trials of one may stand for those of the other, however many. */
export function fingerprintOf({ cells, seed, identity }: Experiment): string {
  return createHash("sha256").update(JSON.stringify([cells, seed, identity])).digest("hex").slice(0, 12);
}
