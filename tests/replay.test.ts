import assert from "node:assert/strict";
import { parseExact } from "../base/exact-json.ts";
import { REVISIONS } from "../mcp/revisions.ts";
import { createHandler, diagnose, sendViaChat, startLab } from "../mod.ts";
import { recordBothWires } from "../mock/server/record/both-wires.ts";
import { renderMock } from "../mock/server/record/render.ts";
import { loadMock } from "../mock/server/load.ts";
import { verify } from "../mock/verify/verify.ts";
import { jsonLines, ROOT, tempDir } from "./support/process.ts";
import { linksIn, pagesOver, stored } from "./support/trace-pages.ts";

const PROMPT = "Prices in Matsudo for 2022";
const REVISION = REVISIONS.at(-1);
const META = {
  "io.modelcontextprotocol/protocolVersion": REVISION,
  "io.modelcontextprotocol/clientCapabilities": {},
};
const record = async (rows, warn = assert.fail) => (await recordBothWires(rows, { warn })).document;
const tool = (name) => ({
  type: "function",
  function: { name, parameters: { type: "object", properties: {} } },
});
const called = (id, city) => ({
  id,
  type: "function",
  function: { name: "weather", arguments: JSON.stringify({ city }) },
});
const result = (id, content) => ({ role: "tool", tool_call_id: id, content });
const user = (content) => ({ role: "user", content });

async function post(lab, body, path = "/v1/chat/completions", headers = {}) {
  const request = { method: "POST", headers: { "content-type": "application/json", ...headers } };
  const response = await lab(
    new Request(`http://localhost${path}`, { ...request, body: JSON.stringify({ model: "m", ...body }) }),
  );
  return { status: response.status, ...JSON.parse(/\{.*\}/.exec(await response.text())) };
}
const said = ({ choices, error }) => choices?.[0].message.content ?? error?.message;
const rowsOf = async (lab) => jsonLines(await (await lab(new Request("http://localhost/_lab/trace"))).text());

const WEATHER = {
  steps: [
    { system: "Today is 2026-03-01." },
    { tools: ["weather", "clock"] },
    { user: "Oslo and Rome?" },
    {
      reply: "",
      reasoning: "Two lookups.",
      calls: ["Oslo", "Rome"].map((city) => ({ tool: "weather", arguments: { city } })),
    },
    { tool: "weather", result: '{"c":3}' },
    { tool: "weather", result: '{"c":19}' },
    { reply: "Rome is warmer." },
  ],
};

Deno.test("a run that was recorded on one API replays on each other, streamed or not", async () => {
  const original = await sendViaChat({ prompt: PROMPT });
  using dir = tempDir();
  const text = renderMock(await record(original.rows), "yaml");
  assert.equal(text.split(`user: ${PROMPT}`).length, 2);
  await using lab = await startLab({
    files: [dir.write(
      "run.yaml",
      text.replace(/reply: (?!"").*/s, (rest) => rest.replace("52000000", "fifty-two")),
    )],
  });
  const paths = ["v1/responses", "v1/messages", "v1beta/models/m:generateContent", "api/chat", "v1"];
  for (const [at, path] of paths.entries()) {
    const options = {
      lab,
      prompt: PROMPT,
      model: `${lab.url}/${path}`,
      modelName: "m",
      stream: at % 2 === 0,
    };
    const { answer, findings } = await sendViaChat(options);
    assert.deepEqual([findings, answer], [[], original.answer.replace("52000000", "fifty-two")]);
  }
});

