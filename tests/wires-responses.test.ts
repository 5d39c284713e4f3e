import assert from "node:assert/strict";
import OpenAI from "openai";
import { diagnose, startLab } from "../mod.ts";
import { openModel as openEndpoint } from "../wires/client/model.ts";
import { responses } from "../wires/responses/wire.ts";
import { openModel, ROWS, tool, TOOLS, YOKOHAMA } from "./support/model.ts";
import { handshake, traceOf } from "./support/wire.ts";

const FUNCTIONS = TOOLS.map((one) => ({ type: "function", ...one }));
const NAMESPACE = { type: "namespace", name: "mcp__lab", description: "Places.", tools: FUNCTIONS };
const DEFERRED = FUNCTIONS.map((one) => ({ ...one, defer_loading: true }));
const USER = { role: "user", content: YOKOHAMA };
const request = (fields) => ({ model: "lab-model", input: [USER], tools: FUNCTIONS, ...fields });
const resultOf = ({ output }) => ({
  type: "function_call_output",
  call_id: output.at(-1).call_id,
  output: ROWS,
});
const types = ({ output }) => output.map(({ type }) => type);

Deno.test("the official client runs a tool loop under a scope and with a token, plain and streamed", async () => {
  await using lab = await startLab({ token: "s3cret-token-0123456789" });
  const at = (scope, apiKey = "s3cret-token-0123456789") =>
    new OpenAI({ baseURL: `${lab.url}/scope/${scope}/v1`, apiKey, maxRetries: 0 }).responses;
  const streamed = (body) => at("a").stream(body).finalResponse();
  for (const create of [(body) => at("a").create(body), streamed]) {
    const first = await create(request({ model: "gpt-5", reasoning: { summary: "auto" } }));
    assert.deepEqual(types(first), ["reasoning", "function_call"]);
    assert.deepEqual(JSON.parse(first.output[1].arguments), { query: "Yokohama" });
    const references = first.output.map(({ id }) => ({ type: "item_reference", id }));
    const chained = request({ previous_response_id: first.id, input: [resultOf(first)] });
    for (
      const next of [
        chained,
        request({ input: [USER, ...references, resultOf(first)] }),
        request({ input: [USER, ...first.output, resultOf(first)], store: false }),
      ]
    ) assert.match((await create(next)).output_text, /14109.*Kanagawa/);
    await assert.rejects(at("b").create(chained), { status: 400, code: "previous_response_not_found" });
  }
  await assert.rejects(at("a", "wrong").create(request()), OpenAI.AuthenticationError);
});

Deno.test("a stream's deltas add up to its items", async () => {
  await using model = await openModel();
  for (const [input, kind] of [[YOKOHAMA, "function_call_arguments"], ["Hello", "output_text"]]) {
    const stream = model.client.responses.stream(request({ input }));
    const snapshots = [];
    stream.on(`response.${kind}.delta`, ({ snapshot }) => snapshots.push(snapshot));
    const { output, output_text } = await stream.finalResponse();
    assert.ok(snapshots.length > 1);
    assert.equal(snapshots.at(-1), output[0].arguments ?? output_text);
  }
});

Deno.test("a response is kept for fetching and for its conversation, unless store is false", async () => {
  await using model = await openModel();
  const api = model.client.responses;
  const queued = await api.create(request({ background: true, conversation: "conv_1" }));
  assert.deepEqual([queued.status, queued.output], ["queued", []]);
  const fetched = await api.retrieve(queued.id);
  const resumed = await Array.fromAsync(await api.retrieve(queued.id, { stream: true, starting_after: 1 }));
  assert.deepEqual([resumed[0].sequence_number, resumed.at(-1).response.output], [2, fetched.output]);
  assert.match(
    (await api.create(request({ conversation: "conv_1", input: [resultOf(fetched)] }))).output_text,
    /14109/,
  );
  const unkept = await api.create(request({ store: false }));
  await assert.rejects(api.retrieve(unkept.id), OpenAI.NotFoundError);
  const counted = await api.inputTokens.count({ input: YOKOHAMA, tools: FUNCTIONS });
  assert.equal(counted.input_tokens, unkept.usage.input_tokens);
});

