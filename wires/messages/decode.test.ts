import assert from "node:assert/strict";
import { sse } from "../../tests/support/wire-sample.ts";
import { decodeRound } from "../decode.ts";
import { messages as wire } from "./wire.ts";

const tool = (name, more = {}) => ({ name, input_schema: { type: "object" }, ...more });
const user = (content) => ({ role: "user", content });
const added = (definition) => ({ type: "tool_addition", tool: { type: "tool_definition", definition } });
const plain = (value) => JSON.parse(JSON.stringify(value));

function read(request, reply = undefined, path = "/v1/messages") {
  const body = JSON.stringify({ messages: [user("Hi")], ...request });
  const round = decodeRound({
    request: { method: "POST", url: `http://model${path}`, body },
    response: { status: 200, body: typeof reply === "object" ? JSON.stringify(reply) : reply },
  });
  return round && plain(round);
}

Deno.test("MCP that the provider runs is read as hosted steps, plain and streamed, and not as calls", () => {
  const request = {
    mcp_servers: [{ type: "url", name: "wiki", url: "https://wiki.example/mcp" }],
    tools: [{ type: "mcp_toolset", mcp_server_name: "wiki" }],
  };
  const use = { type: "mcp_tool_use", id: "m1", name: "ask", server_name: "wiki", input: { q: 1 } };
  const result = { type: "mcp_tool_result", tool_use_id: "m1", is_error: true, content: [{ text: "Down" }] };
  const stream = sse([
    { type: "content_block_start", index: 0, content_block: { ...use, input: {} } },
    { type: "content_block_delta", index: 0, delta: { partial_json: '{"q":1}' } },
    { type: "content_block_start", index: 1, content_block: result },
    { type: "message_delta", delta: { stop_reason: "pause_turn" } },
  ]);
  for (const body of [{ content: [use, result], stop_reason: "pause_turn" }, stream]) {
    const { tools, hostedServers, reply } = read(request, body);
    assert.deepEqual([tools, hostedServers], [[], [{ label: "wiki", url: "https://wiki.example/mcp" }]]);
    assert.deepEqual([reply.calls, reply.finish, reply.oddities], [[], "paused", []]);
    assert.deepEqual(reply.hosted, [
      { kind: "call", id: "m1", name: "ask", arguments: '{"q":1}', server: "wiki", error: "Down" },
    ]);
  }
});

Deno.test("a tool is deferred until a search or a message loads it, and gone once it is removed", () => {
  const reference = (name) => ({ type: "tool_reference", tool_name: name });
  const found = { type: "tool_search_tool_result", content: { tool_references: [reference("a")] } };
  const { tools, messages, reply } = read({
    tools: ["a", "b", "c", "d"].map((name) => tool(name, { defer_loading: true })),
    messages: [
      { role: "assistant", content: [found] },
      user([{ type: "tool_result", tool_use_id: "u", content: [reference("b")] }]),
      {
        role: "system",
        content: [added(tool("e")), { type: "tool_removal", tool: { type: "tool_reference", name: "d" } }],
      },
    ],
  }, { content: [found] });
  assert.deepEqual(tools.map(({ name, deferred }) => deferred ? `(${name})` : name), ["a", "b", "(c)", "e"]);
  assert.partialDeepStrictEqual(messages.at(-1), { role: "tool", text: "b" });
  assert.deepEqual(reply.hosted[0].tools, [{ name: "a" }]);
});

Deno.test("a toolset's calls, a failed result and rejected calls are marked", () => {
  const use = { type: "tool_use", id: "u", name: "screenshot", toolset_name: "computer", input: {} };
  const { toolsUnseen, messages, reply } = read({
    tools: [{ type: "computer_toolset_20260801" }],
    messages: [user([{ type: "tool_result", tool_use_id: "t", content: "No", is_error: true }])],
  }, { content: [use], stop_reason: "schema_enforcement_failed" });
  assert.deepEqual([toolsUnseen, messages[0].isError, reply.calls[0].namespace], [true, true, "computer"]);
  assert.deepEqual(reply.oddities, ["calls_rejected"]);
});

Deno.test("on Vertex the path names the model, and counting tokens is no round", () => {
  const at = (model) =>
    read({}, undefined, `/v1/projects/p/locations/l/publishers/anthropic/models/${model}`);
  assert.partialDeepStrictEqual(at("claude@1:streamRawPredict"), { wire: "messages", model: "claude@1" });
  assert.equal(at("count-tokens:rawPredict"), undefined);
});

Deno.test("edits reach the tools that a system message adds", () => {
  const content = [{ type: "text", text: "Be brief." }, added(tool("a")), added({ type: "web_search_1" })];
  const body = { messages: [user("Hi"), { role: "system", content }] };
  const { edits } = wire;
  assert.deepEqual(edits.withoutSystemPrompt(body).messages[1].content, content.slice(1));
  assert.deepEqual(edits.withoutHostedTools(body).body.messages[1].content, content.slice(0, 2));
  assert.deepEqual(read(edits.mapTools(body, () => undefined)).tools, []);
});
