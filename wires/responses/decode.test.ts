import assert from "node:assert/strict";
import { decodeFetched, decodeRound } from "../decode.ts";
import { detectSocketWire } from "../detect.ts";
import { responses } from "./wire.ts";

const URL = "http://model/v1/responses";
const find = { type: "function", name: "find", parameters: { type: "object" } };
const mcp = { type: "mcp", server_label: "lab", server_url: "https://lab.example/mcp" };
const call = { type: "function_call", call_id: "c1", name: "find", arguments: "{}" };
const whole = (output, more) => ({ id: "r1", object: "response", status: "completed", output, ...more });
const plain = (value) => JSON.parse(JSON.stringify(value));
const decode = (body, reply = whole([]), url = URL) =>
  plain(decodeRound({
    request: { method: "POST", url, body: JSON.stringify(body) },
    response: { status: 200, body: JSON.stringify(reply) },
  }));

Deno.test("what the provider ran is no call for the client", () => {
  const step = { server_label: "lab", name: "find", arguments: "{}" };
  const failure = { type: "mcp_tool_execution_error", content: [{ type: "text", text: "No." }] };
  const round = decode(
    { tools: [mcp], input: [{ type: "mcp_approval_response", approval_request_id: "a0", approve: false }] },
    whole([
      { type: "mcp_list_tools", server_label: "lab", tools: [{ name: "find" }] },
      { type: "mcp_call", ...step, output: "[]", error: null },
      { type: "mcp_call", ...step, error: failure },
      { type: "mcp_approval_request", id: "a1", ...step },
      { type: "tool_search_call", execution: "server" },
      {
        type: "tool_search_output",
        execution: "server",
        tools: [{ type: "custom", name: "x", defer_loading: true }],
      },
      { type: "shell_call", call_id: "s1", environment: { type: "container_reference" } },
    ]),
  );
  const read = { server: "lab", name: "find", arguments: "{}" };
  assert.deepEqual(round.reply.hosted, [
    { kind: "list", server: "lab", tools: [{ name: "find" }] },
    { kind: "call", ...read, result: "[]" },
    { kind: "call", ...read, error: "No." },
    { kind: "approval", id: "a1", ...read },
    { kind: "own", name: "tool_search", tools: [{ name: "x", freeform: true }] },
    { kind: "own", name: "shell" },
  ]);
  assert.deepEqual([round.tools, round.reply.calls, round.messages], [[], [], []]);
  assert.deepEqual(round.hostedServers, [{ label: "lab", url: mcp.server_url }]);
  assert.deepEqual(round.approvals, [{ id: "a0", approved: false }]);
});

Deno.test("the provider's tools that the client runs have offers, calls and results", () => {
  for (
    const [type, name, given, result] of [
      ["apply_patch", "apply_patch", { operation: { a: 1 } }, { call_id: "c1", status: "failed" }],
      ["shell", "shell", { action: { a: 1 } }, { call_id: "c1", output: [{ stdout: "" }] }],
      ["local_shell", "local_shell", { action: { a: 1 } }, { id: "c1", output: "" }],
      ["computer_use_preview", "computer", { action: { a: 1 } }, { call_id: "c1", output: {} }],
    ]
  ) {
    const item = { type: `${name}_call`, call_id: "c1", ...given };
    const input = [item, { type: `${name}_call_output`, ...result }];
    const { tools, toolChoice, messages, reply } = decode(
      { tools: [{ type }], tool_choice: { type }, input },
      whole([item]),
    );
    assert.deepEqual([tools, toolChoice], [[{ name }], { name }]);
    assert.deepEqual(reply.calls, [{ id: "c1", name, arguments: '{"a":1}' }]);
    assert.deepEqual([messages[0].calls, messages[1].callId], [reply.calls, "c1"]);
    assert.equal(messages[1].isError, result.status && true);
  }
});