Deno.test("calls reach namespaces, custom tools and tools behind either side's search", async () => {
  await using model = await openModel();
  const create = (fields) => model.client.responses.stream(request(fields)).finalResponse();
  const added = { type: "additional_tools", role: "developer", tools: [NAMESPACE] };
  assert.partialDeepStrictEqual((await create({ tools: [], input: [added, USER] })).output, [
    { name: "find_municipalities", namespace: "mcp__lab" },
  ]);
  const custom = { type: "custom", name: "grep" };
  const [call] = (await create({ tools: [custom], tool_choice: custom })).output;
  assert.deepEqual([call.type, call.name, typeof call.input], ["custom_tool_call", "grep", "string"]);
  assert.deepEqual(types(await create({ tools: [{ type: "tool_search" }, ...DEFERRED] })), [
    "tool_search_call",
    "tool_search_output",
    "function_call",
  ]);

  const { name: _, ...search } = tool("", "Finds tools.", { query: { type: "string" } });
  const tools = [{ type: "tool_search", execution: "client", ...search }, ...DEFERRED];
  const { id, output: [asked] } = await create({ tools });
  assert.deepEqual([asked.type, asked.execution], ["tool_search_call", "client"]);
  assert.match(asked.arguments.query, /municipalities/);
  const found = {
    type: "tool_search_output",
    execution: "client",
    call_id: asked.call_id,
    tools: [DEFERRED[0]],
  };
  const called = await create({ tools, previous_response_id: id, input: [found] });
  assert.equal(called.output[0].name, "find_municipalities");
  assert.match(
    (await create({ tools, previous_response_id: called.id, input: [resultOf(called)] })).output_text,
    /14109/,
  );
});