Deno.test("ids, dates and the order of parallel calls may change, and nothing else", async () => {
  await using lab = await createHandler({ mock: { conversations: [WEATHER] } });
  const ask = (
    { system = "Today is 2031-12-24.", prompt = "Oslo and Rome?", tools = ["clock", "weather"], results },
  ) =>
    post(lab, {
      tools: tools.map(tool),
      messages: [
        { role: "system", content: system },
        user(prompt),
        { role: "assistant", tool_calls: [called("b", "Rome"), called("a", "Oslo")] },
        ...results ?? [result("a", '{ "c": 3 }'), result("b", '{"c":19}')],
      ],
    });
  assert.equal(said(await ask({})), "Rome is warmer.");
  for (
    const [change, difference] of [
      [{ prompt: "Oslo and Rome!" }, /the user's message: recorded "Oslo and Rome\?", got "Oslo and Rome!"/],
      [{ system: "Be rude." }, /the instructions: recorded "Today is <date>\.", got "Be rude\."/],
      [{ tools: ["weather"] }, /"clock" is no longer offered/],
      [{ results: [result("a", '{"c":3}')] }, /the result of "weather" is missing/],
      [{ results: [result("b", '{"c":3}'), result("a", '{"c":19}')] }, /at c: recorded 3, got 19/],
    ]
  ) {
    const { status, error } = await ask(change);
    assert.deepEqual([status, error.code], [400, "recording_miss"]);
    assert.match(error.message, /The nearest is at mock\.conversations\[0\]\.steps\[6\]/);
    assert.match(error.message, difference);
  }
});

Deno.test("thinking comes back signed, and a miss is the recording's and not the provider's", async () => {
  await using lab = await createHandler({ mock: { conversations: [WEATHER] } });
  const ask = (prompt) =>
    post(
      lab,
      {
        max_tokens: 10,
        system: WEATHER.steps[0].system,
        tools: ["weather", "clock"].map((name) => ({ name, input_schema: { type: "object" } })),
        messages: [user(prompt)],
      },
      "/v1/messages",
      { "anthropic-version": "2023-06-01" },
    );
  await ask("The weather in Oslo");
  assert.deepEqual((await diagnose(await rowsOf(lab))).map((turn) => turn.antipattern_id), [
    "REQUEST_NOT_RECORDED",
  ]);
  const [thinking, ...calls] = (await ask("Oslo and Rome?")).content;
  assert.deepEqual([thinking.thinking, thinking.signature !== "", calls.length], ["Two lookups.", true, 2]);
});

Deno.test("a repeated request gets its replies in order, and the very date wins over another", async () => {
  const talk = (text, reply) => ({ steps: [{ user: text }, { reply }] });
  const conversations = [
    talk("Roll", "1"),
    talk("Roll", "2"),
    talk("On 2026-01-01", "a"),
    talk("On 2026-01-02", "b"),
  ];
  await using lab = await createHandler({ mock: { conversations } });
  const replies = [];
  for (const text of ["Roll", "Roll", "Roll", "On 2026-01-02", "On 2026-01-01"]) {
    replies.push(said(await post(lab, { messages: [user(text)] })));
  }
  assert.deepEqual(replies, ["1", "2", "2", "b", "a"]);
});

Deno.test("a call of the agent's own tool names this run's folder", async () => {
  const calls = [{ tool: "read", arguments: { path: "/home/ann/shop/b.md" } }];
  const conversations = [{ steps: [{ user: "See /home/ann/shop/a.md" }, { reply: "", calls }] }];
  await using lab = await createHandler({ mock: { conversations } });
  const { choices } = await post(lab, { messages: [user("See /builds/7/a.md")] });
  assert.equal(choices[0].message.tool_calls[0].function.arguments, '{"path":"/builds/7/b.md"}');
});

Deno.test("structured output is text or a forced call, as the request asks", async () => {
  const conversations = [
    { steps: [{ tools: [] }, { user: "Text" }, { reply: '{"n":1}' }] },
    {
      steps: [{ tools: ["json"] }, { user: "Call" }, {
        reply: "",
        calls: [{ tool: "json", arguments: { n: 2 } }],
      }],
    },
  ];
  await using lab = await createHandler({ mock: { conversations } });
  const { choices } = await post(lab, {
    messages: [user("Text")],
    tools: [tool("json")],
    tool_choice: "required",
  });
  assert.deepEqual(choices[0].message.tool_calls[0].function, { name: "json", arguments: '{"n":1}' });
  assert.equal(
    said(await post(lab, { messages: [user("Call")], response_format: { type: "json_object" } })),
    '{"n":2}',
  );
});

Deno.test("history that was left with the provider is recorded, and no secret is", async () => {
  await using real = await createHandler({
    mock: { model: [{ user: "one", text: "1" }, { user: "two", text: "2" }] },
  });
  const key = `sk-proj-${"Ab1".repeat(12)}`;
  const first = await post(real, { input: `one ${key}` }, "/v1/responses");
  await post(real, { input: "two", previous_response_id: first.id }, "/v1/responses");
  const reference = { type: "item_reference", id: first.output[0].id };
  await post(real, { input: [user(`one ${key}`), reference, user("two!")] }, "/v1/responses");
  const mock = await record(await rowsOf(real));
  assert.ok(!JSON.stringify(mock).includes(key));
  await using lab = await createHandler({ mock });
  for (const next of ["two", "two!"]) {
    assert.equal(
      said(await post(lab, { messages: [user("one x"), { role: "assistant", content: "1" }, user(next)] })),
      "2",
    );
  }
});

Deno.test("a coding agent's own instructions stay out of the file, and its title request is kept apart", async () => {
  const rows = jsonLines(Deno.readTextFileSync(`${ROOT}fixtures/clients/opencode-stdio.jsonl`));
  const { conversations: [title, turn], servers } = await record(rows);
  assert.deepEqual(title.steps.slice(0, 2), [{ system: { $contains: "You are a title generator" } }, {
    tools: [],
  }]);
  assert.ok(turn.steps[0].tools.every((name) => name.startsWith("estate_")));
  assert.deepEqual(servers.map(({ label, url }) => [label, url]), [["estate", undefined]]);
});

Deno.test("a turn's download fails for the agent that broke it, and passes once that is mended", async () => {
  const tools = [{
    name: "weather",
    inputSchema: { type: "object" },
    outputExample: { sky: "heavy rain", c: 3 },
  }, { name: "clock", inputSchema: { type: "object" } }];
  async function agent(lab, deliver) {
    const rpc = (method, params) =>
      post(
        lab,
        { model: undefined, jsonrpc: "2.0", id: 1, method, params: { ...params, _meta: META } },
        "/mcp",
        {
          accept: "application/json, text/event-stream",
          "mcp-protocol-version": REVISION,
          "mcp-method": method,
          ...params && { "mcp-name": params.name },
        },
      );
    await rpc("tools/list");
    const request = { tools: [tool("weather"), tool("clock")], messages: [user("Weather?")] };
    const { message } = (await post(lab, request)).choices[0];
    const call = async () =>
      (await rpc("tools/call", { name: "weather", arguments: { city: "Oslo" } })).result.content[0].text;
    request.messages.push(message, result(message.tool_calls[0].id, await deliver(call)));
    // A sound round follows the one that breaks.
    const next = (await post(lab, request)).choices[0].message;
    const { result: { content } } = await rpc("tools/call", { name: "clock" });
    request.messages.push(next, result(next.tool_calls[0].id, content[0].text));
    await post(lab, request);
    return await rowsOf(lab);
  }
  const model = [
    { calls: [{ tool: "weather", arguments: { city: "Oslo" } }] },
    { afterTool: "weather", calls: [{ tool: "clock" }] },
  ];
  const [losesResult, dropsCall] = [(call) => call().then(() => ""), () => "Done"];
  for (const broken of [losesResult, dropsCall]) {
    await using real = await createHandler({ mock: { tools, model } });
    const get = pagesOver(stored(await agent(real, broken)));
    using dir = tempDir();
    const file = dir.write("turn.yaml", await get(`${linksIn(await get("/traces"))[0]}/mock.yaml`));
    const outcomes = [];
    for (const deliver of [broken, (call) => call()]) {
      await using lab = await createHandler({ files: [file] });
      const rows = await agent(lab, deliver);
      const trace = dir.write("t.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
      outcomes.push([
        (await diagnose(rows))[0].verdict,
        (await verify((await loadMock([file])).mock.expect, [trace])).ok,
      ]);
    }
    assert.deepEqual(outcomes, [["ANTIPATTERN", false], ["PASS", true]]);
  }
});

Deno.test("a scripted or recorded call keeps an integer past 2^53", async () => {
  using dir = tempDir();
  const calls = "calls: [{tool: weather, arguments: {id: 9007199254740993}}]";
  for (
    const text of [`model: [{${calls}}]`, `conversations: [{steps: [{user: Go}, {reply: "", ${calls}}]}]`]
  ) {
    await using lab = await createHandler({ files: [dir.write("mock.yaml", text)] });
    const { choices } = await post(lab, { tools: [tool("weather")], messages: [user("Go")] });
    assert.equal(choices[0].message.tool_calls[0].function.arguments, '{"id":9007199254740993}');
  }
});

Deno.test("a tool that only the top of a file has is not on its server", async () => {
  const tools = ["own", "served"].map((name) => ({ name, inputSchema: { type: "object" } }));
  await using lab = await createHandler({
    mock: { tools, servers: [{ label: "a", tools: tools.slice(1) }] },
  });
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta: META } };
  const headers = {
    accept: "application/json",
    "mcp-protocol-version": REVISION,
    "mcp-method": "tools/list",
  };
  const ask = (path) => post(lab, { model: undefined, ...list }, path, headers);
  assert.deepEqual((await ask("/servers/a/mcp")).result.tools.map(({ name }) => name), ["served"]);
  assert.equal((await ask("/mcp")).result.tools.length, 2);
  assert.match((await ask("/servers/b/mcp")).error.message, /has no server "b".* It has: a\./);
});

