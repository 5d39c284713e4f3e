import * as z from "zod";
import { checkPattern } from "../server/match.ts";

const FAULTS = ["httpStatus", "delay", "hang", "truncatedJson", "droppedStream", "missingAnswer"] as const;
const OPTIONS = {
  status: "httpStatus",
  retryAfter: "httpStatus",
  message: "httpStatus",
  ms: "delay",
} as const;
const NTH = z.int().min(1);
const object = z.record(z.string(), z.unknown());

export const JUDGE_ENTRY = z.strictObject({
  question: z.string().optional().describe("The name of the question. Default: any"),
  state: z.union([z.string(), object], { error: "expected text or a pattern" }).superRefine(checkPattern)
    .optional().describe("Text that the state contains, in any case, or a pattern as in rules. Default: any"),
  call: z.union([NTH, z.array(NTH).min(1)], { error: "expected a number from 1, or a list of them" })
    .optional().describe("Which of the matching requests it applies to, counted from 1. Default: every one"),
  answer: z.union([z.boolean(), z.number(), z.string(), object], {
    error: "expected a probability, a label, a score, or some fields of an answer",
  }).optional().describe(
    "A probability, a label, a score, or some fields of an answer. The rest is filled in.",
  ),
  raw: z.unknown().optional().describe("Sent as the answer with no check, to plant a malformed one."),
  fault: z.enum(FAULTS, { error: `expected one of ${FAULTS.join(", ")}` }).optional(),
  status: z.int().min(400).max(599).optional().describe("httpStatus: the status. Default: 503"),
  retryAfter: z.int().min(0).optional().describe("httpStatus: the Retry-After header, in seconds"),
  message: z.string().optional().describe("httpStatus: the text of the error"),
  ms: z.number().min(0).max(86_400_000).optional().describe(
    "delay: how long, in milliseconds. Default: 1000",
  ),
}).superRefine((entry, context) => {
  if ([entry.answer, entry.raw, entry.fault].filter((part) => part !== undefined).length !== 1) {
    context.addIssue({ code: "custom", message: 'give exactly one of "answer", "raw" and "fault"' });
  }
  for (const [key, fault] of Object.entries(OPTIONS)) {
    if (!(key in entry) || entry.fault === fault) continue;
    context.addIssue({ code: "custom", path: [key], message: `it goes only with "fault: ${fault}"` });
  }
});

export type JudgeEntry = z.output<typeof JUDGE_ENTRY>;
