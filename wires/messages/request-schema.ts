import * as z from "zod";
import { valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { ApiError } from "../api-error.ts";

const object = z.record(z.string(), z.unknown(), { error: "Input should be a valid dictionary" });
const id = z.string().regex(/^[a-zA-Z0-9_-]+$/, { error: "String should match pattern '^[a-zA-Z0-9_-]+$'" });

/** Text is short for one text block. */
function blocks<Block>(block: z.ZodType<Block>): z.ZodType<Block[]> {
  const asBlocks = (text: unknown): unknown =>
    typeof text !== "string" ? text : text ? [{ type: "text", text }] : [];
  return z.preprocess(asBlocks, z.array(block, { error: "Input should be a string or a valid list" }));
}

/** The provider adds types often, so one that is not listed passes. */
function typed(shapes: Record<string, z.ZodType>, implied?: string): z.ZodType<Typed> {
  const type = implied ? z.string().nullish().transform((given) => given ?? implied) : z.string();
  return z.looseObject({ type }).superRefine((value, context) => {
    const shape = Object.hasOwn(shapes, value.type) ? shapes[value.type] : undefined;
    for (const issue of shape?.safeParse(value).error?.issues ?? []) context.addIssue({ ...issue });
  });
}

/** What another API's client sends. */
const foreign = z.object({ type: z.never({ error: "Input tag does not match any of the expected tags" }) });

const block = typed({
  text: z.object({ text: z.string() }),
  image: z.object({ source: object }),
  thinking: z.object({ thinking: z.string(), signature: z.string() }),
  tool_use: z.object({ id, name: z.string().min(1), input: object }),
  tool_result: z.object({
    tool_use_id: id,
    content: blocks(typed({ text: z.object({ text: z.string() }), resource: foreign, audio: foreign }))
      .nullish(),
  }),
  image_url: foreign,
  input_text: foreign,
});

const tool = typed({
  custom: z.object({ name: z.string(), description: z.string().nullish(), input_schema: object }),
  function: foreign,
}, "custom");

const format = z.object({ type: z.literal("json_schema"), schema: object }).nullish();

/** What `count_tokens` takes. Fields that are not named here are ignored. */
export const PROMPT = z.object({
  model: z.string().min(1),
  messages: z.array(z.object({ role: z.enum(["user", "assistant", "system"]), content: blocks(block) }))
    .min(1, { error: "at least one message is required" }),
  system: blocks(z.object({ type: z.literal("text"), text: z.string() })).nullish(),
  tools: z.array(tool).nullish(),
  tool_choice: z.discriminatedUnion("type", [
    z.object({ type: z.enum(["auto", "any", "none"]), disable_parallel_tool_use: z.boolean().nullish() }),
    z.object({ type: z.literal("tool"), name: z.string(), disable_parallel_tool_use: z.boolean().nullish() }),
  ]).nullish(),
  thinking: typed({ enabled: z.object({ budget_tokens: z.int().min(1024) }) }).nullish(),
  mcp_servers: z.array(z.object({ name: z.string(), url: z.string() })).nullish(),
  output_config: z.object({ format }).nullish(),
  output_format: format,
});

export const MESSAGES_REQUEST = PROMPT.extend({
  max_tokens: z.int().min(0),
  stream: z.boolean().nullish(),
  stop_sequences: z.array(z.string()).nullish(),
  temperature: z.number().min(0).max(1).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
});

export type Typed = { type: string } & Record<string, unknown>;
export type MessagesPrompt = z.output<typeof PROMPT>;
export type MessagesRequest = z.output<typeof MESSAGES_REQUEST>;

/** Refuses a body that does not have the shape, in Anthropic's words. */
export function readShape<Shape>(schema: z.ZodType<Shape>, body: unknown): Shape {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  const given = valueAt(body, path);
  if (path.length === 0) throw new ApiError(`The request body must be a JSON object, got ${quote(given)}.`);
  const problem = given === undefined ? "Field required" : `${message} (got ${quote(given)})`;
  throw new ApiError(`${path.join(".")}: ${problem}`);
}
