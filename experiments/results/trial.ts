import { z } from "zod";

/** The factor that plots put on the x axis: how many tools the catalog held. */
export const SIZE_FACTOR = "tools";

export const CATALOG_FACTOR = "catalog";

/** What a model reads of a tool. Nested arguments are named by their path, as in `filter.state`. */
export const toolTextSchema = z.object({
  name: z.string(),
  /** The name by which the cases know it, where the catalog has another. */
  was: z.string().optional(),
  description: z.string(),
  arguments: z.record(z.string(), z.string()).optional(),
});

/** Null where it does not apply, which leaves the trial out of that measure's rate. */
const measure = z.boolean().nullable().default(null);
const amount = z.number().nonnegative().nullable().default(null);
const label = z.string().nullable().default(null);
const calls = z.array(z.looseObject({ name: z.string(), arguments: z.unknown().optional() })).default([]);

/** One try of one case in one cell: a row of the JSONL output and of the resume journal. Other fields are kept. */
export const trialSchema = z.looseObject({
  v: z.literal(1),
  event: z.literal("trial"),
  /** The unit of the statistics. It is the same in every cell, so that cells can be compared case by case. */
  case: z.string(),
  /** From 0. */
  repeat: z.int().nonnegative(),
  /** The factors' values, as short labels: `{model: "a", prompt: "terse", tools: 250, search: false}`. */
  cell: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  /** Only `pass` and `fail` enter a rate. `inconclusive` is for a recording that cannot settle the case. */
  outcome: z.enum(["pass", "fail", "endpoint_error", "inconclusive"]),
  /** The expected tools were called, and no others. Null where the case expects no call. */
  right_tool: measure,
  /** Some call named a tool that was not offered. */
  invented_tool: measure,
  /** Every call's arguments fitted its schema as sent, before coercion. Null without a call. */
  schema_valid: measure,
  /** The server accepted every call. Null without a call, or without a server. */
  server_accepted: measure,
  /** No call was made. Null unless the case expects none. */
  rightly_no_call: measure,
  /** Empty where the case expects no call. */
  expected: calls,
  /** The calls that were scored, by the catalog's names. A search that led to them is not one. */
  calls,
  /** Sums over the trial's requests to the model. Null where the endpoint reported none. */
  input_tokens: amount,
  output_tokens: amount,
  latency_ms: amount,
  /** The first stage that broke, and how, as `why` names them. */
  stage: label,
  antipattern_id: label,
  /** One sentence on why it did not pass. */
  detail: label,
  /** It failed, but was right until it got an answer that the lab had made up. */
  after_made_up: z.boolean().optional(),
  /** What its tools were drawn from. */
  catalog: z.object({
    /** A hash of the definitions. */
    id: z.string(),
    size: z.int(),
    /** From the cases' names for tools to the catalog's. */
    renamed: z.record(z.string(), z.string()).optional(),
    /** Those that were expected or called. The first trial of a catalog also has all that are not built in. */
    tools: z.array(toolTextSchema),
  }).optional(),
});

export type Trial = z.output<typeof trialSchema>;
export type ToolText = z.output<typeof toolTextSchema>;
export type Factors = Trial["cell"];

export const MEASURES = [
  "right_tool",
  "invented_tool",
  "schema_valid",
  "server_accepted",
  "rightly_no_call",
] as const;
export type Measure = typeof MEASURES[number];

/** A trial from the fields that apply to it. The rest are null or empty. */
export function makeTrial(
  fields: Pick<Trial, "case" | "repeat" | "cell" | "outcome"> & Partial<Trial>,
): Trial {
  return trialSchema.parse({ v: 1, event: "trial", ...fields });
}

/** Equal for equal factor values, in whatever order they were written. */
export function cellKey(cell: Factors): string {
  return JSON.stringify(Object.entries(cell).sort(([a], [b]) => a < b ? -1 : 1));
}

/** Equal for two rows of the same try. Where there are several, the last one counts. */
export function trialKey(trial: Pick<Trial, "case" | "repeat" | "cell">): string {
  return JSON.stringify([trial.case, trial.repeat]) + cellKey(trial.cell);
}
