import assert from "node:assert/strict";
import { diagnose } from "../mod.ts";
import { rowsOf } from "../trace/model-rows.ts";
import { tempDir } from "./support/process.ts";

const PROMPT = "Where is parcel KX41?";
const USER = { role: "user", content: PROMPT };
const SCHEMA = { type: "object", properties: { code: { type: "string" } }, required: ["code"] };
const FIND = { type: "function", name: "find_parcel", parameters: SCHEMA };
const SERVER = { type: "mcp", server_label: "post", server_url: "https://post.example/mcp" };
const CALL = { name: "find_parcel", server_label: "post", arguments: '{"code":"KX41"}' };
const COHERE = [
  "https://api.cohere.com/v2/chat",
  { model: "m", messages: [USER], tools: [{ type: "function", function: FIND }] },
  {
    finish_reason: "COMPLETE",
    message: { role: "assistant", content: [{ type: "text", text: "In Oslo." }] },
  },
];

const says = (text) => ({ type: "message", role: "assistant", content: [{ type: "output_text", text }] });
const response = (output, more) => ({ id: "r1", object: "response", status: "completed", output, ...more });
const asked = (body, reply, status) => ["http://m/v1/responses", { input: PROMPT, ...body }, reply, status];
const mcp = (method, params, result) => [
  "http://s/mcp",
  { jsonrpc: "2.0", id: 1, method, params },
  { jsonrpc: "2.0", id: 1, result },
];
const LISTING = mcp("tools/list", {}, { tools: [{ name: "find_parcel", inputSchema: SCHEMA }] });
const called = (isError) =>
  mcp("tools/call", { name: "find_parcel", arguments: { code: "KX41" } }, {
    content: [{ type: "text", text: "Oslo" }],
    isError,
  });

function exchangeOf([url, body, reply, status = 200], index = 0) {
  return {
    wire: url.endsWith("/mcp") ? "mcp" : "model",
    startedAt: Date.UTC(2026, 0, 1) + index * 1000,
    durationMs: 500,
    request: { method: body ? "POST" : "GET", url, headers: {}, body: JSON.stringify(body) },
    response: { status, headers: { "content-type": "application/json" }, body: JSON.stringify(reply) },
  };
}

const turnsOf = (...traffic) => diagnose(traffic.flatMap((one, index) => rowsOf(exchangeOf(one, index))));
const verdicts = (turns) => turns.map(({ verdict, antipattern_id }) => antipattern_id ?? verdict);

Deno.test("an API that is not read is named, and the calls beside it are not blamed", async () => {
  const [turn, ...others] = await turnsOf(LISTING, COHERE, called(false), COHERE);
  assert.deepEqual([turn.verdict, turn.offered, turn.calls.length, others], ["INCONCLUSIVE", null, 1, []]);
  assert.match(turn.detail, /POST \S*\/v2\/chat \(Cohere Chat\), in rows 2, 4/);
  assert.doesNotMatch(turn.fix, /both wires/i);
});

Deno.test("a result that goes on to an unread API is not a missing follow-up", async () => {
  const call = { type: "function_call", call_id: "call_77", ...CALL };
  const next = [COHERE[0], { messages: [USER, { role: "tool", tool_call_id: "call_77" }] }, COHERE[2]];
  const turns = await turnsOf(LISTING, asked({ tools: [FIND] }, response([call])), called(false), next);
  assert.deepEqual(turns.map(({ verdict, stage }) => `${verdict} ${stage}`), ["INCONCLUSIVE deliver"]);
});

Deno.test("an empty answer names the filter that withheld it, and one in an unclosed tag is a warning", async () => {
  const filtered = response([], { status: "incomplete", incomplete_details: { reason: "content_filter" } });
  assert.match((await turnsOf(asked({ tools: [FIND] }, filtered)))[0].fix, /safety settings/);
  const [turn] = await turnsOf(asked({ tools: [FIND] }, response([says("<think> In Oslo.")])));
  assert.deepEqual([turn.verdict, turn.warnings[0].antipattern_id], ["PASS", "EMPTY_ANSWER"]);
});

Deno.test("a follow-up that the provider calls malformed is not the tool parser's fault", async () => {
  const call = { type: "function_call", call_id: "c", ...CALL };
  const input = [USER, call, { type: "function_call_output", call_id: "c", output: "Oslo" }];
  const error = { message: "The model returned the following errors: Malformed input request" };
  const turns = await turnsOf(
    asked({ tools: [FIND] }, response([call])),
    asked({ tools: [FIND], input }, { error }, 400),
  );
  assert.deepEqual(verdicts(turns), ["FOLLOW_UP_REFUSED"]);
});