Deno.test("each refusal reaches the official client as its own error", async () => {
  await using model = await openModel();
  const first = await model.client.responses.create(request({ model: "o3" }));
  const [[reasoning, call], result] = [first.output, resultOf(first)];
  const after = (...items) => ({ input: [USER, ...items] });
  const badSchema = { ...FUNCTIONS[0], parameters: { type: "object", properties: { a: { type: "array" } } } };
  for (
    const [fields, message, status = 400] of [
      [after(reasoning, call), /No tool output found for function call call_/],
      [{ previous_response_id: first.id }, /No tool output found/],
      [after(result, reasoning, call), /No tool call found for function call output/],
      [after(reasoning, { ...call, name: "a.b" }, result), /'input\[2\].name'/],
      [after(call, result), /without its required 'reasoning' item: 'rs_/],
      [after({ ...reasoning, encrypted_content: "x" }, call, result), /could not be verified/],
      [
        { ...after({ ...reasoning, encrypted_content: null }, call, result), store: false },
        /not persisted/,
        404,
      ],
      [{ previous_response_id: first.id, input: [call, result] }, /Duplicate item/],
      [after({ type: "item_reference", id: "fc_0" }), /'fc_0' not found/, 404],
      [after(reasoning, call, { ...result, output: { rows: [] } }), /'input\[3\].output'/],
      [after({ role: "tool", content: ROWS }), /'input\[1\].role'/],
      [after({ role: "user", content: [{ type: "text", text: "Hi" }] }), /'input_text'/],
      [
        { tools: [{ type: "function", function: TOOLS[0] }] },
        /Missing required parameter: 'tools\[0\].name'/,
      ],
      [{ tools: [{ type: "web_search" }, { ...FUNCTIONS[0], name: "a.b" }] }, /'tools\[1\].name'/],
      [{ tools: [{ ...NAMESPACE, tools: [badSchema] }] }, /Invalid schema for function.*items/],
      [{ tools: [{ ...FUNCTIONS[0], strict: true }] }, /additionalProperties/],
      [{ tool_choice: { type: "function", name: "find_station" } }, /Did you mean "find_stations"/],
      [{ prompt: { id: "pmpt_1" } }, /no stored prompts/, 404],
      [{ model: "lab-model:drops-index" }, /cannot show on OpenAI Responses/, 404],
    ]
  ) await assert.rejects(model.client.responses.create(request(fields)), { status, message });
});

Deno.test("the lab's own client keeps a reasoning model's items, and puts common params in their places", async () => {
  await using lab = await startLab();
  const model = await openEndpoint({ url: lab.modelUrl, wire: responses });
  for (const stream of [false, true]) {
    const params = { reasoning_effort: "low", max_tokens: 500, temperature: 0 };
    const { calls: [{ id, ...call }], native } = await model.complete({
      messages: [USER],
      tools: TOOLS,
      stream,
      params,
    });
    const said = {
      role: "assistant",
      content: null,
      tool_calls: [{ id, type: "function", function: call }],
      native,
    };
    const messages = [USER, said, { role: "tool", tool_call_id: id, content: ROWS }];
    assert.match((await model.complete({ messages, tools: TOOLS, stream, params })).text, /14109/);
    const body = JSON.parse((await traceOf(lab.url)).at(-1).request.body);
    assert.partialDeepStrictEqual(body, {
      reasoning: { effort: "low" },
      max_output_tokens: 500,
      temperature: 0,
    });
    assert.deepEqual(body.input.map(({ type }) => type), [
      undefined,
      "reasoning",
      "function_call",
      "function_call_output",
    ]);
  }
});

Deno.test("the lab's own client reports an error inside a stream", async () => {
  const error = { code: "server_error", message: "Overloaded." };
  for (
    const event of [{ type: "error", ...error }, {
      type: "response.failed",
      response: { status: "failed", error },
    }]
  ) {
    const fetch = () => Promise.resolve(new Response(`data: ${JSON.stringify(event)}\n\n`));
    const model = await openEndpoint({ url: "http://model/v1", name: "m", wire: responses, fetch });
    await assert.rejects(model.complete({ messages: [USER], stream: true }), /Overloaded/);
  }
});

Deno.test("the namespace quirks damage a call's name, and the mock takes that call back", async () => {
  await using model = await openModel();
  for (const [quirk, name] of [["fuses", "mcp__lab.find_municipalities"], ["drops", "find_municipalities"]]) {
    const fields = { model: `lab-model:${quirk}-namespace`, tools: [NAMESPACE] };
    const first = await model.client.responses.create(request(fields));
    assert.deepEqual([first.output[0].name, first.output[0].namespace], [name, undefined]);
    await model.client.responses.create(
      request({ ...fields, input: [USER, ...first.output, resultOf(first)] }),
    );
  }
});

Deno.test("why reads a background reply from the GET that fetched it, and a conversation as one turn", async () => {
  await using lab = await startLab({ omitUserText: true });
  const api = new OpenAI({ baseURL: lab.modelUrl, apiKey: "none" }).responses;
  const run = async (input) =>
    await api.retrieve((await api.create(request({ input, background: true, conversation: "conv_1" }))).id);
  const first = await run([USER]);
  await (await handshake(lab.mcpUrl)).call("find_municipalities", { query: "Yokohama" });
  await run([resultOf(first)]);
  assert.deepEqual((await diagnose(lab.url)).map(({ verdict }) => verdict), ["PASS"]);
});

for (const { name, stage } of responses.mock.quirks) {
  Deno.test(`why names the stage that ${name} breaks`, async () => {
    await using lab = await startLab();
    const api = new OpenAI({ baseURL: lab.modelUrl, apiKey: "none" }).responses;
    const fields = { model: `lab-model:${name}`, tools: [NAMESPACE] };
    const first = await api.create(request(fields));
    // As Codex does, which runs a call only under its namespace.
    const output = first.output[0].namespace ? ROWS : `unsupported call: ${first.output[0].name}`;
    const input = [{ ...resultOf(first), output }];
    await api.create(request({ ...fields, previous_response_id: first.id, input })).catch(() => {});
    assert.deepEqual((await diagnose(lab.url)).map((turn) => turn.stage), [stage]);
  });
}
