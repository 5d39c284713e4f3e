import assert from "node:assert/strict";
import OpenAI from "openai";
import { createHandler, startLab } from "../mod.ts";
import { answered, offer, openModel, request, ROWS, tool, TOOLS, YOKOHAMA } from "./support/model.ts";
import { jsonLines, spawnLab, tempDir } from "./support/process.ts";
import { traceOf } from "./support/wire.ts";

const user = (content) => [{ role: "user", content }];
const called = ({ message }) =>
  (message.tool_calls ?? []).map(({ function: call }) => [call.name, JSON.parse(call.arguments)]);
const manyTools = (length) =>
  offer([...Array.from({ length }, (_, n) => tool(`get_item_${n}`, "Get an item.")), ...TOOLS]);

Deno.test("the official client's tool runner completes a turn over a socket, plain and streamed", async () => {
  await using lab = await startLab();
  const client = new OpenAI({ baseURL: lab.modelUrl, apiKey: "none" });
  for (const stream of [false, true]) {
    const seen = [];
    const tools = offer(
      TOOLS.map((offered) => ({
        ...offered,
        parse: JSON.parse,
        function: (sent) => (seen.push(sent), ROWS),
      })),
    );
    assert.match(
      await client.chat.completions.runTools(request({ tools, stream })).finalContent(),
      /14109.*Kanagawa/,
    );
    assert.deepEqual(seen, [{ query: "Yokohama" }]);
  }
  assert.equal((await traceOf(lab.url)).filter((row) => row.event === "chat.completions").length, 4);
});

Deno.test("the stream helper joins parallel calls to what the plain reply holds", async () => {
  await using model = await openModel();
  const fields = request({ messages: user([{ type: "text", text: `${YOKOHAMA} and Matsudo` }]) });
  const plain = await model.client.chat.completions.create(fields);
  const streamed = await model.client.chat.completions.stream({
    ...fields,
    stream_options: { include_usage: true },
  }).finalChatCompletion();
  assert.equal(called(plain.choices[0]).length, 2);
  assert.deepEqual(called(streamed.choices[0]), called(plain.choices[0]));
  assert.equal(streamed.choices[0].finish_reason, "tool_calls");
  assert.deepEqual(streamed.usage, plain.usage);
  assert.equal(called(await model.choice({ ...fields, parallel_tool_calls: false })).length, 1);
  assert.ok((await model.chunks()).every((chunk) => !("usage" in chunk)));
});

Deno.test("tool_choice forbids, forces, names or narrows a call", async () => {
  await using model = await openModel();
  const stations = { type: "function", function: { name: "find_stations" } };
  const names = async (fields) => called(await model.choice(fields)).map(([name]) => name);
  assert.deepEqual(await names({ tool_choice: "none" }), []);
  assert.deepEqual(await names({ tool_choice: "required", messages: user("Hello") }), [
    "find_municipalities",
  ]);
  assert.deepEqual(await names({ tool_choice: "required", messages: answered(ROWS) }), [
    "find_municipalities",
  ]);
  assert.deepEqual(await names({ tool_choice: stations }), ["find_stations"]);
  assert.deepEqual(
    await names({
      tool_choice: { type: "allowed_tools", allowed_tools: { mode: "required", tools: [stations] } },
    }),
    ["find_stations"],
  );
});

Deno.test("250 tools are taken, and usage grows with them", async () => {
  await using model = await openModel();
  const tools = manyTools(247);
  const { usage, choices } = await model.client.chat.completions.create(request({ tools }));
  assert.deepEqual(called(choices[0]), [["find_municipalities", { query: "Yokohama" }]]);
  const bytesPerToken = JSON.stringify(tools).length / usage.prompt_tokens;
  assert.ok(bytesPerToken > 3 && bytesPerToken < 6);
  assert.equal(usage.total_tokens, usage.prompt_tokens + usage.completion_tokens);
});

Deno.test("a token limit cuts text and calls, and a stop sequence cuts text", async () => {
  await using model = await openModel();
  const text = await model.choice({ messages: answered(ROWS), max_tokens: 2 });
  assert.deepEqual([text.message.content, text.finish_reason], ["find_mun", "length"]);
  const call = await model.choice({ max_completion_tokens: 7 });
  assert.deepEqual([call.message.tool_calls[0].function.arguments, call.finish_reason], [
    '{"query"',
    "length",
  ]);
  assert.equal(
    (await model.choice({ messages: answered(ROWS), stop: [" "] })).message.content,
    "find_municipalities",
  );
});

Deno.test("response_format gives JSON of the form asked for", async () => {
  await using model = await openModel();
  const { parameters: schema } = tool("", "", {
    summary: { type: "string" },
    stars: { type: "integer", minimum: 3 },
  });
  const response_format = { type: "json_schema", json_schema: { name: "review", schema } };
  const { summary, stars } = JSON.parse(
    (await model.choice({ messages: answered(ROWS), response_format })).message.content,
  );
  assert.deepEqual([summary.includes("14109"), stars], [true, 3]);
  const loose = await model.choice({
    messages: user("Reply in JSON"),
    response_format: { type: "json_object" },
  });
  assert.equal(typeof JSON.parse(loose.message.content).answer, "string");
});

