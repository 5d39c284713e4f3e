import assert from "node:assert/strict";
import { ApiError, GoogleGenAI, mcpToTool, Type } from "@google/genai";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { diagnose, startLab } from "../mod.ts";
import { openModel } from "../wires/client/model.ts";
import { gemini } from "../wires/gemini/wire.ts";
import { YOKOHAMA } from "./support/model.ts";

const KEY = "plain-words-of-a-key";
const model = "lab-model";
const FIND = {
  name: "find_municipalities",
  description: "Find municipalities by name or prefecture.",
  parameters: { type: Type.OBJECT, properties: { query: { type: Type.STRING } }, required: ["query"] },
};
const config = { tools: [{ functionDeclarations: [FIND] }] };
const user = (...parts) => ({ role: "user", parts });
const asked = user({ text: YOKOHAMA });
const result = { functionResponse: { name: FIND.name, response: { output: "[]" } } };

const sdk = ({ url }, apiVersion = "v1beta", apiKey = KEY) =>
  new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: url, apiVersion } });

/** The SDK lists the lab's MCP tools, and runs the loop by itself. */
async function runLoop(lab, { name = model, message = YOKOHAMA, stream = false, version = "v1beta" } = {}) {
  const mcp = new Client({ name: "agent", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${KEY}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(lab.mcpUrl), { requestInit }));
  await using _ = { [Symbol.asyncDispose]: () => mcp.close() };
  const { models } = sdk(lab, version);
  const request = { model: name, contents: message, config: { tools: [mcpToTool(mcp)] } };
  const chunks = stream
    ? await Array.fromAsync(await models.generateContentStream(request))
    : [await models.generateContent(request)];
  return chunks.flatMap((chunk) => chunk.candidates[0].content.parts ?? []).map((part) => part.text).join("");
}

Deno.test("Google's SDK runs parallel calls to an answer, plain and streamed, under a scope with a token", async () => {
  await using lab = await startLab({ token: KEY });
  for (const [stream, version] of [[false, "v1beta"], [true, "v1"]]) {
    const scope = lab.scope(version);
    const answer = await runLoop(scope, { message: `${YOKOHAMA} and Matsudo`, stream, version });
    assert.match(answer, /Kanagawa.*Chiba/s);
    assert.equal((await scope.calls()).length, 2);
  }
  await assert.rejects(sdk(lab, "v1beta", "wrong").models.list(), { status: 401 });
});

Deno.test("the SDK lists models, counts tokens and gets JSON by a schema, and /v1/models stays OpenAI's for others", async () => {
  await using lab = await startLab();
  const { models } = sdk(lab, "v1");
  assert.equal((await models.list()).page[0].name, "models/lab-model");
  assert.match((await models.get({ model: `${model}:drops-signature` })).description, /signature/);
  const { usageMetadata, text } = await models.generateContent({
    model,
    contents: YOKOHAMA,
    config: { responseMimeType: "application/json", responseSchema: FIND.parameters },
  });
  assert.equal(typeof JSON.parse(text).query, "string");
  assert.equal(
    (await models.countTokens({ model, contents: YOKOHAMA })).totalTokens,
    usageMetadata.promptTokenCount,
  );
  const cut = await models.generateContent({
    model,
    contents: YOKOHAMA,
    config: { ...config, maxOutputTokens: 7 },
  });
  assert.deepEqual([cut.candidates[0].finishReason, cut.functionCalls], ["MAX_TOKENS", undefined]);
  assert.ok((await (await fetch(`${lab.url}/v1/models?key=k`)).json()).models);
  assert.ok((await (await fetch(`${lab.url}/v1/models`)).json()).data);
});

