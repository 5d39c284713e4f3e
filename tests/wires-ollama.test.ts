import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { Ollama } from "ollama";
import { diagnose, startLab } from "../mod.ts";
import { openModel } from "../wires/client/model.ts";
import { client } from "../wires/ollama/client.ts";
import { ollama } from "../wires/ollama/wire.ts";
import { answered, request, ROWS, TOOLS, YOKOHAMA } from "./support/model.ts";
import { traceOf } from "./support/wire.ts";

const TOKEN = "lab-token-0123456789";
const headers = { authorization: `Bearer ${TOKEN}` };

Deno.test("Ollama's SDK probes a lab and runs a tool loop, under a scope and with a token", async () => {
  await using lab = await startLab({ token: TOKEN });
  for (const stream of [false, true]) {
    const host = lab.scope(`s${stream}`).url;
    const sdk = new Ollama({ host, headers });
    assert.equal((await fetch(`${host}/`, { method: "HEAD", headers })).status, 200);
    assert.match((await sdk.version()).version, /^\d+\.\d+\.\d+$/);
    const model = (await sdk.list()).models[0].name;
    assert.deepEqual((await sdk.ps()).models.map(({ name }) => name), [model]);
    assert.ok((await sdk.show({ model })).capabilities.includes("tools"));
    assert.equal((await sdk.chat({ model, messages: [] })).done_reason, "load");

    const { messages, tools } = request();
    const ask = async () => {
      const reply = await sdk.chat({ model, messages, tools, stream, think: true });
      return (stream ? await Array.fromAsync(reply) : [reply]).map(({ message }) => message);
    };
    const tool_calls = (await ask()).flatMap((message) => message.tool_calls ?? []);
    assert.partialDeepStrictEqual(tool_calls, [{
      function: { name: "find_municipalities", arguments: { query: "Yokohama" } },
    }]);
    messages.push({ role: "assistant", content: "", tool_calls });
    messages.push({ role: "tool", tool_name: "find_municipalities", content: ROWS });
    const answer = await ask();
    assert.match(answer.map(({ content }) => content).join(""), /Kanagawa/);
    assert.ok(answer[0].thinking);
    assert.deepEqual((await diagnose(await traceOf(host, headers))).map((turn) => turn.antipattern_id), [
      null,
    ]);
  }
  await assert.rejects(new Ollama({ host: lab.url }).list(), {
    status_code: 401,
    message: /token is missing/,
  });
});

Deno.test("what Ollama refuses reaches the SDK as its own error", async () => {
  await using lab = await startLab();
  const sdk = new Ollama({ host: lab.url });
  for (
    const [fields, status_code, message] of [
      [{ messages: answered(ROWS) }, 400, /string into .*messages.tool_calls.function.arguments of type/],
      [{ messages: [{ role: "user", content: [] }] }, 400, /array into .*messages.content of type string/],
      [{ model: "" }, 400, /model is required/],
      [{ format: "xml" }, 400, /invalid format/],
      [{ model: "lab-model:drops-index" }, 404, /cannot show on Ollama/],
    ]
  ) await assert.rejects(sdk.chat(request(fields)), { name: "ResponseError", status_code, message });
});

Deno.test("Ollama's own quirks reach the SDK, and why names their stage", async () => {
  await using lab = await startLab();
  for (const { name, stage } of ollama.mock.quirks) {
    const host = lab.scope(name).url;
    const [sdk, model] = [new Ollama({ host }), `lab-model:${name}`];
    assert.equal((await sdk.show({ model })).capabilities.includes("tools"), name !== "no-tool-support");
    await assert.rejects(sdk.chat(request({ model })), /does not support tools|error parsing tool call/);
    assert.deepEqual((await diagnose(await traceOf(host))).map((turn) => turn.stage), [stage]);
  }
});

Deno.test("POST /api/chat is the chat page's with a prompt, and Ollama's with messages", async () => {
  await using lab = await startLab();
  const post = async (body, headers) =>
    await (await fetch(`${lab.url}/api/chat`, { method: "POST", body, headers })).json();
  for (const prompt of [YOKOHAMA, 'What is "messages": [] for?']) {
    const fields = { model: "lab-model", prompt };
    for (const body of [JSON.stringify(fields), new URLSearchParams(fields)]) {
      assert.equal((await post(body)).user, prompt);
    }
  }
  assert.deepEqual(await post("{"), { error: "invalid json" });
  assert.match((await post("{}")).error, /The message is empty/);
  assert.match((await post(JSON.stringify({ prompt: "a".repeat(3e6) }))).error, /The form is over the limit/);
  const chat = JSON.stringify(request({ stream: false, prompt: "x", padding: "a".repeat(3e6) }));
  assert.equal((await post(chat, { "content-type": "application/x-www-form-urlencoded" })).done, true);
  assert.equal((await post(gzipSync(chat), { "content-encoding": "gzip" })).done, true);
});

Deno.test("the lab's client finds an Ollama model, and hands a call's result back", async () => {
  await using lab = await startLab({ token: TOKEN });
  const model = await openModel({ url: lab.url, wire: ollama, apiKey: TOKEN });
  for (const stream of [false, true]) {
    const { calls, finish } = await model.complete({ messages: request().messages, tools: TOOLS, stream });
    assert.deepEqual([finish, calls[0].arguments], ["tool_calls", '{"query":"Yokohama"}']);
    assert.match((await model.complete({ messages: answered(ROWS), tools: TOOLS, stream })).text, /Kanagawa/);
  }
});

Deno.test("parameters land where Ollama wants them, and a forced call is refused", () => {
  const params = { temperature: 0, max_tokens: 9, stop: "x", think: true, options: { num_ctx: 8192 } };
  const { options, think, messages } = client.encodeRequest({ messages: answered(ROWS), params }, "m");
  assert.deepEqual(options, { temperature: 0, num_predict: 9, stop: ["x"], num_ctx: 8192 });
  assert.deepEqual([think, messages[2].tool_name], [true, "find_municipalities"]);
  assert.throws(
    () => client.encodeRequest({ messages: [], tools: TOOLS, toolChoice: "required" }, "m"),
    /no tool choice/,
  );
});
