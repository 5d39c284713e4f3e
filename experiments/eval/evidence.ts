import * as z from "zod";
import { ARGUMENTS_PATTERN } from "../../mock/server/match.ts";
import { STAGES } from "../../diagnosis/diagnosis.ts";

const jsonObject = z.record(z.string(), z.unknown());

const MADE_CALL = z.object({
  name: z.string(),
  arguments: z.unknown().optional(),
  /** As `chat` reports it. A trace that does not show the server gives `unseen`. */
  outcome: z.enum(["success", "error", "failed", "unusable", "dropped", "unseen"]),
  /** The tool's input schema. Absent where the model was offered no such tool. */
  schema: jsonObject.optional(),
  /** Which reply of the model made it, from 0. */
  round: z.int().optional(),
  /** The catalog had no answer for it, so the lab made one up. */
  made_up: z.boolean().optional(),
});

/** What happened in a trial, apart from any judgment of it. It is kept in the trial's row, for `eval replay`. */
export const EVIDENCE = z.object({
  prompt: z.string(),
  answer: z.string().nullable(),
  /** In their order, and with those made through `catalog_call` unwrapped. Searches are left out. */
  calls: z.array(MADE_CALL),
  strict: z.boolean(),
  /** The first stage that `why` found broken. */
  broken: z.object({ stage: z.enum(STAGES), antipattern_id: z.string().nullable(), detail: z.string() })
    .optional(),
  /** The endpoint gave no usable reply. */
  failure: z.object({ message: z.string(), status: z.number().optional() }).optional(),
});

export const EXPECTATION = z.object({
  expected: z.array(z.object({ name: z.string(), arguments: ARGUMENTS_PATTERN.optional() })),
  /** Tools whose calls neither help nor harm. */
  allow: z.array(z.string()).default([]),
});

export type MadeCall = z.output<typeof MADE_CALL>;
export type Evidence = z.output<typeof EVIDENCE>;
export type Expectation = z.output<typeof EXPECTATION>;
