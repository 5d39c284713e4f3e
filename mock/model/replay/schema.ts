import * as z from "zod";
import { checkTextPattern } from "../script-schema.ts";

const name = z.string().min(1);
const TEXT = z.union([z.string(), z.record(z.string(), z.unknown())], {
  error: "expected text or a pattern, such as {$contains: …}",
}).superRefine(checkTextPattern);

const CALL = z.strictObject({
  tool: z.string().describe("The name under which the agent offers the tool."),
  namespace: name.optional().describe("Where several namespaces have a tool of that name."),
  arguments: z.union([z.record(z.string(), z.unknown()), z.string()], { error: "expected an object or text" })
    .optional().describe("An object, or the text exactly as the model wrote it."),
});

export const REPLAYED_ODDITIES = [
  "delta_without_index",
  "index_reused",
  "call_without_id",
  "stop_finish",
  "arguments_not_text",
] as const;

const FIELDS = z.strictObject({
  system: TEXT.optional().describe("The instructions from here on. Without such a step, any."),
  tools: z.array(z.string()).optional()
    .describe("The tools that must be on offer from here on. An empty list means that none is."),
  user: TEXT.optional().describe("What the user says."),
  media: z.int().min(1).optional().describe("With user: how many images, sounds and files it holds."),
  tool: z.string().optional().describe("The result of the next call of this tool goes to the model."),
  result: TEXT.nullable().optional().describe("With tool: the result. Without it, any. Null means none."),
  assistant: TEXT.optional().describe("A message of the model that is only history, and is not replayed."),
  reply: z.string().optional().describe("What the model answers to all that stands above."),
  calls: z.array(CALL).min(1).optional().describe("With reply or assistant: the tool calls."),
  reasoning: z.string().optional().describe("With reply: the model's thinking."),
  finish: z.literal("length").optional().describe("With reply: it was cut off at the token limit."),
  oddity: z.enum(REPLAYED_ODDITIES).optional().describe(
    "With reply: what was odd about its calls' envelope.",
  ),
  status: z.int().min(400).max(599).optional()
    .describe("With reply: the endpoint refused with this HTTP status, and reply is its message."),
});

/** The key that names each kind of step, and the keys that may go with it. */
const OPTIONS: Record<string, string[]> = {
  system: [],
  tools: [],
  user: ["media"],
  tool: ["result"],
  assistant: ["calls"],
  reply: ["calls", "reasoning", "finish", "oddity", "status"],
};

const STEP = FIELDS.superRefine((step, context) => {
  const keys = Object.keys(step);
  const kind = keys.find((key) => Object.hasOwn(OPTIONS, key));
  if (!kind) {
    const message = `a step needs one of ${Object.keys(OPTIONS).join(", ")}`;
    return context.addIssue({ code: "custom", message });
  }
  const allowed = step.status && kind === "reply" ? ["status"] : OPTIONS[kind]!;
  for (const key of keys.filter((key) => key !== kind && !allowed.includes(key))) {
    const remedy = Object.hasOwn(OPTIONS, key) ? "Make it a step of its own" : "Remove it";
    const other = OPTIONS[kind]!.includes(key) ? "status" : kind;
    context.addIssue({
      code: "custom",
      path: [key],
      message: `"${key}" does not go with "${other}". ${remedy}`,
    });
  }
});

export const CONVERSATION = z.strictObject({
  ignoreContext: z.boolean().optional()
    .describe("Compare the user's words without the context that a coding agent puts around them."),
  steps: z.array(STEP).refine((steps) => steps.some(({ reply }) => reply !== undefined), {
    error: "a conversation needs a step with reply",
  }).describe("What the agent sent and the model replied, in order."),
});

export type RecordedCall = z.output<typeof CALL>;
export type ConversationStep = z.output<typeof STEP>;
export type TextPattern = z.output<typeof TEXT>;
export type Conversation = z.output<typeof CONVERSATION>;
/** `sources` has the `file:line` of each step. */
export type LocatedConversation = Conversation & { sources: string[] };