Deno.test("a tool that fails beside an unread API is still named", async () => {
  assert.deepEqual(verdicts(await turnsOf(LISTING, COHERE, called(true))), ["INCONCLUSIVE", "MCP_ERROR"]);
});

Deno.test("a body that looks like Chat Completions is not read as that where its reply is another API's", async () => {
  const [, body, reply] = COHERE;
  for (const traffic of [["http://m/ask", body, reply], [COHERE[0], body, { message: "Bad tool" }, 400]]) {
    const [turn] = await turnsOf(traffic);
    assert.match(`${turn.verdict} ${turn.detail}`, /^INCONCLUSIVE Could not read POST/);
  }
  const choices = [{ message: { content: "In Oslo." }, finish_reason: "stop" }];
  assert.deepEqual(verdicts(await turnsOf(["http://m/v2/chat", body, { choices }])), ["PASS"]);
});

Deno.test("the bodies of an unread API are left out with users' text, and its request is still named", async () => {
  for (const url of [COHERE[0], "http://m/ask"]) {
    const rows = rowsOf(exchangeOf([url, ...COHERE.slice(1)]), [/never/]);
    assert.doesNotMatch(JSON.stringify(rows), /KX41|Oslo/);
    assert.match((await diagnose(rows))[0].detail, /^Could not read POST/);
  }
});

Deno.test("lists, counts, embeddings and uploads are no turns", async () => {
  const paths = [
    "v1/embeddings",
    "v2/embed",
    "v1/messages/count_tokens",
    "v1/files",
    "api/show",
    "m:countTokens",
  ];
  const jobs = paths.map((path) => [`http://m/${path}`, { model: "m", input: "x", messages: [USER] }, {}]);
  assert.deepEqual(await turnsOf(["http://m/v1/models", undefined, { data: [] }], ...jobs), []);
});

Deno.test("of a HAR file's unknown traffic, only what is plainly a model's is a turn", async () => {
  using dir = tempDir();
  const entry = (url, body, more) => ({
    startedDateTime: "2026-01-01T00:00:00Z",
    request: { method: body ? "POST" : "GET", url, postData: { text: JSON.stringify(body) } },
    response: { status: body ? 200 : 101, content: { text: "{}" } },
    ...more,
  });
  const entries = [
    entry("https://shop.example/cart", { model: "T", count: 1 }),
    entry("https://llm.example/infer", { model: "m", prompt: PROMPT }),
    entry("wss://g.example/ws/GenerativeService.BidiGenerateContent?key=k", undefined, {
      _webSocketMessages: [{ type: "send", time: 1767225600, opcode: 1, data: '{"setup":{}}' }],
    }),
  ];
  Deno.writeTextFileSync(`${dir.path}/t.har`, JSON.stringify({ log: { entries } }));
  const details = (await diagnose(`${dir.path}/t.har`)).map(({ detail }) => detail);
  assert.equal(details.length, 2);
  assert.match(details.join(), /POST \S*\/infer,.*GET \S*BidiGenerateContent \(Gemini Live\)/);
});

Deno.test("an approval that is given carries the turn on, and one that is denied breaks dispatch", async () => {
  const asking = asked({ tools: [SERVER] }, response([{ type: "mcp_approval_request", id: "a1", ...CALL }]));
  const answered = (approve, output) =>
    asked({
      tools: [SERVER],
      previous_response_id: "r1",
      input: [{ type: "mcp_approval_response", approval_request_id: "a1", approve }],
    }, response([...output, says("Done.")]));
  const given = await turnsOf(
    asking,
    answered(true, [{ type: "mcp_call", id: "m1", output: "Oslo", ...CALL }]),
  );
  assert.deepEqual([verdicts(given), given[0].calls.map(({ executed }) => executed)], [["PASS"], [true]]);
  assert.deepEqual(verdicts(await turnsOf(asking, answered(false, []))), ["APPROVAL_DENIED"]);
});

Deno.test("the provider's trouble with a server is told by its cause", async () => {
  const refused = (message) => asked({ tools: [SERVER] }, { error: { message } }, 424);
  const listed = (more) =>
    asked({ tools: [SERVER] }, response([{ type: "mcp_list_tools", tools: [], ...more }, says("Sorry.")]));
  for (
    const [traffic, id] of [
      [refused("Error retrieving tool list from MCP server: 'post'."), "HOSTED_SERVER_UNREACHABLE"],
      [refused("Error retrieving tool list from MCP server. Http status code: 401"), "AUTH_REFUSED"],
      [listed({ error: "Broken" }), "LIST_FAILED"],
      [listed({}), "EMPTY_TOOL_LIST"],
    ]
  ) assert.deepEqual(verdicts(await turnsOf(traffic)), [id]);
});