Deno.test("a faulty step or server is refused with its place", async () => {
  for (
    const [mock, message] of [
      [
        { conversations: [{ steps: [{ user: "a", reply: "b" }] }] },
        /steps\[0\]\.reply.*Make it a step of its own/,
      ],
      [{ conversations: [{ steps: [{ user: "a" }] }] }, /needs a step with reply/],
      [{ servers: [{ label: "a" }, { label: "a" }] }, /servers\[1\]\.label: two servers have the label "a"/],
      [
        { servers: [{ label: "a", rules: [{ tool: "x", text: "" }] }] },
        /servers\[0\]\.rules\[0\]\.tool: rule 1 names/,
      ],
    ]
  ) await assert.rejects(createHandler({ mock }), message);
});

Deno.test("a long integer in a call is recorded and replayed on APIs whose arguments are no text", async () => {
  const ID = "9007199254740993";
  const APIS = {
    "/v1/messages": { max_tokens: 99, tools: [{ name: "get", input_schema: { type: "object" } }] },
    "/api/chat": { stream: false, tools: [tool("get")] },
  };
  using dir = tempDir();
  const script = dir.write("model.yaml", `model: [{calls: [{tool: get, arguments: {id: ${ID}}}]}]`);
  for (const [path, request] of Object.entries(APIS)) {
    const agent = async (lab) => {
      const ask = async (messages) => {
        const headers = { "content-type": "application/json", "anthropic-version": "2023-06-01" };
        const body = JSON.stringify({ model: "m", ...request, messages });
        const response = await lab(new Request(`http://localhost${path}`, { method: "POST", headers, body }));
        const text = await response.text();
        assert.equal(response.status, 200, text);
        return parseExact(text);
      };
      const { content, message = { role: "assistant", content } } = await ask([user("Go")]);
      assert.match(JSON.stringify(message), new RegExp(ID));
      const answer = content
        ? user([{ type: "tool_result", tool_use_id: content.at(-1).id, content: "Found" }])
        : result(message.tool_calls[0].id, "Found");
      await ask([user("Go"), message, answer]);
    };
    await using real = await createHandler({ files: [script] });
    await agent(real);
    const recording = await record(await rowsOf(real), () => {});
    assert.equal(recording.conversations.length, 1);
    await using lab = await createHandler({ files: [dir.write("run.yaml", renderMock(recording, "yaml"))] });
    await agent(lab);
  }
});
