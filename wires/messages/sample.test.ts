// It satisfies the types of the provider's SDK. The contract suite runs on it.
import type Anthropic from "@anthropic-ai/sdk";
import { ARGS, type Part, schema, sse } from "../../tests/support/wire-sample.ts";

const use = { type: "tool_use", id: "c1", name: "find", input: { q: "Chiba" } } as const;
const usage = { input_tokens: 10, cache_read_input_tokens: 20, output_tokens: 5 };
export const sample = {
  path: "/v1/messages?beta=true",
  differs: { answerSchema: schema },
  request: {
    model: "m",
    max_tokens: 9,
    system: [{ type: "text", text: "Be brief." }],
    tools: [
      { name: "find", description: "Finds.", input_schema: schema },
      { type: "web_search_20250305", name: "web_search" },
    ],
    tool_choice: { type: "tool", name: "find" },
    output_config: { format: { type: "json_schema", schema } },
    messages: [
      {
        role: "user",
        content: [{ type: "text", text: "Hi" }, { type: "image", source: { type: "url", url: "u" } }],
      },
      { role: "assistant", content: [{ ...use, id: "c0" }] },
      {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: "c0", content: [{ type: "text", text: "[]" }] }],
      },
    ],
  } satisfies Anthropic.MessageCreateParams,
  plain: {
    id: "r1",
    type: "message",
    content: [{ type: "text", text: "On it." }, use],
    stop_reason: "tool_use",
    usage,
  } satisfies Part<Anthropic.Message>,
  stream: sse(
    [
      { type: "message_start", message: { id: "r1", content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "On it." } },
      { type: "content_block_start", index: 1, content_block: { ...use, input: {} } },
      {
        type: "content_block_delta",
        index: 1,
        delta: { type: "input_json_delta", partial_json: ARGS.slice(0, 5) },
      },
      {
        type: "content_block_delta",
        index: 1,
        delta: { type: "input_json_delta", partial_json: ARGS.slice(5) },
      },
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 5 } },
    ] satisfies Part<Anthropic.RawMessageStreamEvent>[],
  ),
};