Deno.test("what Gemini refuses reaches the SDK as its own error", async () => {
  await using lab = await startLab();
  const send = (contents, more = {}, name = model) =>
    sdk(lab).models.generateContent({ model: name, contents, config: { ...config, ...more } });
  const called = (await send([asked])).candidates[0].content;
  const [{ functionCall, thoughtSignature }] = called.parts;
  const signedWith = (thoughtSignature) => [
    asked,
    { role: "model", parts: [{ functionCall, thoughtSignature }] },
    user(result),
  ];
  const declaring = (change) => ({ tools: [{ functionDeclarations: [{ ...FIND, ...change }] }] });
  const withConst = { type: "object", properties: { a: { const: 1 } } };
  for (
    const [pattern, ...request] of [
      [/missing a thought_signature/, signedWith(undefined)],
      [/Corrupted thought signature/, signedWith(`${thoughtSignature.slice(0, -4)}AAAA`)],
      [/Corrupted thought signature/, signedWith(btoa("altered"))],
      [/response turn comes immediately after/, [asked, user(result)]],
      [/call turn comes immediately after/, [called, user(result)]],
      [/number of function response parts/, [asked, called, asked]],
      [/number of function response parts/, [asked, called, user(result, result)]],
      [/Struct/, [asked, called, user({ functionResponse: { name: FIND.name, response: [] } })]],
      [/valid role/, [{ ...asked, role: "system" }]],
      [/Invalid function name/, [asked], declaring({ name: "lab/find" })],
      [/Unknown name .*const/, [asked], declaring({ parameters: withConst })],
      [/allowed_function_names/, [asked], {
        toolConfig: { functionCallingConfig: { allowedFunctionNames: ["x"] } },
      }],
    ]
  ) {
    await assert.rejects(send(...request), (error) => {
      assert.ok(error instanceof ApiError);
      assert.match(error.message, pattern);
      assert.partialDeepStrictEqual(JSON.parse(error.message).error, {
        code: 400,
        status: "INVALID_ARGUMENT",
      });
      return true;
    });
  }
  for (
    const request of [
      [signedWith(btoa("skip_thought_signature_validator"))],
      [signedWith(undefined), {}, "gemini-2.5-flash"],
      [[...signedWith(undefined), { role: "model", parts: [{ text: "None." }] }, asked]],
      [[asked], declaring({ parameters: undefined, parametersJsonSchema: withConst })],
    ]
  ) assert.equal((await send(...request)).candidates[0].finishReason, "STOP");
});

Deno.test("why passes a healthy loop, and names the stage of each of Gemini's own quirks", async () => {
  for (const { name, stage } of [{ name: "latest" }, ...gemini.mock.quirks]) {
    await using lab = await startLab();
    await runLoop(lab, { name: `${model}:${name}` }).catch((error) => assert.ok(stage, error));
    const verdicts = await diagnose(lab.url);
    assert.equal(verdicts.find(({ prompt }) => prompt === YOKOHAMA).stage ?? undefined, stage, name);
  }
});

Deno.test("a trace holds no key from the query or the header, and no user text where that is omitted", async () => {
  const log = await Deno.makeTempFile();
  {
    await using lab = await startLab({ log, omitUserText: true });
    const body = JSON.stringify({
      contents: user({ text: "private words" }, { inline_data: { data: "cHJpdmF0ZQ" } }),
    });
    const post = async (action, headers) =>
      await (await fetch(`${lab.url}/v1beta/models/m:${action}`, { method: "POST", headers, body })).json();
    assert.equal((await post(`streamGenerateContent?key=${KEY}`)).at(-1).candidates[0].finishReason, "STOP");
    assert.ok((await post("countTokens", { "x-goog-api-key": KEY })).totalTokens > 0);
  }
  const text = await Deno.readTextFile(log);
  await Deno.remove(log);
  const rows = text.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([rows.length, rows[0].event], [2, "gemini"]);
  assert.doesNotMatch(
    JSON.stringify(rows.map(({ response: _, ...rest }) => rest)),
    /private words|cHJpdmF0ZQ/,
  );
  assert.ok(!text.includes(KEY));
});

Deno.test("the lab's client finds the model, sends signatures back and places common parameters", async () => {
  await using lab = await startLab();
  const bodies = [];
  const spy = async (request) => (bodies.push(await request.clone().text()), fetch(request));
  for (const [name, stream] of [[undefined, false], ["gemini-2.5-flash", true]]) {
    const opened = await openModel({ url: lab.url, wire: gemini, name, fetch: spy });
    const messages = [{ role: "user", content: `${YOKOHAMA} and Matsudo` }];
    const request = { messages, tools: [FIND], stream, params: { seed: 1, max_tokens: 500, stop: "END" } };
    const { calls, native, finish } = await opened.complete(request);
    assert.deepEqual([calls.length, finish], [2, "tool_calls"]);
    messages.push(
      {
        role: "assistant",
        content: null,
        native,
        tool_calls: calls.map((call) => ({ id: call.id, function: call })),
      },
      ...calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "It is in Kanto." })),
    );
    assert.match((await opened.complete(request)).text, /Kanto/);
    const { contents, generationConfig } = JSON.parse(bodies.at(-1));
    assert.ok(contents[1].parts[0].thoughtSignature);
    assert.deepEqual(contents[1].parts, native);
    assert.deepEqual(generationConfig, { seed: 1, maxOutputTokens: 500, stopSequences: ["END"] });
  }
});
