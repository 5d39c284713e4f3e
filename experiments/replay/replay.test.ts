import assert from "node:assert/strict";
import { tempDir } from "../../tests/support/process.ts";
import { replayFixtures } from "./replay.ts";

const SCHEMA = {
  type: "object",
  properties: {
    city: { enum: ["Oslo", "Lima"] },
    year: { type: "integer", minimum: 2000 },
    unit: { type: "string", default: "mm" },
  },
  required: ["city"],
};
const RESULT = {
  content: [{ type: "text", text: '[{"rain":763}]' }],
  structuredContent: { result: [{ rain: 763 }] },
};
const hop = (id, method, params, result) => ({
  http: { request: { id, method, params }, status: 200, response: { id, result } },
});

/** A sound fixture after a change. The change gets its parts by name. */
function fixture(change = () => {}) {
  const call = {
    id: "call_1",
    type: "function",
    function: { name: "get_rain", arguments: '{"city":"Oslo"}' },
  };
  const message = { role: "assistant", content: null, tool_calls: [call] };
  const offered = { name: "get_rain", parameters: SCHEMA };
  const told = { role: "tool", tool_call_id: "call_1", content: RESULT.content[0].text };
  const whole = {
    id: "rain",
    settings: { model: "m" },
    openai: {
      request: {
        messages: [{ role: "user", content: "Rain?" }],
        tools: [{ type: "function", function: offered }],
      },
      completion: { choices: [{ finish_reason: "tool_calls", message }] },
      followup: { request: { messages: [message, told] } },
    },
    mcp: [
      hop(1, "tools/list", {}, { tools: [{ name: "get_rain", inputSchema: SCHEMA }] }),
      hop(2, "tools/call", { name: "get_rain", arguments: { city: "Oslo" } }, structuredClone(RESULT)),
    ],
  };
  const sent = whole.mcp[1].http;
  const withArguments = (text) => {
    call.function.arguments = text;
    sent.request.params.arguments = JSON.parse(text);
  };
  const noCall = (content) => {
    whole.openai.completion.choices = [{ finish_reason: "stop", message: { content } }];
    whole.mcp.pop();
  };
  change({ whole, call: call.function, offered, sent, told, withArguments, noCall });
  return whole;
}

async function judge(change) {
  using dir = tempDir();
  return (await Array.fromAsync(replayFixtures([dir.write("f.json", fixture(change))])))[0];
}

Deno.test("a sound fixture gives the Python lab's row, and a trial", async () => {
  const trial = await judge(({ whole }) =>
    whole.expected = { verdict: "PASS", selected_tools: ["get_rain"] }
  );
  const tools = ["get_rain"];
  assert.deepEqual(trial.audit, {
    id: "rain",
    verdict: "PASS",
    selected_tools: tools,
    fictional_tools: [],
    advertised_tools: tools,
    mcp_listed_tools: tools,
    mcp_called: tools,
    finish_reason: "tool_calls",
    raw_schema_valid: true,
    server_accepted: true,
    outcome: "success",
    model: "m",
    reasoning: null,
    stop: null,
    matched_expected: true,
  });
  assert.deepEqual([trial.outcome, trial.right_tool, trial.as_expected, trial.cell], ["pass", true, true, {
    model: "m",
  }]);
});

const SOUND = {
  "a name that LibreChat wrapped": ({ call, offered }) => call.name = offered.name = "get_rain_mcp_lab",
  "a name that Open WebUI wrapped": ({ call, offered }) => call.name = offered.name = "lab_get_rain",
  "a default that the client filled in": ({ sent }) => sent.request.params.arguments.unit = "mm",
  "no follow-up": ({ whole }) => delete whole.openai.followup,
  "no listing": ({ whole }) => whole.mcp.shift(),
  "no call": ({ noCall }) => noCall("I cannot do that."),
  "an empty result": ({ sent, told }) => {
    sent.response.result = { content: [], structuredContent: { result: [] } };
    told.content = "[]";
  },
  "a reply as SSE alone, with no http wrapper": ({ whole, sent: { request, response } }) =>
    whole.mcp[1] = { request, response_sse: `event: message\r\ndata: ${JSON.stringify(response)}\r\n\r\n` },
  "log rows as hops": ({ whole }) =>
    whole.mcp = [
      { event: "tools/list", tools: ["get_rain"] },
      {
        event: "tools/call",
        tool: "get_rain",
        arguments: { city: "Oslo" },
        outcome: "success",
        result: [{ rain: 763 }],
      },
    ],
};

Deno.test("what is odd but sound passes", async () => {
  for (const [name, change] of Object.entries(SOUND)) {
    const { outcome, detail } = await judge(change);
    assert.equal(outcome, "pass", `${name}: ${detail}`);
  }
});

