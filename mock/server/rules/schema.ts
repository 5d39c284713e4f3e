import * as z from "zod";
import { ARGUMENTS_PATTERN } from "../match.ts";
import { placeholderProblem, placeholdersIn } from "./placeholders.ts";

/** The answers that may hold placeholders. */
export const TEMPLATES = ["data", "text", "content", "error", "rpcError"] as const;
const ANSWERS = [...TEMPLATES, "result", "passThrough"] as const;

const name = z.string().min(1);
const count = z.int().min(1);

const MAX_MS = 60 * 60_000;

const TASK = z.strictObject({
  ms: z.int().min(0).max(MAX_MS).optional().describe("How long the call takes."),
  pollMs: count.max(MAX_MS).optional().describe("How often the client is told to poll. Default: 250"),
  ttlMs: count.max(MAX_MS).optional().describe(
    "How long the task is kept. With less than ms, it expires unfinished.",
  ),
  message: z.string().optional().describe("The status message while it works."),
  cancelled: name.optional().describe(
    "In place of an answer: the server cancels the task, and gives this reason.",
  ),
});

const FIELDS = z.strictObject({
  tool: name.describe("The tool whose calls this rule answers."),
  arguments: ARGUMENTS_PATTERN.optional().describe(
    "A deep subset of the arguments. Operators: $regex, $contains, $in, $not, $exists, $gt, $gte, $lt, $lte.",
  ),
  exact: z.boolean().optional().describe("Match only where there are no further arguments."),
  call: count.optional().describe("Match only the nth call of this tool."),
  times: count.optional().describe("The rule is used up after so many matches."),
  state: name.optional().describe('Match only in this scenario state. A scenario begins in "start".'),
  setState: name.optional().describe("The scenario state after this rule has matched."),
  requires: z.array(name).optional().describe("Match only once rules have set all of these flags."),
  unless: z.array(name).optional().describe("Match only while no rule has set any of these flags."),
  sets: name.optional().describe("The flag that this rule sets when it matches, as a write does."),
  data: z.unknown().optional().describe(
    "Answer with this JSON, as text and as structured content. {{arguments.id}} stands for an argument.",
  ),
  text: z.string().optional().describe("Answer with this text."),
  content: z.array(z.looseObject({ type: name })).optional().describe("Answer with these content blocks."),
  error: z.string().optional().describe("Answer with an isError result that has this text."),
  rpcError: z.strictObject({ code: z.int(), message: z.string(), data: z.unknown().optional() }).optional()
    .describe("Answer with this JSON-RPC error."),
  result: z.record(z.string(), z.unknown()).optional()
    .describe("Answer with this whole result, verbatim and without placeholders."),
  passThrough: z.literal(true).optional().describe("Let the tool answer as it would without rules."),
  task: TASK.optional().describe("Run the call as a task, for a client that can take one."),
});

export const RULE = FIELDS.superRefine((rule, context) => {
  const given = ANSWERS.filter((key) => rule[key] !== undefined);
  if (rule.task?.cancelled !== undefined) {
    const message = `a task that is cancelled gives no answer. Remove ${given[0]} or task.cancelled`;
    if (given.length > 0) context.addIssue({ code: "custom", path: given.slice(0, 1), message });
  } else if (given.length !== 1) {
    const message = given.length === 0
      ? `the rule has no answer. Give one of ${ANSWERS.join(", ")}`
      : `the rule has both ${given[0]} and ${given[1]}. Keep one answer`;
    context.addIssue({ code: "custom", path: given.slice(1, 2), message });
  }
  for (const key of TEMPLATES) {
    for (const { path, name } of placeholdersIn(rule[key], [key])) {
      const message = placeholderProblem(name);
      if (message) context.addIssue({ code: "custom", path, message });
    }
  }
});

export type Rule = z.output<typeof RULE>;
