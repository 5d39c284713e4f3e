import { z } from "zod";
import { trialSchema } from "./trial.ts";

const count = z.int().nonnegative();
const figure = z.number().nullable();
const name = z.string().nullable();
const factors = trialSchema.shape.cell;

/** The mean of the cases' own rates, with its 95% interval. Null where there is no case. */
const estimate = z.object({ cases: count, rate: figure, low: figure, high: figure });
const measure = z.object({ n: count, count, ...estimate.shape });
const confusion = z.object({ expected: name, called: name, count });
const failure = z.object({
  stage: name,
  antipattern_id: name,
  count,
  example: z.object({ case: z.string(), detail: name }),
});

/** `n` counts the trials that passed or failed. */
const totals = { n: count, passed: count, endpoint_errors: count, inconclusive: count };

const cell = z.object({
  factors,
  ...totals,
  ...estimate.shape,
  pass_k: z.array(z.object({ k: count, ...estimate.shape })),
  right_tool: measure,
  invented_tool: measure,
  schema_valid: measure,
  server_accepted: measure,
  rightly_no_call: measure,
  mean_input_tokens: figure,
  mean_output_tokens: figure,
  median_latency_ms: figure,
  p95_latency_ms: figure,
  failures: z.array(failure),
  confusion: z.array(confusion),
  /** A letter for each repeat, in order: Pass, Fail, Endpoint error, Inconclusive. */
  by_case: z.array(z.object({ case: z.string(), outcomes: z.string().regex(/^[PFEI]*$/) })),
});

const comparison = z.object({
  /** The values of the factors that differ. */
  from: factors,
  to: factors,
  /** Positions in `cells`. Null where it pools all the pairs of cells that differ in this way. */
  cells: z.tuple([count, count]).nullable(),
  cases: count,
  /** `to` minus `from`. */
  difference: z.number(),
  low: z.number(),
  high: z.number(),
  p: z.number(),
  adjusted_p: z.number(),
  verdict: z.enum(["better", "worse", "no detectable difference"]),
  /** Without a detectable difference: the largest one that the interval allows. */
  could_miss: figure,
});

const gate = z.object({
  gate: z.enum(["min-pass", "baseline"]),
  status: z.enum(["passed", "failed", "unsettled"]),
  reasons: z.array(z.string()),
});

/** What `--json` prints. docs/statistics.md describes each field. */
export const summarySchema = z.object({
  v: z.literal(1),
  title: z.string(),
  run: z.record(z.string(), z.unknown()),
  ...totals,
  missing: count,
  cells: z.array(cell),
  comparisons: z.array(comparison),
  failures: z.array(failure),
  confusion: z.array(confusion),
  gates: z.array(gate),
}).refine(
  ({ cells, comparisons }) => comparisons.every((one) => one.cells?.every((at) => at < cells.length) ?? true),
  { path: ["comparisons"], message: "one names a cell that is not there" },
);

export type Summary = z.output<typeof summarySchema>;
export type Cell = z.output<typeof cell>;
export type Estimate = z.output<typeof estimate>;
export type Comparison = z.output<typeof comparison>;
export type Confusion = z.output<typeof confusion>;
export type Failure = z.output<typeof failure>;
export type Gate = z.output<typeof gate>;

/** All that a comparison needs of a cell. */
export type CellOutcomes = Pick<Cell, "factors" | "by_case">;