const BROKEN = [
  ["execute MCP_ERROR", ({ sent }) => sent.response.result.isError = true],
  ["execute MCP_ERROR", ({ sent }) => sent.response = { id: 2, error: { code: -32602, message: "No" } }],
  ["execute MCP_ERROR", ({ sent }) => sent.status = 500],
  ["execute MCP_ERROR", ({ sent }) => delete sent.response],
  ["execute MCP_ERROR", ({ sent }) => sent.response.id = 9],
  ["dispatch MCP_NOT_CALLED", ({ whole }) => whole.mcp[1].sent = false],
  ["dispatch MCP_NOT_CALLED", ({ whole }) => delete whole.mcp],
  ["dispatch MCP_NOT_CALLED", ({ sent }) => sent.request.params.name = "get_snow"],
  ["dispatch ARGUMENTS_CHANGED", ({ sent }) => sent.request.params.arguments.city = "Lima"],
  ["dispatch ARGUMENTS_CHANGED", ({ sent }) => sent.request.params.arguments.year = 2020],
  ["dispatch null", ({ whole }) => whole.mcp.push(whole.mcp[1])],
  ["arguments ARGUMENTS_BREAK_SCHEMA", ({ withArguments }) => withArguments('{"city":"Rome"}')],
  ["arguments ARGUMENTS_BREAK_SCHEMA", ({ withArguments }) => withArguments('{"city":"Oslo","year":1}')],
  ["arguments ARGUMENTS_BREAK_SCHEMA", ({ withArguments }) => withArguments('{"city":"Oslo","year":"2024"}')],
  ["arguments ARGUMENTS_BREAK_SCHEMA", ({ withArguments }) => withArguments('{"city":"Oslo","year":2024.0}')],
  ["arguments ARGUMENTS_NOT_JSON", ({ call }) => call.arguments = '{"city":'],
  ["choose FICTIONAL_TOOL_NAME", ({ call }) => call.name = "get_snow"],
  [
    "choose TOOL_CHOICE_IGNORED",
    ({ whole, noCall }) => (noCall("No."), whole.openai.request.tool_choice = "required"),
  ],
  ["emit CALL_AS_TEXT", ({ noCall }) => noCall('<tool_call>{"name":"get_rain","arguments":{}}</tool_call>')],
  ["offer null", ({ whole }) => whole.mcp[0].http.response.result.tools = []],
  ["list null", ({ whole }) => whole.mcp[0].http.response = { id: 1, error: { message: "No" } }],
  ["deliver WRONG_CALL_ID", ({ told }) => told.tool_call_id = "call_2"],
  ["deliver RESULT_MISSING", ({ told }) => told.content = "Sunny"],
  ["deliver RESULT_MISSING", ({ whole }) => whole.openai.followup.request.messages.pop()],
];

Deno.test("each broken step fails the fixture at its stage, with no expected to say so", async () => {
  for (const [wanted, change] of BROKEN) {
    const { outcome, stage, antipattern_id: id, as_expected, audit } = await judge(change);
    assert.deepEqual(
      [outcome, audit.verdict, as_expected, `${stage} ${id}`],
      ["fail", "FAIL", false, wanted],
      `${change}`,
    );
  }
});

Deno.test("expected can announce a failure or force one, and cannot excuse one", async () => {
  const expecting = async (expected, isError) => {
    const trial = await judge(({ whole, sent }) => {
      whole.expected = expected;
      sent.response.result.isError = isError;
    });
    return [trial.outcome, trial.audit.matched_expected, trial.as_expected];
  };
  assert.deepEqual(await expecting({ verdict: "FAIL" }, true), ["fail", true, true]);
  assert.deepEqual(await expecting({ verdict: "FAIL" }, false), ["fail", false, false]);
  assert.deepEqual(await expecting({ outcome: "empty" }, false), ["fail", false, false]);
  assert.deepEqual(await expecting({ server_accepted: false }, true), ["fail", true, false]);
});

Deno.test("an endpoint's error is no wrong answer", async () => {
  const trial = await judge(({ whole }) => whole.openai.completion = { error: { message: "Overloaded" } });
  assert.deepEqual([trial.outcome, trial.as_expected], ["endpoint_error", false]);
});

Deno.test("a folder is read by name, and what is no fixture is refused with its place", async () => {
  using dir = tempDir();
  const all = () => Array.fromAsync(replayFixtures([dir.path]));
  await assert.rejects(all, /holds no \*\.json/);
  dir.write("b.json", fixture(BROKEN[0][1]));
  dir.write("a.json", fixture());
  assert.deepEqual((await all()).map(({ outcome, repeat }) => [outcome, repeat]), [["pass", 0], ["fail", 1]]);
  const faulty = [
    [({ whole }) => whole.expected = { verdikt: "PASS" }, /c\.json:\d+:\d+: .*Did you mean "verdict"/],
    [({ whole }) => whole.openai.completion.choices = [], /choices\[0\]\.message is missing/],
    [({ whole }) => whole.mcp.push({}), /mcp\[2\] has no "request"/],
  ];
  for (const [change, message] of faulty) {
    dir.write("c.json", fixture(change));
    await assert.rejects(all, { name: "UserError", message });
  }
});
