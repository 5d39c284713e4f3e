import * as z from "zod";
import { isObject, valueAt } from "../../base/json.ts";
import { ApiError } from "../api-error.ts";

// Each error is the Go type that Ollama wants there.
const text = z.string("string").nullish();
const flag = z.boolean("bool").nullish();

function listOf<Item extends z.ZodType>(
  item: Item,
  type: string,
): z.ZodOptional<z.ZodNullable<z.ZodArray<Item>>> {
  return z.array(item, `[]${type}`).nullish();
}

const call = z.object({
  function: z.object({
    name: text,
    arguments: z.object({}, "api.ToolCallFunctionArguments").nullish(),
  }, "api.ToolCallFunction").nullish(),
}, "api.ToolCall");

const message = z.object({
  role: text,
  content: text,
  thinking: text,
  images: listOf(text, "api.ImageData"),
  tool_calls: listOf(call, "api.ToolCall"),
}, "api.Message");

const property = z.object(
  { description: text, enum: listOf(z.unknown(), "interface {}") },
  "api.ToolProperty",
);

const tool = z.object({
  function: z.object({
    name: text,
    description: text,
    parameters: z.object({
      type: text,
      required: listOf(text, "string"),
      properties: z.record(z.string(), property.nullable(), "map[string]api.ToolProperty").nullish(),
    }, "api.ToolFunctionParameters").nullish(),
  }, "api.ToolFunction").nullish(),
}, "api.Tool");

/** Ollama checks types and little else: it takes any name for a tool, and results in any order. */
const CHAT_REQUEST = z.object({
  model: text,
  messages: listOf(message, "api.Message"),
  tools: listOf(tool, "api.Tool"),
  stream: flag,
  think: z.union([z.boolean(), z.string()], "api.ThinkValue").nullish(),
  format: z.unknown().optional(),
  options: z.object({
    num_predict: z.number("int").nullish(),
    stop: z.array(z.string("string"), "[]string").nullish(),
  }, "map[string]interface {}").nullish(),
}, "api.ChatRequest");

export function readOllamaBody(body: unknown): z.output<typeof CHAT_REQUEST> & { model: string } {
  const parsed = CHAT_REQUEST.safeParse(body);
  if (!parsed.success) {
    const { path, message: type } = parsed.error.issues[0]!;
    const given = valueAt(body, path);
    const kind = Array.isArray(given) ? "array" : (typeof given).replace("boolean", "bool");
    const field = ["ChatRequest", ...path.filter((key) => typeof key === "string")].join(".");
    throw new ApiError(`json: cannot unmarshal ${kind} into Go struct field ${field} of type ${type}`);
  }
  const { model, format } = parsed.data;
  if (!model) throw new ApiError("model is required");
  if (format && format !== "json" && !isObject(format)) {
    throw new ApiError(
      `invalid format: ${JSON.stringify(format)}; expected "json" or a valid JSON Schema object`,
    );
  }
  return { ...parsed.data, model };
}
