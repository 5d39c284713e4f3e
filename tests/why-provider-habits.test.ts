// Made-up traffic with habits that recordings of real providers showed.
import assert from "node:assert/strict";
import { diagnose } from "../mod.ts";

const CHAT = "/v1/chat/completions";
const messages = [{ role: "user", content: "When is high tide at Brest?" }];
const tides = {
  name: "tides",
  description: "Gives the times and heights of high and low water at a harbour. ".repeat(8),
  parameters: { type: "object" },
};
const tools = [{ type: "function", function: tides }];
const saying = (content: string | null) => ({ choices: [{ message: { content }, finish_reason: "stop" }] });

async function verdictOn(path: string, request: object, reply: object | string, status = 200) {
  const [turn] = await diagnose([{
    v: 1,
    at: "2026-01-01T00:00:00.000Z",
    event: "http",
    wire: "model",
    request: { method: "POST", url: path, body: JSON.stringify({ model: "m", ...request }) },
    response: { status, body: typeof reply === "string" ? reply : JSON.stringify(reply) },
  }]);
  return { ...turn!, warned: turn!.warnings.map((warning) => warning.antipattern_id) };
}

Deno.test("an empty reply to a request that forbids its tools is put down to tool_choice", async () => {
  const forbidden = await verdictOn(CHAT, { messages, tools, tool_choice: "none" }, saying(null));
  assert.equal(forbidden.antipattern_id, "TOOL_CHOICE_NONE");
  assert.equal((await verdictOn(CHAT, { messages, tools }, saying(null))).antipattern_id, "EMPTY_ANSWER");
});

Deno.test("a template is not blamed for leaving out tools that the request forbids", async () => {
  const reply = { ...saying("At noon."), usage: { prompt_tokens: 20 }, timings: {} };
  assert.equal((await verdictOn(CHAT, { messages, tools }, reply)).antipattern_id, "TEMPLATE_DROPS_TOOLS");
  const forbidden = await verdictOn(CHAT, { messages, tools, tool_choice: "none" }, reply);
  assert.deepEqual([forbidden.antipattern_id, forbidden.warned], [null, ["TOOL_CHOICE_NONE"]]);
});

Deno.test("a stream that fails in an error field is reported with the server's words", async () => {
  const begun = `data: ${JSON.stringify({ choices: [{ delta: { content: "At" } }] })}\n\n`;
  for (const error of [{ code: 500, message: "slot lost" }, { detail: "slot lost", error: {} }]) {
    const turn = await verdictOn(CHAT, { messages }, `${begun}error: ${JSON.stringify(error)}\r\n\r\n`);
    assert.equal(turn.antipattern_id, "MODEL_STREAM_BROKEN");
    assert.match(turn.detail, /"slot lost"/);
  }
});

Deno.test("a refusal that speaks of the length of messages or of input tokens is an overflow", async () => {
  for (const message of ["The sum of the messages is too long.", "Input tokens exceeded."]) {
    const turn = await verdictOn(CHAT, { messages }, { error: { message } }, 400);
    assert.equal(turn.antipattern_id, "CONTEXT_OVERFLOW", message);
  }
});

Deno.test("a call keeps a namespace that has the name of its tool", async () => {
  const offered = [{ type: "namespace", name: "tides", tools: [{ type: "function", ...tides }] }];
  const call = { type: "function_call", call_id: "c", namespace: "tides", name: "tides", arguments: "{}" };
  const reply = { object: "response", status: "completed", output: [call] };
  const turn = await verdictOn("/v1/responses", { input: messages, tools: offered }, reply);
  assert.deepEqual([turn.calls.length, turn.antipattern_id, turn.warned], [1, null, []]);
});

Deno.test("no text after the provider's own tools is not put down to a chat template", async () => {
  const content = [
    { type: "server_tool_use", id: "s", name: "web_search", input: {} },
    { type: "web_search_tool_result", tool_use_id: "s", content: [] },
  ];
  const turn = await verdictOn("/v1/messages", { messages }, { content, stop_reason: "end_turn" });
  assert.equal(turn.antipattern_id, "EMPTY_ANSWER");
  assert.match(turn.fix!, /written answer/);
});
