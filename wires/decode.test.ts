import assert from "node:assert/strict";
import { decodeChatRequest } from "./chat-completions/decode.ts";
import { decodeRound, wireOf } from "./decode.ts";
import { detectSocketWire } from "./detect.ts";

const sse = (...events: unknown[]) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const replyTo = (body: string, status = 200, url = "/v1/chat/completions") =>
  decodeRound({ request: { url, body: "{}" }, response: { status, body } })!.reply!;
const delta = (
  index: number | undefined,
  id: string | undefined,
  name: string | undefined,
  input: unknown,
) => ({
  choices: [{ delta: { tool_calls: [{ index, id, function: { name, arguments: input } }] } }],
});
const finish = (reason: string) => ({ choices: [{ delta: {}, finish_reason: reason }] });
const _ = undefined;

const ENVELOPES: [string, object[], string[], string[]][] = [
  [
    "interleaved calls",
    [delta(0, "a", "f", "{"), delta(1, "b", "g", "{"), delta(0, _, _, "}"), delta(1, _, _, "}")],
    ["a f {}", "b g {}"],
    [],
  ],
  [
    "no index",
    [delta(_, "a", "f", "{"), delta(_, _, _, "}"), delta(_, "b", "f", "{}")],
    ["a f {}", "b f {}"],
    ["delta_without_index"],
  ],
  ["one index for all", [delta(0, "a", "f", "{"), delta(0, _, _, "}"), delta(0, "b", "f", "{}")], [
    "a f {}",
    "b f {}",
  ], ["index_reused"]],
  ["one index and no ids", [delta(0, _, "f", "{}"), delta(0, _, "f", "{}")], ["- f {}", "- f {}"], [
    "index_reused",
    "call_without_id",
  ]],
  ["one id for all", [delta(0, "a", "f", "{}"), delta(1, "a", "g", "{}")], ["a f {}", "a g {}"], [
    "call_id_reused",
  ]],
  ["a new id on each fragment", [delta(0, "a", "f", "{"), delta(0, "b", _, "}")], ["a f {}"], []],
  ["the name on each fragment", [delta(0, "a", "f", "{"), delta(0, "a", "f", "}")], ["a f {}"], [
    "name_repeated",
  ]],
  ["a name in pieces", [delta(0, "a", "fi", ""), delta(0, _, "nd", "{}")], ["a find {}"], []],
  ["no name", [delta(0, "a", _, "{}")], ["a  {}"], ["call_without_name"]],
  ["an object for arguments", [delta(0, "a", "f", { q: 1 })], ['a f {"q":1}'], ["arguments_not_text"]],
  ["no call at all", [], [], ["finish_without_calls"]],
];
for (const [name, deltas, calls, oddities] of ENVELOPES) {
  Deno.test(`a stream with ${name} gives the calls that were meant`, () => {
    const reply = replyTo(sse(...deltas, finish("tool_calls")));
    assert.deepEqual(reply.calls.map((call) => `${call.id ?? "-"} ${call.name} ${call.arguments}`), calls);
    assert.deepEqual(reply.oddities, oddities);
  });
}

Deno.test("calls that end with stop, or with no reason, are odd", () => {
  for (const ending of [sse(finish("stop")), "data: [DONE]\n\n"]) {
    assert.deepEqual(replyTo(sse(delta(0, "a", "f", "{}")) + ending).oddities, ["stop_finish"]);
  }
});

Deno.test("the older functions and function_call read like tools, and need no id", () => {
  const round = decodeChatRequest({
    functions: [{ name: "f" }],
    function_call: { name: "f" },
    messages: [{ role: "function", name: "f", content: "1" }],
  });
  assert.deepEqual([round.tools[0]!.name, round.toolChoice, round.messages[0]!.toolName], [
    "f",
    { name: "f" },
    "f",
  ]);
  const part = (function_call: object) => ({ choices: [{ delta: { function_call } }] });
  const reply = replyTo(
    sse(part({ name: "f", arguments: "{" }), part({ arguments: "}" }), finish("function_call")),
  );
  assert.deepEqual([reply.calls, reply.oddities], [[{ id: undefined, name: "f", arguments: "{}" }], []]);
});

Deno.test("reasoning is read once under either name, and other choices are not mixed in", () => {
  const reply = replyTo(sse(
    { choices: [{ index: 0, delta: { reasoning: "a", reasoning_content: "a" } }] },
    { choices: [{ index: 1, delta: { content: "other" } }] },
    { choices: [{ index: 0, delta: { reasoning: "b" } }] },
  ));
  assert.deepEqual([reply.reasoning, reply.text], ["ab", ""]);
});

Deno.test("errors are read at any status, in any framing", () => {
  const failed = { type: "response.failed", response: { status: "failed", error: { message: "No." } } };
  const errors = [
    replyTo('{"error":{"message":"No."}}'),
    replyTo('{"object":"error","message":"No."}', 400),
    replyTo('[{"error":{"message":"No."}}]', 400),
    replyTo('{"detail":"No."}', 422),
    replyTo("No.\n", 502),
    replyTo(sse(delta(0, "a", "f", "{"), { error: { message: "No." } })),
    replyTo(sse({ type: "error", error: { type: "overloaded_error", message: "No." } }), 200, "/v1/messages"),
    replyTo(sse({ type: "error", message: "No." }), 200, "/v1/responses"),
    replyTo(sse(failed), 200, "/v1/responses"),
    replyTo('{"message":{"content":"a"},"done":false}\n{"error":"No."}\n', 200, "/api/chat"),
  ];
  assert.deepEqual(errors.map((reply) => reply.error?.message), errors.map(() => "No."));
  assert.match(replyTo("<html>Sign in</html>").error!.message, /not a model's reply: <html>/);
});

Deno.test("a wire is known by its path, else by its body, and other traffic has none", () => {
  const of = (url: string, body: object, method = "POST") =>
    wireOf({ method, url, body: JSON.stringify(body) })?.name;
  const messages = [{ role: "user", content: "Hi" }];
  assert.equal(of("/api/chat/completions/", {}), "chat.completions");
  assert.equal(of("/x", { messages }), "chat.completions");
  assert.equal(of("/x", { messages, options: {} }), "ollama.chat");
  assert.equal(of("/x", { messages, anthropic_version: "v" }), "messages");
  assert.equal(of("/x", { input: messages }), "responses");
  assert.equal(detectSocketWire({ url: "ws://h/v1/realtime?model=m" })?.name, "realtime");
  assert.equal(of("/v1/messages/count_tokens", { messages }), undefined);
  assert.equal(of("/v1/messages?sessionId=1", { jsonrpc: "2.0" }), undefined);
  assert.equal(of("/v1/embeddings", { model: "m", input: "Hi" }), undefined);
  assert.equal(of("/v1/chat/completions", {}, "OPTIONS"), undefined);
});

Deno.test("JSON nested too deep to walk is not decoded", () => {
  const deep = "[".repeat(50_000) + "]".repeat(50_000);
  assert.ok(
    replyTo(`{"choices":[{"message":{"function_call":{"arguments":${deep}}}}]}`).oddities.includes(
      "unreadable_chunk",
    ),
  );
});
