// It satisfies the types of the provider's SDK. The contract suite runs on it.
import type { ChatRequest, ChatResponse } from "ollama";
import { type Part, schema } from "../../tests/support/wire-sample.ts";

const tool_calls = [{ function: { name: "find", arguments: { q: "Chiba" } } }];
const done = { done: true, done_reason: "stop", prompt_eval_count: 30, eval_count: 5 };
export const sample = {
  differs: { stream: true, toolChoice: "auto" },
  path: "/api/chat",
  request: {
    model: "m",
    format: "json",
    tools: [{ type: "function", function: { name: "find", description: "Finds.", parameters: schema } }],
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Hi", images: ["u"] },
      { role: "assistant", content: "", tool_calls },
      { role: "tool", tool_name: "find", content: "[]" },
    ],
  } satisfies ChatRequest,
  plain: { message: { role: "assistant", content: "On it.", tool_calls }, ...done } satisfies Part<
    ChatResponse
  >,
  stream: ([
    { message: { content: "On " }, done: false },
    { message: { content: "it.", tool_calls }, done: false },
    { message: { content: "" }, ...done },
  ] satisfies Part<ChatResponse>[]).map((line) => `${JSON.stringify(line)}\n`).join(""),
};
