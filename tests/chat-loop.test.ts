import assert from "node:assert/strict";
import { ChatClient } from "../mock/chat/client.ts";
import { openModel } from "../wires/client/model.ts";
import { createHandler, sendViaChat, startLab } from "../mod.ts";
import { ROOT } from "./support/process.ts";
import { call, calls, says, scriptedModel } from "./support/scripted-model.ts";
import { serveSdk } from "./support/sdk-server.ts";

const FIND = "find_municipalities";
const YOKOHAMA = '{"query":"Yokohama"}';
const LAB = { url: "http://localhost/mcp" };
const kinds = (turn) => turn.findings.map((finding) => finding.kind);
const toolRows = (turn) => turn.rows.filter((row) => row.event === "tools/call");

async function turnOn(client, script, options = {}) {
  const scripted = scriptedModel(script);
  const turn = await client.turn({ prompt: "Go", model: await openModel(scripted), ...options });
  return { ...turn, requests: scripted.requests };
}

async function run(script, options = {}, connecting = {}) {
  await using lab = await createHandler(connecting.lab);
  const fetch = connecting.wrap?.(lab) ?? lab;
  await using client = await ChatClient.connect(LAB, { fetch, ...connecting });
  return await turnOn(client, script, options);
}

for (const stream of [true, false]) {
  Deno.test(`parallel calls and a second round are fed back under their ids (stream: ${stream})`, async () => {
    const turn = await run([
      calls(call("a", FIND, YOKOHAMA), call("b", FIND, '{"query":"Matsudo"}', 1)),
      calls(call("c", "find_stations", '{"municipality_code":"14109"}')),
      says("Done"),
    ], { stream, system: "Be brief", params: { seed: 7 } });
    assert.deepEqual([turn.answer, turn.findings, turn.usage], ["Done", [], { input: 30, output: 6 }]);
    const { messages, seed, headers } = turn.requests[2];
    assert.deepEqual(
      messages.map((message) => message.tool_call_id ?? message.role),
      ["system", "user", "assistant", "a", "b", "assistant", "c"],
    );
    assert.match(messages[3].content, /14109/);
    assert.match(messages[4].content, /12207/);
    assert.deepEqual([seed, headers["x-chat-id"]], [7, turn.chat_id]);
    assert.deepEqual(toolRows(turn).at(-1).meta, { chat_id: turn.chat_id, source: "chat", call_id: "c" });
    assert.deepEqual(turn.rows.filter((row) => row.cut), []);
  });
}

Deno.test("arguments that come in pieces are joined by index", async () => {
  const piece = (index, text) => ({ index, function: { arguments: text } });
  const first = calls(
    call("a", FIND, '{"query":'),
    call("b", FIND, "", 1),
    piece(1, YOKOHAMA),
    piece(0, '"x"}'),
  );
  const turn = await run([first, says("Done")]);
  assert.deepEqual(turn.calls.map((made) => made.arguments), [{ query: "x" }, { query: "Yokohama" }]);
});

for (
  const [name, reply, expected, message] of [
    [
      "a delta without an index",
      calls({ ...call("a", FIND, YOKOHAMA), index: undefined }),
      ["dropped_call"],
      /without an index/,
    ],
    ["a reused index", calls(call("a", FIND, YOKOHAMA), call("b", FIND, YOKOHAMA)), [
      "dropped_call",
      "unusable_call",
    ], /Merged/],
    ["a stop finish", { ...calls(call("a", FIND, YOKOHAMA)), finish: "stop" }, ["dropped_call"], /"stop"/],
    ["a call without an id", calls(call(undefined, FIND, YOKOHAMA)), ["dropped_call"], /no id/],
    ["object arguments", calls(call("a", FIND, { query: "x" })), ["unusable_call"], /not a string/],
    ["cut arguments", calls(call("a", FIND, '{"query":')), ["unusable_call"], /not valid JSON/],
    [
      "arguments encoded twice",
      calls(call("a", FIND, JSON.stringify(YOKOHAMA))),
      ["unusable_call"],
      /not an object/,
    ],
    ["an invented tool", calls(call("a", "find_municipality", YOKOHAMA)), ["unusable_call"], /not offered/],
    ["a finish for calls without any", calls(), ["missing_call"], /holds none/],
    ["a cut answer", { content: "Yoko", finish: "length" }, ["incomplete_answer"], /"length"/],
    ["a refused request", new Response("No", { status: 400 }), ["model_refused"], /HTTP 400/],
  ]
) {
  Deno.test(`${name} is reported and not repaired`, async () => {
    const turn = await run([reply, says("Sorry")]);
    assert.deepEqual([kinds(turn), toolRows(turn)], [expected, []]);
    assert.match(turn.findings[0].message, message);
    const fedBack = expected.includes("unusable_call");
    assert.equal(turn.requests.length, fedBack ? 2 : 1);
    if (fedBack) assert.match(turn.requests[1].messages.at(-1).content, /^Error: /);
  });
}

Deno.test("a call written as text is only an answer", async () => {
  const text = `<tool_call>{"name":"${FIND}","arguments":${YOKOHAMA}}</tool_call>`;
  const turn = await run([says(text)]);
  assert.deepEqual([turn.answer, turn.calls], [text, []]);
});

Deno.test("a forced call may finish with stop, and only the first request is forced", async () => {
  const turn = await run([{ ...calls(call("a", FIND, YOKOHAMA)), finish: "stop" }, says("Done")], {
    toolChoice: FIND,
  });
  assert.deepEqual([turn.calls[0].outcome, turn.findings], ["success", []]);
  assert.deepEqual(turn.requests.map((request) => request.tool_choice?.function.name), [FIND, undefined]);
  assert.deepEqual(kinds(await run([says("No")], { toolChoice: "required" })), ["missing_call"]);
});

