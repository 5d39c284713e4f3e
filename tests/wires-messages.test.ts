// Anthropic's own SDK against a lab.
import assert from "node:assert/strict";
import Anthropic from "@anthropic-ai/sdk";
import { diagnoseEntries } from "../diagnosis/diagnoser.ts";
import { createHandler, startLab } from "../mod.ts";
import { client as labClient } from "../wires/messages/client.ts";
import { messages as wire } from "../wires/messages/wire.ts";
import { ROWS, TOOLS, YOKOHAMA } from "./support/model.ts";
import { jsonLines } from "./support/process.ts";

const tools = TOOLS.map(({ parameters, ...rest }) => ({ ...rest, input_schema: parameters }));
const user = (content) => ({ role: "user", content });
const assistant = (...content) => ({ role: "assistant", content });
const use = (id, more) => ({ type: "tool_use", id, name: "find_municipalities", input: {}, ...more });
const result = (id) => ({ type: "tool_result", tool_use_id: id, content: ROWS });
const ASK = { model: "lab-model", max_tokens: 2048, tools, messages: [user(YOKOHAMA)] };
const THINKING = { thinking: { type: "enabled", budget_tokens: 1024 } };
const types = ({ content }) => content.map(({ type }) => type);

async function open() {
  const lab = await createHandler();
  const fetch = (url, init) => Promise.resolve(lab(new Request(url, init)));
  const client = new Anthropic({ baseURL: "http://localhost", apiKey: "none", fetch, maxRetries: 0 });
  return { client, fetch, [Symbol.asyncDispose]: lab.close };
}

async function toolLoop(client, fields, streamed) {
  const messages = [...ASK.messages];
  const replies = [];
  while (replies.length < 5) {
    const body = { ...ASK, ...fields, messages };
    const reply =
      await (streamed ? client.messages.stream(body).finalMessage() : client.messages.create(body));
    replies.push(reply);
    if (reply.stop_reason !== "tool_use") break;
    const calls = reply.content.filter(({ type }) => type === "tool_use");
    messages.push(assistant(...reply.content), user(calls.map(({ id }) => result(id))));
  }
  return replies;
}

for (const streamed of [false, true]) {
  Deno.test(`the SDK runs a tool loop with thinking, a scope and a token, streamed: ${streamed}`, async () => {
    await using lab = await startLab({ token: "own-7", quiet: true });
    const options = { baseURL: `${lab.url}/scope/a`, apiKey: "own-7", authToken: null, maxRetries: 0 };
    const [call, answer] = await toolLoop(new Anthropic(options), THINKING, streamed);
    assert.deepEqual([types(call), types(answer)], [["thinking", "tool_use"], ["thinking", "text"]]);
    assert.deepEqual(call.content[1].input, { query: "Yokohama" });
    assert.match(call.content[1].id, /^toolu_/);
    assert.match(answer.content[1].text, /14109/);
    await assert.rejects(toolLoop(new Anthropic({ ...options, apiKey: "other" }), {}, streamed), (error) => {
      assert.ok(error instanceof Anthropic.AuthenticationError);
      return error.error.error.type === "authentication_error";
    });
  });
}

Deno.test("the SDK lists models and counts tokens, and OpenAI's list stays at the same path", async () => {
  await using lab = await open();
  const listed = await Array.fromAsync(lab.client.models.list());
  assert.partialDeepStrictEqual(listed[0], { type: "model", id: "lab-model" });
  assert.ok(listed.some(({ id }) => id === "lab-model:unsigned-thinking"));
  await assert.rejects(lab.client.models.retrieve("lab-model:nothing"), Anthropic.NotFoundError);
  assert.equal((await (await lab.fetch("http://localhost/v1/models")).json()).object, "list");
  const counted = await lab.client.messages.countTokens({ ...ASK, max_tokens: undefined });
  assert.equal(counted.input_tokens, (await lab.client.messages.create(ASK)).usage.input_tokens);
});

Deno.test("stop sequences, the token limit, a JSON format, tool search and threads shape the reply", async () => {
  await using lab = await open();
  const ask = (fields) => lab.client.beta.messages.stream({ ...ASK, ...fields }).finalMessage();
  assert.partialDeepStrictEqual(await ask({ tools: [], stop_sequences: ["model", " MCP"] }), {
    content: [{ text: "No" }],
    stop_reason: "stop_sequence",
    stop_sequence: " MCP",
  });
  assert.equal((await ask({ max_tokens: 6 })).stop_reason, "max_tokens");
  const format = { type: "json_schema", schema: TOOLS[0].parameters };
  const [{ text }] = (await ask({ tools: [], output_config: { format } })).content;
  assert.equal(typeof JSON.parse(text).query, "string");
  const search = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
  const deferred = [search, ...tools.map((tool) => ({ ...tool, defer_loading: true }))];
  const [found, answer] = await toolLoop(lab.client, { tools: deferred }, true);
  assert.deepEqual(types(found), ["server_tool_use", "tool_search_tool_result", "tool_use"]);
  assert.match(answer.content[0].text, /14109/);
  const { id, content: [call] } = await ask({ thread: { type: "create" } });
  const thread = { type: "continue", previous_message_id: id };
  assert.match((await ask({ thread, messages: [user([result(call.id)])] })).content[0].text, /14109/);
});

