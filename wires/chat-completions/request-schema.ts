import * as z from "zod";

const object = z.record(z.string(), z.unknown());
const named = z.object({ name: z.string() });
const tokens = z.int().min(1).nullish();

const part = z.looseObject({ type: z.enum(["text", "image_url", "input_audio", "file", "refusal"]) })
  .refine(({ type, text }) => type !== "text" || typeof text === "string", {
    path: ["text"],
    error: "expected string",
  });
const content = z.union([z.string(), z.array(part)], {
  error: "expected a string or an array of content parts",
});

const call = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("function"),
    id: z.string(),
    function: z.object({ name: z.string().regex(/^[a-zA-Z0-9_-]+$/), arguments: z.string() }),
  }),
  z.object({ type: z.literal("custom"), id: z.string(), custom: named }),
]);

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer", "user"]), content }),
  z.object({
    role: z.literal("assistant"),
    content: content.nullish(),
    tool_calls: z.array(call).min(1).nullish(),
  }),
  z.object({ role: z.literal("tool"), content, tool_call_id: z.string() }),
  z.object({ role: z.literal("function"), name: z.string() }),
]);

const tool = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("function"),
    function: named.extend({
      description: z.string().nullish(),
      parameters: object.nullish(),
      strict: z.boolean().nullish(),
    }),
  }),
  z.object({ type: z.literal("custom"), custom: named }),
]);

const toolChoice = z.union([
  z.enum(["none", "auto", "required"]),
  z.object({ type: z.literal("function"), function: named }),
  z.object({ type: z.literal("custom"), custom: named }),
  z.object({
    type: z.literal("allowed_tools"),
    allowed_tools: z.object({
      mode: z.enum(["auto", "required"]),
      tools: z.array(z.object({ function: named.optional() })),
    }),
  }),
], { error: 'expected "none", "auto", "required" or {"type": "function", "function": {"name": …}}' });

/** Fields that are not named here are ignored, since each compatible server has some of its own. */
export const CHAT_REQUEST = z.object({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(tool).min(1).nullish(),
  functions: z.null({ error: "the mock model takes tools, not this deprecated field" }).optional(),
  tool_choice: toolChoice.nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  max_tokens: tokens,
  max_completion_tokens: tokens,
  n: z.int().min(1).max(128).nullish(),
  stop: z.union([z.string(), z.array(z.string())], { error: "expected a string or strings" }).nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  response_format: z.discriminatedUnion("type", [
    z.object({ type: z.enum(["text", "json_object"]) }),
    z.object({
      type: z.literal("json_schema"),
      json_schema: named.extend({ schema: object.optional(), strict: z.boolean().nullish() }),
    }),
  ]).nullish(),
});

export type ChatRequest = z.output<typeof CHAT_REQUEST>;
