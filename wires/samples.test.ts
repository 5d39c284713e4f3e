// Every sample satisfies the type that its provider's SDK gives it, which `deno check` verifies.
import assert from "node:assert/strict";
import type Anthropic from "@anthropic-ai/sdk";
import * as fc from "fast-check";
import type { ChatRequest, ChatResponse } from "ollama";
import type OpenAI from "openai";
import { decodeRound } from "./decode.ts";

const schema = { type: "object" as const, properties: { q: { type: "string" } } };
const ARGS = '{"q":"Chiba"}';
const sse = (events: object[]) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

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
const chat = {
  wire: "chat.completions",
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

/** The SDKs demand many members that no decoder reads. Those that are given must be right. */
type Part<T> = T extends object ? { [Key in keyof T]?: Part<T[Key]> } : T;

const item = { type: "function_call", id: "fc1", call_id: "c1", name: "find", arguments: ARGS } as const;
const response = {
  id: "r1",
  object: "response",
  status: "completed",
  error: null,
  output: [{ type: "message", id: "m1", content: [{ type: "output_text", text: "On it." }] }, item],
  usage: { input_tokens: 30, output_tokens: 5 },
} satisfies Part<OpenAI.Responses.Response>;
const responses = {
  wire: "responses",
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

const use = { type: "tool_use", id: "c1", name: "find", input: { q: "Chiba" } } as const;
const usage = { input_tokens: 10, cache_read_input_tokens: 20, output_tokens: 5 };
const messages = {
  wire: "messages",
  path: "/v1/messages?beta=true",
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

const tool_calls = [{ function: { name: "find", arguments: { q: "Chiba" } } }];
const done = { done: true, done_reason: "stop", prompt_eval_count: 30, eval_count: 5 };
const ollama = {
  wire: "ollama.chat",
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

const SAMPLES = [chat, responses, messages, ollama];
const decode = (path: string, request: unknown, body: string) =>
  decodeRound({
    request: { method: "POST", url: `http://model${path}`, body: JSON.stringify(request) },
    response: { status: 200, body },
  });

for (const { wire, path, request, plain, stream } of SAMPLES) {
  Deno.test(`${wire} gives the common form: plain, streamed, with CRLF and a BOM, and on any path`, () => {
    const ids = wire !== "ollama.chat";
    const call = (id: string) => ({ id: ids ? id : undefined, name: "find", arguments: ARGS });
    const expected = JSON.parse(JSON.stringify({
      wire,
      model: "m",
      stream: !ids,
      structured: true,
      tools: [{ name: "find", description: "Finds.", parameters: schema }],
      toolChoice: ids ? { name: "find" } : "auto",
      messages: [
        { role: "system", text: "Be brief.", media: 0, calls: [] },
        { role: "user", text: "Hi", media: 1, calls: [] },
        { role: "assistant", text: "", media: 0, calls: [call("c0")] },
        { role: "tool", text: "[]", media: 0, calls: [], ...ids ? { callId: "c0" } : { toolName: "find" } },
      ],
      reply: {
        id: ids ? "r1" : undefined,
        text: "On it.",
        reasoning: "",
        media: false,
        calls: [call("c1")],
        finish: "tool_calls",
        usage: { input: 30, output: 5 },
        oddities: [],
      },
    }));
    for (const body of [JSON.stringify(plain, null, 2), stream, `\ufeff${stream.replaceAll("\n", "\r\n")}`]) {
      for (const at of [path, "/gateway"]) {
        assert.deepEqual(JSON.parse(JSON.stringify(decode(at, request, body))), expected);
      }
    }
  });

  Deno.test(`${wire} reports a stream torn at any point as unfinished, and keeps what came`, () => {
    for (let length = 6; length < stream.trimEnd().length; length++) {
      const reply = decode(path, request, stream.slice(0, length))!.reply!;
      assert.ok(reply.oddities.includes("unfinished_stream") && !reply.finish, `at ${length}`);
      assert.ok(
        "On it.".startsWith(reply.text) && ARGS.startsWith(reply.calls[0]?.arguments.replace("{}", "") ?? ""),
      );
    }
  });
}

Deno.test("no decoder throws, whichever values of a sample are replaced", () => {
  const damage = (value: unknown, junk: unknown[], pick: () => number): unknown => {
    if (pick() % 9 === 0) return junk[pick() % junk.length];
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => damage(item, junk, pick));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, damage(item, junk, pick)]));
  };
  const junk = fc.array(fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 })), {
    minLength: 1,
  });
  fc.assert(
    fc.property(
      fc.constantFrom(...SAMPLES),
      junk,
      fc.array(fc.nat(), { minLength: 37 }),
      (sample, junk, picks) => {
        let next = 0;
        const spoil = (value: unknown) => damage(value, junk, () => picks[next++ % picks.length]!);
        const stream = sample.stream.replace(/\{.*\}/g, (line) => JSON.stringify(spoil(JSON.parse(line))));
        for (const body of [stream, JSON.stringify(spoil(sample.plain))]) {
          decode("/gateway", spoil(sample.request), body);
          const round = decode(sample.path, spoil(sample.request), body)!;
          const calls = [...round.reply?.calls ?? [], ...round.messages.flatMap(({ calls }) => calls)];
          assert.ok(
            calls.every((call) => typeof call.name === "string" && typeof call.arguments === "string"),
          );
          assert.ok(round.messages.every(({ text }) => typeof text === "string"));
        }
      },
    ),
    { seed: 4, numRuns: 2000 },
  );
});
