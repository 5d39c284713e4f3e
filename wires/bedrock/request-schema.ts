import * as z from "zod";
import { formatPath, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { ApiError } from "../api-error.ts";

const object = z.record(z.string(), z.unknown(), { error: "Provide a json object for the field" });

function identifier(pattern: string): z.ZodString {
  return z.string().max(64, "Member must have length less than or equal to 64")
    .regex(new RegExp(`^${pattern}$`), `Member must satisfy regular expression pattern: ${pattern}`);
}

const name = identifier("[a-zA-Z0-9_-]+");
const toolUseId = identifier("[a-zA-Z0-9_.:-]+");
const filled = z.string().min(1, "Member must have length greater than or equal to 1");

const block = z.looseObject({
  text: z.string().nullish(),
  toolUse: z.object({ toolUseId, name, input: object, type: z.string().nullish() }).nullish(),
  toolResult: z.object({
    toolUseId,
    content: z.array(z.object({ text: z.string().nullish(), json: object.nullish() })),
    status: z.enum(["success", "error"]).nullish(),
  }).nullish(),
  reasoningContent: z.object({
    reasoningText: z.object({ text: z.string(), signature: z.string().nullish() }).nullish(),
  }).nullish(),
});

const toolSpec = z.object({ name, description: filled.nullish(), inputSchema: z.object({ json: object }) });
const thinking = z.object({ type: z.string().nullish() }).nullish().catch(undefined);

/** Fields that are not named here are ignored. */
const CONVERSE_REQUEST = z.object({
  messages: z.array(z.object({ role: z.enum(["user", "assistant", "system"]), content: z.array(block) }))
    .nullish().transform((messages) => messages ?? []),
  system: z.array(z.object({ text: filled.nullish() })).nullish(),
  inferenceConfig: z.object({
    maxTokens: z.int().min(1).nullish(),
    stopSequences: z.array(filled).nullish(),
  }).nullish(),
  toolConfig: z.object({
    tools: z.array(z.looseObject({ toolSpec: toolSpec.nullish() }))
      .min(1, "Member must have length greater than or equal to 1"),
    toolChoice: z.object({ tool: z.object({ name }).nullish() }).nullish(),
  }).nullish(),
  additionalModelRequestFields: z.object({ thinking, reasoning_config: thinking }).nullish(),
});

export type ConverseBody = z.output<typeof CONVERSE_REQUEST>;

export function readConverseBody(body: unknown): ConverseBody {
  const parsed = CONVERSE_REQUEST.safeParse(body);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  const given = valueAt(body, path) ?? null;
  throw new ApiError(
    `1 validation error detected: Value ${quote(given)} at '${formatPath(path) || "body"}' ` +
      `failed to satisfy constraint: ${given === null ? "Member must not be null" : message}`,
  );
}