Deno.test("a search loads a deferred tool, and leaving the user's text out keeps it", () => {
  const deferred = { ...find, defer_loading: true };
  const found = { type: "tool_search_output", execution: "client", call_id: "s1", tools: [deferred] };
  assert.equal(decode({ tools: [deferred] }).tools[0].deferred, true);
  const body = { tools: [deferred], input: [found], prompt: { id: "p", variables: { format: "secret" } } };
  const omitted = responses.mapUserText(body, () => "-");
  assert.deepEqual(omitted, { ...body, prompt: { id: "p", variables: { format: "-" } } });
  const round = decode(
    omitted,
    whole([{ ...call, namespace: "find" }, { ...call, call_id: "c2", namespace: "n" }]),
  );
  assert.deepEqual([round.tools, round.toolsUnseen], [[{ name: "find", parameters: find.parameters }], true]);
  assert.deepEqual(round.reply.calls.map(({ namespace }) => namespace), [undefined, "n"]);
});

Deno.test("edits reach the tools inside the input, and take out only what the provider runs", () => {
  const holding = (...tools) => ({ input: [{ type: "additional_tools", role: "developer", tools }] });
  const [local, hosted] = [{ type: "shell" }, { type: "shell", environment: { type: "container_auto" } }];
  assert.deepEqual(responses.edits.mapTools(holding(find, local, mcp), () => undefined), holding(mcp));
  assert.deepEqual(responses.edits.withoutHostedTools(holding(find, local, hosted, mcp)), {
    body: holding(find, local),
    omitted: ["shell", "mcp"],
  });
});

Deno.test("a background reply is queued until a GET fetches its end", () => {
  assert.equal(decode({ input: "Hi" }, whole([], { status: "queued" })).reply.finish, "queued");
  const fetched = (reply, url = `${URL}/r1?stream=false`) =>
    decodeFetched({
      request: { method: "GET", url },
      response: { status: 200, body: JSON.stringify(reply) },
    });
  assert.equal(fetched(whole([], { status: "in_progress" })).finish, "queued");
  assert.partialDeepStrictEqual(fetched(whole([call])), { id: "r1", finish: "tool_calls" });
  assert.equal(fetched({ survey: 1 }), undefined);
});

Deno.test("a socket's rounds hold the history that its requests continue, stream by stream", () => {
  const decoder = detectSocketWire({ method: "GET", url: "ws://model/v1/responses" }).decoder();
  const create = (more) => ({ type: "response.create", model: "m", ...more });
  const done = (id, output) => ({ type: "response.completed", response: whole(output, { id }) });
  const rounds = [
    create({ generate: false, input: [{ type: "additional_tools", role: "developer", tools: [find] }] }),
    done("r0", []),
    create({ previous_response_id: "r0", input: "Hi" }),
    create({ stream_id: "other", previous_response_id: "gone", input: "Ho" }),
    { type: "error", stream_id: "other", status: 400, error: { message: "Not found." } },
    done("r1", [call]),
    create({
      previous_response_id: "r1",
      input: [{ type: "function_call_output", call_id: "c1", output: "[]" }],
    }),
    { type: "response.output_text.delta", delta: "None" },
  ].flatMap((event, at) => decoder.feed({ text: JSON.stringify(event) }, at)).concat(decoder.end());
  assert.deepEqual(
    rounds.map(({ tools, messages, reply }) => [
      tools.length,
      messages.map(({ role }) => role).join(),
      reply.error?.status ?? reply.finish ?? reply.oddities[0],
    ]),
    [[0, "user", 400], [1, "user", "tool_calls"], [1, "user,assistant,tool", "unfinished_stream"]],
  );
});

Deno.test("Chat Completions gives its answer schema, and members of empty values are absent", () => {
  const empty = { function_call: { name: "", arguments: "" }, audio: { id: "", expires_at: 0 } };
  const body = { response_format: { type: "json_schema", json_schema: { schema: find.parameters } } };
  const read = (message) =>
    decode(body, { choices: [{ message: { ...empty, ...message } }] }, "http://model/v1/chat/completions");
  const { answerSchema, reply } = read({ content: "Hi" });
  assert.deepEqual([answerSchema, reply.calls, reply.media], [find.parameters, [], false]);
  const sent = { id: "c1", custom: { name: "", input: "" }, function: { name: "find", arguments: "{}" } };
  assert.deepEqual(read({ tool_calls: [sent] }).reply.calls, [{ id: "c1", name: "find", arguments: "{}" }]);
});
