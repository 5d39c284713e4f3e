import * as z from "zod";
import { checkPattern } from "../server/match.ts";

const name = z.string().min(1);

const CALL = z.strictObject({
  tool: name.describe("The server's name for the tool. A client's prefix or suffix is added as offered."),
  arguments: z.record(z.string(), z.unknown()).optional().describe("The arguments, as they are."),
});

export const MODEL_REPLY = z.strictObject({
  user: z.union([z.string(), z.record(z.string(), z.unknown())], { error: "expected text or {$regex: …}" })
    .superRefine((pattern, context) => {
      if (typeof pattern !== "string" && !Object.keys(pattern).some((key) => /^\$(?!\$)/.test(key))) {
        context.addIssue({ code: "custom", message: "expected text or an operator, such as {$regex: …}" });
      }
      checkPattern(pattern, context);
    }).optional()
    .describe("Text that the user's last message contains, in any case, or a pattern such as {$regex: …}."),
  afterTool: name.optional()
    .describe("Reply once this tool's result is back. Without it, reply to the user's message itself."),
  calls: z.array(CALL).min(1).optional().describe("The tool calls that the model makes."),
  text: z.string().optional().describe("What the model says."),
}).refine(({ calls, text }) => calls !== undefined || text !== undefined, {
  error: "the reply is empty. Give calls, text or both",
});

export type ScriptedReply = z.output<typeof MODEL_REPLY>;
