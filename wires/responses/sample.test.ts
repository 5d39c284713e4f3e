// It satisfies the types of the provider's SDK. The contract suite runs on it.
import type OpenAI from "openai";
import { ARGS, type Part, schema, sse } from "../../tests/support/wire-sample.ts";

const item = { type: "function_call", id: "fc1", call_id: "c1", name: "find", arguments: ARGS } as const;
const response = {
  id: "r1",
  object: "response",
  status: "completed",
  error: null,
  output: [{ type: "message", id: "m1", content: [{ type: "output_text", text: "On it." }] }, item],
  usage: { input_tokens: 30, output_tokens: 5 },
} satisfies Part<OpenAI.Responses.Response>;
export const sample = {
  path: "/v1/responses",
  request: {
    model: "m",
    instructions: "Be brief.",
    tools: [
      { type: "function", name: "find", description: "Finds.", parameters: schema, strict: null },
      { type: "web_search" },
    ],
    tool_choice: { type: "function", name: "find" },
    text: { format: { type: "json_object" } },
    input: [
      {
        role: "user",
        content: [{ type: "input_text", text: "Hi" }, { type: "input_image", detail: "auto" }],
      },
      { ...item, call_id: "c0" },
      { type: "function_call_output", call_id: "c0", output: "[]" },
    ],
  } satisfies OpenAI.Responses.ResponseCreateParams,
  plain: response,
  stream: sse(
    [
      { type: "response.created", response: { id: "r1", status: "in_progress", output: [] } },
      { type: "response.output_text.delta", output_index: 0, content_index: 0, delta: "On " },
      { type: "response.output_text.delta", output_index: 0, content_index: 0, delta: "it." },
      { type: "response.output_item.added", output_index: 1, item: { ...item, arguments: "" } },
      { type: "response.function_call_arguments.delta", item_id: "fc1", delta: ARGS.slice(0, 5) },
      { type: "response.function_call_arguments.delta", item_id: "fc1", delta: ARGS.slice(5) },
      { type: "response.completed", response: { ...response, output: [] } },
    ] satisfies Part<OpenAI.Responses.ResponseStreamEvent>[],
  ),
};
