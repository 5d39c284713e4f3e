import * as z from "zod";
import { isObject } from "../../base/json.ts";
import { checkPattern } from "../server/match.ts";

const name = z.string().min(1);

const CALL = z.strictObject({
  tool: name.describe("The server's name for the tool. A client's prefix or suffix is added as offered."),
  arguments: z.record(z.string(), z.unknown()).optional().describe("The arguments, as they are."),
});

const pattern = z.record(z.string(), z.unknown());

export function checkTextPattern(given: unknown, context: z.RefinementCtx): void {
  if (isObject(given) && !Object.keys(given).some((key) => /^\$(?!\$)/.test(key))) {
    context.addIssue({ code: "custom", message: "expected text or an operator, such as {$regex: …}" });
  }
  checkPattern(given, context);
}

export const MODEL_REPLY = z.strictObject({
  user: z.union([z.string(), pattern], { error: "expected text or {$regex: …}" })
    .superRefine(checkTextPattern).optional()
    .describe("Text that the user's last message contains, in any case, or a pattern such as {$regex: …}."),
  afterTool: name.optional()
    .describe("Reply once this tool's result is back. Without it, reply to the user's message itself."),
  error: z.union([z.boolean(), z.string(), pattern], { error: "expected true, false, text or {$regex: …}" })
    .superRefine(checkTextPattern).optional()
    .describe(
      "With afterTool: whether the tool failed, or text that its error contains, or a pattern for that.",
    ),
  result: z.union([z.string(), pattern, z.array(z.unknown())], { error: "expected text or a pattern" })
    .superRefine(checkPattern).optional()
    .describe(
      "With afterTool: text that the result contains, in any case, or a pattern for its text or its JSON.",
    ),
  onlyFor: z.literal("chat").optional()
    .describe(
      "Only the lab's own chat client gets this reply. A downloaded turn has such replies beside its recording.",
    ),
  calls: z.array(CALL).min(1).optional().describe("The tool calls that the model makes."),
  text: z.string().optional().describe("What the model says."),
}).refine(({ calls, text }) => calls !== undefined || text !== undefined, {
  error: "the reply is empty. Give calls, text or both",
}).refine(({ afterTool, error, result }) => afterTool !== undefined || (error ?? result) === undefined, {
  error: "error and result say what a tool gave back. Name that tool with afterTool",
});

export type ScriptedReply = z.output<typeof MODEL_REPLY>;
