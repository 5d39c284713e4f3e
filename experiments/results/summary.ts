import { z } from "zod";
import { toolTextSchema, trialSchema } from "./trial.ts";

const count = z.int().nonnegative();
const figure = z.number().nullable();
const name = z.string().nullable();
const factors = trialSchema.shape.cell;

/** The mean of the cases' own rates, with its 95% interval. Null where there is no case. */
const estimate = z.object({ cases: count, rate: figure, low: figure, high: figure });
const measure = z.object({ n: count, count, ...estimate.shape });
const names = z.array(z.string());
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
  by_case: z.array(z.object({
    case: z.string(),
    outcomes: z.string().regex(/^[PFEI]*$/),
    expected: names.optional(),
    /** The most common way in which it failed. */
    failure: z.object({ prompt: z.string().optional(), called: names, detail: name })
      .optional(),
  })),
  /** A key of `catalogs`. */
  catalog_id: z.string().optional(),
});

/** `called` is null where the results do not say. */
const flipSide = z.object({ passed: count, called: names.nullable(), detail: name.optional() });
const flip = z.object({
  case: z.string(),
  prompt: z.string().optional(),
  /** The repeats that both sides scored. */
  n: count,
  from: flipSide,
  to: flipSide,
  /** Those that were expected, and those that were called in their place. */
  tools: z.array(
    z.object({ expected: z.boolean(), from: toolTextSchema.nullable(), to: toolTextSchema.nullable() }),
  ),
});
const flips = z.object({ gained: z.array(flip), lost: z.array(flip) });
const verdict = z.enum(["better", "worse", "no detectable difference"]);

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
  verdict,
  /** Without a detectable difference: the largest one that the interval allows. */
  could_miss: figure,
  /** Without a detectable difference: about how many cases would detect one of this size. */
  cases_needed: figure.optional(),
  /** For two cells that differ in their catalog, and for a run's only comparison. */
  flips: flips.optional(),
});

const baselineChange = z.object({
  /** A position in `cells`, or null for all of them together. */
  cell: count.nullable(),
  ...comparison.pick({
    cases: true,
    difference: true,
    adjusted_p: true,
    verdict: true,
    cases_needed: true,
    flips: true,
  }).shape,
});

const gate = z.object({
  gate: z.enum(["min-pass", "baseline"]),
  status: z.enum(["passed", "failed", "unsettled"]),
  reasons: z.array(z.string()),
  changes: z.array(baselineChange).optional(),
});

/** What `--json` prints. docs/statistics.md describes each field. */
export const summarySchema = z.object({
  v: z.literal(1),
  title: z.string(),
  run: z.record(z.string(), z.unknown()),
  ...totals,
  missing: count,
  /** Failed trials that were right until they got an answer that the lab had made up. */
  after_made_up: count.optional(),
  cells: z.array(cell),
  comparisons: z.array(comparison),
  failures: z.array(failure),
  confusion: z.array(confusion),
  gates: z.array(gate),
  catalogs: z.record(z.string(), z.array(toolTextSchema)).optional(),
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
export type Flip = z.output<typeof flip>;
export type Flips = z.output<typeof flips>;
export type BaselineChange = z.output<typeof baselineChange>;
export type Gate = z.output<typeof gate>;

/** All that a comparison needs of a cell. */
export type CellOutcomes = Pick<Cell, "factors" | "by_case">;
