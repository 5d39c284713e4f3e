// It satisfies the types of the provider's SDK. The contract suite runs on it.
import type OpenAI from "openai";
import { ARGS, schema, sse } from "../../tests/support/wire-sample.ts";

const chatUsage = { prompt_tokens: 30, completion_tokens: 5, total_tokens: 35 };
const chatCall = { id: "c1", type: "function", function: { name: "find", arguments: ARGS } } as const;
const chunk = (delta: OpenAI.ChatCompletionChunk.Choice.Delta, last = false): OpenAI.ChatCompletionChunk => ({
  id: "r1",
  object: "chat.completion.chunk",
  created: 1,
  model: "m",
  choices: [{ index: 0, delta, finish_reason: last ? "tool_calls" : null }],
  usage: last ? chatUsage : null,
});
export const sample = {
  path: "/openai/deployments/m/chat/completions?api-version=1",
  request: {
    model: "m",
    tools: [{ type: "function", function: { name: "find", description: "Finds.", parameters: schema } }],
    tool_choice: { type: "function", function: { name: "find" } },
    response_format: { type: "json_object" },
    messages: [
      { role: "developer", content: "Be brief." },
      {
        role: "user",
        content: [{ type: "text", text: "Hi" }, { type: "image_url", image_url: { url: "u" } }],
      },
      { role: "assistant", content: null, tool_calls: [{ ...chatCall, id: "c0" }] },
      { role: "tool", tool_call_id: "c0", content: "[]" },
    ],
  } satisfies OpenAI.ChatCompletionCreateParams,
  plain: {
    id: "r1",
    object: "chat.completion",
    created: 1,
    model: "m",
    usage: chatUsage,
    choices: [{
      index: 0,
      finish_reason: "tool_calls",
      logprobs: null,
      message: { role: "assistant", content: "On it.", refusal: null, tool_calls: [chatCall] },
    }],
  } satisfies OpenAI.ChatCompletion,
  stream: sse([
    chunk({ role: "assistant", content: "On " }),
    chunk({ content: "it.", tool_calls: [{ index: 0, ...chatCall, function: { name: "find" } }] }),
    chunk({ tool_calls: [{ index: 0, function: { arguments: ARGS.slice(0, 5) } }] }),
    chunk({ tool_calls: [{ index: 0, function: { arguments: ARGS.slice(5) } }] }),
    chunk({}, true),
  ]),
};