const after = (...more) => ({ messages: [user(YOKOHAMA), ...more] });
const thought = { type: "thinking", thinking: "Changed.", signature: "c2ln" };
const REFUSED = [
  [{ max_tokens: undefined }, /max_tokens: Field required/],
  [after({ role: "tool", content: "x" }), /messages\.1\.role/],
  [{ messages: [{ role: "system", content: "x" }, user("Hi")] }, /top-level `system`/],
  [after(assistant(use("a")), user("Well?")), /messages\.1: `tool_use` ids were found without/],
  [after(assistant(use("a"), use("b")), user([result("a")])), /immediately after: b\./],
  [after(assistant(use("a")), user([{ type: "text", text: "See" }, result("a")])), /immediately after: a\./],
  [after(assistant(use("a")), user([result("a"), result("z")])), /messages\.2\.content\.1: unexpected/],
  [after(assistant(use("a")), user([result("a"), result("a")])), /single result/],
  [after(assistant(use("a"), use("a")), user([result("a")])), /ids must be unique/],
  [after(assistant(use("a.b")), user([result("a.b")])), /content\.0\.id: String should match/],
  [after(assistant(use("a", { input: "{}" })), user([result("a")])), /input: Input should be a valid dict/],
  [{ ...THINKING, ...after(assistant(use("a")), user([result("a")])) }, /Expected `thinking`/],
  [after(assistant(thought, use("a")), user([result("a")])), /Invalid `signature`/],
  [{ ...THINKING, tool_choice: { type: "any" } }, /Thinking may not be enabled/],
  [{ ...THINKING, max_tokens: 1024 }, /greater than `thinking.budget_tokens`/],
  [{ tools: [{ ...tools[0], name: "a.b" }] }, /tools\.0\.custom\.name/],
  [{ tools: [tools[0], tools[0]] }, /Tool names must be unique/],
  [
    { tools: [{ name: "a", input_schema: { type: "object", anyOf: [{}] } }] },
    /tools\.0\.custom\.input_schema/,
  ],
  [{ tools: [{ type: "function", function: TOOLS[0] }] }, /tools\.0\.type/],
  [{ tools: [{ ...tools[0], defer_loading: true }] }, /All tools cannot be deferred/],
  [{ tool_choice: { type: "tool", name: "find_station" } }, /not found in provided tools/],
];

Deno.test("what Anthropic refuses reaches the SDK as a BadRequestError", async () => {
  await using lab = await open();
  for (const [fields, message] of REFUSED) {
    await assert.rejects(lab.client.messages.create({ ...ASK, ...fields }, { timeout: 5000 }), (error) => {
      assert.ok(error instanceof Anthropic.BadRequestError, error.message);
      assert.match(error.error.error.message, message);
      return true;
    }, String(message));
  }
});

Deno.test("results in messages of their own, and earlier turns without their thinking, are taken", async () => {
  await using lab = await open();
  const calls = assistant(use("a"), use("b"));
  const earlier = after(
    calls,
    user([result("b")]),
    user([result("a")]),
    assistant({ type: "text", text: "So." }),
  );
  const messages = [...earlier.messages, user(YOKOHAMA)];
  const reply = await lab.client.messages.create({ ...ASK, ...THINKING, messages, unheard_of: 1 });
  assert.equal(reply.type, "message");
});

for (const { name, stage } of wire.mock.quirks) {
  Deno.test(`${name} breaks the SDK's loop, and why names its stage`, async () => {
    await using lab = await open();
    await assert.rejects(toolLoop(lab.client, { model: `lab-model:${name}` }, true), Anthropic.APIError);
    const rows = jsonLines(await (await lab.fetch("http://localhost/_lab/trace")).text());
    const entries = rows.map((row, at) => ({ row, source: "t", position: at + 1 }));
    const [{ diagnosis }] = await Array.fromAsync(diagnoseEntries(entries));
    assert.equal(diagnosis.stage, stage);
  });
}

Deno.test("the lab's client puts params where the API wants them, and sends thinking back", () => {
  const blocks = [thought, { type: "text", text: "" }, use("a"), use("dropped")];
  const call = { id: "a", type: "function", function: { name: "find_municipalities", arguments: "{}" } };
  const body = labClient.encodeRequest({
    messages: [{ role: "assistant", content: null, tool_calls: [call], native: { blocks } }],
    tools: TOOLS,
    params: { temperature: 0, seed: 1, stop: "x", max_completion_tokens: 9, parallel_tool_calls: false },
  }, "m");
  assert.deepEqual(JSON.parse(JSON.stringify(body)), {
    model: "m",
    max_tokens: 9,
    temperature: 0,
    stop_sequences: ["x"],
    tools,
    tool_choice: { type: "auto", disable_parallel_tool_use: true },
    messages: [assistant(thought, use("a"))],
  });
});