Deno.test("it refuses what OpenAI refuses, naming the parameter", async () => {
  await using model = await openModel();
  const [asked, call, result] = answered(ROWS);
  const objectArguments = {
    ...call,
    tool_calls: [{ ...call.tool_calls[0], function: { name: "a", arguments: {} } }],
  };
  for (
    const [fields, param, message] of [
      [{ tools: offer([tool("lab.find")]) }, "tools[0].function.name", /does not match pattern/],
      [{ tools: offer([tool("a".repeat(65))]) }, "tools[0].function.name", /too long/],
      [
        { tools: offer([TOOLS[0], tool("b", "", { ids: { type: "array" } })]) },
        "tools[1].function.parameters",
        /'b': at properties.ids, array schema missing items/,
      ],
      [
        { tools: offer([{ ...TOOLS[0], strict: true }]) },
        "tools[0].function.parameters",
        /additionalProperties/,
      ],
      [{ tools: [{ type: "function", ...TOOLS[0] }] }, "tools[0].function", /Missing required/],
      [{ tools: [] }, "tools", /empty array/],
      [{ tools: manyTools(126), model: "gpt-4o" }, "tools", /128/],
      [{ tools: undefined, tool_choice: "auto" }, "tool_choice", /only allowed/],
      [
        { tool_choice: { type: "function", function: { name: "find_station" } } },
        "tool_choice",
        /Did you mean/,
      ],
      [{ messages: [asked, call] }, "messages", /did not have response messages: call_1/],
      [{ messages: [asked, call, asked, result] }, "messages.[2].role", /call_1/],
      [{ messages: [asked, result] }, "messages.[1].role", /must be a response/],
      [
        { messages: [asked, call, { ...result, tool_call_id: "call_2" }] },
        "messages.[2].tool_call_id",
        /not found/,
      ],
      [
        { messages: [asked, call, { ...result, content: { rows: [] } }] },
        "messages[2].content",
        /expected a string/,
      ],
      [
        { messages: [asked, objectArguments, result] },
        "messages[1].tool_calls[0].function.arguments",
        /expected string/,
      ],
      [{ messages: [] }, "messages", /empty array/],
      [{ stream_options: { include_usage: true } }, "stream_options", /only allowed/],
      [{ response_format: { type: "json_object" } }, "messages", /the word 'json'/],
    ]
  ) {
    await assert.rejects(model.choice(fields), {
      status: 400,
      type: "invalid_request_error",
      param,
      message,
    });
  }
});

Deno.test("a body that is too large, too deep or not JSON is refused with the cause", async () => {
  await using model = await openModel({ maxModelRequestMb: 0.01 });
  for (
    const [body, status, message] of [
      [" ".repeat(20_000), 413, /--max-model-request-mb/],
      ["[".repeat(300) + "]".repeat(300), 400, /--max-depth/],
      ["{", 400, /Cannot parse/],
      ["[]", 400, /must be a JSON object/],
    ]
  ) {
    const response = await model.post(body);
    assert.equal(response.status, status);
    assert.match((await response.json()).error.message, message);
  }
});

Deno.test("the model has the lab's token, CORS and scopes", async () => {
  const origin = "https://chat.example.com";
  await using lab = await startLab({ token: "sesame", corsOrigin: [origin] });
  const client = (apiKey) =>
    new OpenAI({ baseURL: `${lab.url}/scope/a/v1`, apiKey, defaultHeaders: { origin } });
  await assert.rejects(client("wrong").models.list(), { status: 401, code: "invalid_api_key" });
  const { response } = await client("sesame").chat.completions.create(request()).withResponse();
  assert.equal(response.headers.get("access-control-allow-origin"), origin);
  const events = async (scope) =>
    (await traceOf(`${lab.url}/scope/${scope}`, { "x-lab-token": "sesame" })).map((row) => row.event);
  assert.ok((await events("a")).includes("chat.completions"));
  assert.deepEqual(await events("b"), []);
});

Deno.test("the Python lab's variables rename the model and move its rows", async () => {
  using dir = tempDir();
  const log = `${dir.path}/model.jsonl`;
  await using lab = await spawnLab([], { env: { OPENAI_MOCK_MODEL: "org/mine", OPENAI_MOCK_LOG: log } });
  const client = new OpenAI({ baseURL: `${lab.url}/v1`, apiKey: "none" });
  const [plain, quirk] = (await client.models.list()).data;
  assert.equal(plain.id, "org/mine");
  assert.deepEqual(await client.models.retrieve(quirk.id), quirk);
  await client.chat.completions.create(request());
  assert.equal(jsonLines(Deno.readTextFileSync(log)).at(-1).event, "chat.completions");
  assert.deepEqual(lab.rows(), []);
});

Deno.test("a corpus answers headings, and leaves other requests to the tools", async () => {
  using dir = tempDir();
  await assert.rejects(createHandler({ corpus: dir.path }), { name: "UserError", message: /no \.md file/ });
  await assert.rejects(createHandler({ corpus: `${dir.path}/none` }), {
    name: "UserError",
    message: /Cannot read/,
  });
  dir.write(
    "a.md",
    "\uFEFF# Yokohama\r\nA port.\r\n\r\n# Find stations\r\nUse a code.\r\n# Local history\r\nSince 1859.",
  );
  await using model = await openModel({ corpus: dir.path });
  const reply = async (prompt) => (await model.choice({ messages: user(prompt) })).message.content;
  assert.equal(await reply("yokohama"), "A port.");
  assert.equal(await reply("Find stations"), "Use a code.");
  assert.equal(await reply("## Find stations"), "Use a code.");
  assert.equal(await reply("History"), "Since 1859.");
  assert.equal(await reply("Find stations for 14109"), null);
  assert.match(await reply("Zebras"), /^No heading matched.*Yokohama, Find stations/);
});