Deno.test("a hosted call that fails and then works is a warning", async () => {
  const output = [{ error: "Busy" }, { output: "Oslo" }].map((end) => ({
    type: "mcp_call",
    ...CALL,
    ...end,
  }));
  const [turn] = await turnsOf(asked({ tools: [SERVER] }, response([...output, says("In Oslo.")])));
  assert.deepEqual([turn.verdict, turn.warnings[0].antipattern_id], ["PASS", "MCP_ERROR"]);
});

Deno.test("a tool that the provider runs meets a forced choice", async () => {
  const forced = (output) =>
    asked({ tools: [FIND, { type: "web_search" }], tool_choice: "required" }, response(output));
  assert.deepEqual(verdicts(await turnsOf(forced([{ type: "web_search_call" }, says("Oslo.")]))), ["PASS"]);
  assert.deepEqual(verdicts(await turnsOf(forced([says("Oslo.")]))), ["TOOL_CHOICE_IGNORED"]);
});

Deno.test("a call to the client's own namespace is not missed on the server that has the same name", async () => {
  const own = { ...FIND, parameters: { type: "object", properties: { id: { type: "integer" } } } };
  const tools = [["crm", own], ["post", FIND]].map(([name, tool]) => ({
    type: "namespace",
    name,
    tools: [tool],
  }));
  const call = {
    type: "function_call",
    call_id: "c",
    name: "find_parcel",
    namespace: "crm",
    arguments: "{}",
  };
  const input = [USER, call, { type: "function_call_output", call_id: "c", output: "Oslo" }];
  const traffic = [asked({ tools }, response([call])), asked({ tools, input }, response([says("In Oslo.")]))];
  assert.deepEqual(verdicts(await turnsOf(LISTING, ...traffic)), ["PASS"]);
});

Deno.test("deferred tools are not held against the count of input tokens", async () => {
  const tools = (more) => [{ ...FIND, description: "Finds a parcel. ".repeat(1000), ...more }];
  const reply = response([says("Oslo.")], { usage: { input_tokens: 600 } });
  assert.deepEqual(verdicts(await turnsOf(asked({ tools: tools({ defer_loading: true }) }, reply))), [
    "PASS",
  ]);
  assert.deepEqual(verdicts(await turnsOf(asked({ tools: tools() }, reply))), ["CONTEXT_TRUNCATED"]);
});

Deno.test("a background reply is judged only where its end was fetched", async () => {
  const queued = asked({ tools: [FIND], background: true }, response([], { status: "queued" }));
  const fetched = ["http://m/v1/responses/r1", undefined, response([says("Oslo.")])];
  assert.deepEqual(verdicts(await turnsOf(queued, fetched)), ["PASS"]);
  const turns = await turnsOf(LISTING, queued, called(false));
  assert.deepEqual(verdicts(turns), ["INCONCLUSIVE"]);
  assert.match(turns[0].detail, /queued/);
});

Deno.test("a paused reply that nothing follows is no broken promise", async () => {
  const body = { messages: [USER], tools: [{ name: "find_parcel", input_schema: SCHEMA }] };
  const reply = { content: [{ type: "text", text: "I'll search for that." }], stop_reason: "pause_turn" };
  const [turn] = await turnsOf(["http://m/v1/messages", body, reply]);
  assert.match(`${turn.verdict} ${turn.detail}`, /^INCONCLUSIVE The provider paused/);
});

Deno.test("a 400 that reports the model's fault is laid at the model's stage", async () => {
  for (
    const [message, id] of [
      ["Tool call validation failed: parameters for tool find_parcel did not match schema", "CALL_REJECTED"],
      ["Tool choice is required, but model did not call a tool", "TOOL_CHOICE_IGNORED"],
      ["attempted to call tool 'search' which was not in request.tools", "FICTIONAL_TOOL_NAME"],
      ["Failed to call a function. Please adjust your prompt.", "TOOL_PARSER_ERROR"],
    ]
  ) {
    const body = {
      ...COHERE[1],
      messages: [{ role: "system", content: "Be brief." }, USER],
      tool_choice: "required",
    };
    const error = { code: "tool_use_failed", message };
    assert.deepEqual(verdicts(await turnsOf(["http://m/v1/chat/completions", body, { error }, 400])), [id]);
  }
});