Deno.test("a model that keeps calling is stopped with every call answered", async () => {
  const turn = await run(({ messages }) => calls(call(`c${messages.length}`, FIND, "{}")), { maxRounds: 2 });
  assert.deepEqual(kinds(turn), ["tool_error", "tool_error", "round_limit"]);
  assert.deepEqual([turn.answer, turn.messages.at(-1).role], [null, "tool"]);
});

Deno.test("a lost session fails the call, and no new one is opened", async () => {
  const wrap = (lab) => async (request) =>
    (await request.clone().text()).includes("tools/call")
      ? new Response(null, { status: 404 })
      : lab(request);
  const turn = await run([calls(call("a", FIND, YOKOHAMA)), says("Sorry")], {}, {
    wrap,
    revision: "2025-11-25",
  });
  assert.deepEqual(turn.findings.map(({ kind, status }) => [kind, status]), [["failed_call", 404]]);
  assert.equal(turn.rows.filter((row) => row.event === "initialize").length, 1);
});

Deno.test("a call that times out is among the turn's rows", async () => {
  const connecting = { timeoutMs: 1500, lab: { toolDelay: 60 } };
  const turn = await run([calls(call("a", FIND, YOKOHAMA)), says("Sorry")], {}, connecting);
  assert.deepEqual([kinds(turn), toolRows(turn).map((row) => row.outcome)], [["failed_call"], ["error"]]);
});

Deno.test("a 64-bit number reaches the server digit for digit", async () => {
  const turn = await run([calls(call("a", FIND, '{"query":"x","id":9007199254740993}')), says("Done")]);
  assert.match(toolRows(turn)[0].request.body, /"id":9007199254740993/);
});

Deno.test("a later turn has the history, and offers the chosen tools in their order", async () => {
  await using lab = await createHandler();
  await using client = await ChatClient.connect(LAB, { fetch: lab });
  const first = await turnOn(client, [calls(call("a", FIND, YOKOHAMA)), says("One")]);
  const tools = [client.tools[2], client.tools[0]];
  const [request] = (await turnOn(client, [says("Two")], { history: first.messages, tools })).requests;
  assert.deepEqual(request.messages.map(({ role }) => role), [
    "user",
    "assistant",
    "tool",
    "assistant",
    "user",
  ]);
  assert.deepEqual(request.tools.map((tool) => tool.function.name), tools.map((tool) => tool.name));
});

for (const transport of ["HTTP", "stdio"]) {
  Deno.test(`overlapping turns on the SDK's server over ${transport} each get their own rows`, async () => {
    await using server = serveSdk();
    const command = [Deno.execPath(), "run", "-A", `${ROOT}tests/support/sdk-server.ts`];
    const logged = [];
    const sink = (_line, row) => void logged.push(row);
    await using client = await ChatClient.connect(transport === "HTTP" ? server : { command }, { sink });
    const chat = (id) =>
      turnOn(client, [calls(call(id, "echo", '{"code":"1"}')), says("Done")], { chatId: id });
    for (const turn of await Promise.all(["a", "b", "c"].map(chat))) {
      const { chat_id: id } = turn;
      assert.deepEqual(JSON.parse(turn.calls[0].content)._meta, { chat_id: id, source: "chat", call_id: id });
      assert.deepEqual(
        turn.rows.slice(-4).map((row) => `${row.event} ${row.outcome}`),
        ["tools/list", "chat.completions", "tools/call", "chat.completions"].map((event) =>
          `${event} success`
        ),
      );
      assert.deepEqual(turn.rows.slice(-3).map((row) => row.chat_id), [id, id, id]);
      if (transport === "HTTP") assert.equal(toolRows(turn)[0].request.headers["x-chat-id"], id);
    }
    assert.equal(logged.filter((row) => row.event === "tools/call").length, 3);
  });
}

Deno.test("a renamed tool is called by the server's name", async () => {
  const wrap = (lab) => async (request) => {
    const response = await lab(request);
    return new Response((await response.text()).replaceAll(FIND, "places.find"), response);
  };
  const turn = await run([calls(call("a", "places_find", YOKOHAMA)), says("Done")], {}, { wrap });
  assert.equal(toolRows(turn)[0].tool, "places.find");
});

Deno.test("turns on an in-process lab let timers run", async () => {
  await using lab = await createHandler();
  await using client = await ChatClient.connect(LAB, { fetch: lab });
  await turnOn(client, [says("The libraries are loaded.")]);
  let fired = false;
  const timer = setTimeout(() => fired = true);
  for (let count = 0; count < 200 && !fired; count++) await turnOn(client, [says("Done")]);
  clearTimeout(timer);
  assert.ok(fired);
});

Deno.test("where tools are behind search, the mock model searches, calls what it found, and answers", async () => {
  await using lab = await startLab({ searchOnly: true });
  const ask = async (prompt) => {
    await lab.reset();
    const { answer } = await sendViaChat({ prompt, mcp: lab.mcpUrl, model: lab.modelUrl });
    return { answer, calls: (await lab.calls()).map(({ tool, arguments: sent }) => sent.name ?? tool) };
  };
  const found = await ask("Find municipalities named Yokohama");
  assert.deepEqual(found.calls, ["catalog_search", "find_municipalities"]);
  assert.match(found.answer, /14109/);
  assert.deepEqual((await ask("Hello")).calls, ["catalog_search"]);
});
