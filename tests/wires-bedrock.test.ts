import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
  CountTokensCommand,
} from "@aws-sdk/client-bedrock-runtime";
import { diagnose, startLab } from "../mod.ts";
import { ROWS, TOOLS, YOKOHAMA } from "./support/model.ts";
import { tapOf } from "./support/tap.ts";
import { traceOf } from "./support/wire.ts";

const TOKEN = "lab-token-0123456789";
const ARN = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-4-5-v1:0";
const spec = ({ parameters, ...tool }) => ({ toolSpec: { ...tool, inputSchema: { json: parameters } } });
const toolConfig = { tools: TOOLS.map(spec) };
const QUESTION = { role: "user", content: [{ text: YOKOHAMA }] };
const THINKING = { additionalModelRequestFields: { thinking: { type: "enabled", budget_tokens: 1024 } } };

/** Every setting is given, so that the SDK looks nowhere for one. */
function sdk(endpoint, { accessKeyId = TOKEN, ...settings } = {}) {
  const client = new BedrockRuntimeClient({
    endpoint,
    region: "us-east-1",
    defaultsMode: "standard",
    maxAttempts: 1,
    credentials: { accessKeyId, secretAccessKey: "dummy-secret-1", sessionToken: "dummy-session-1" },
    authSchemePreference: ["sigv4"],
    ...settings,
  });
  async function ask(fields, streamed = false) {
    const input = { modelId: "lab-model", messages: [QUESTION], toolConfig, ...fields };
    if (streamed) return await joined((await client.send(new ConverseStreamCommand(input))).stream);
    const { output, stopReason } = await client.send(new ConverseCommand(input));
    return { message: output.message, stopReason };
  }
  return { client, ask, [Symbol.dispose]: () => client.destroy() };
}

async function joined(stream) {
  const content = [];
  let stopReason;
  for await (const { contentBlockStart: begun, contentBlockDelta: next, messageStop } of stream) {
    stopReason ??= messageStop?.stopReason;
    if (begun) content[begun.contentBlockIndex] = { toolUse: { ...begun.start.toolUse, input: "" } };
    if (!next) continue;
    const { text, toolUse, reasoningContent: thought } = next.delta;
    const block = content[next.contentBlockIndex] ??= {};
    if (text) block.text = (block.text ?? "") + text;
    if (toolUse) block.toolUse.input += toolUse.input;
    if (!thought) continue;
    const sofar = block.reasoningContent?.reasoningText.text ?? "";
    block.reasoningContent = { reasoningText: { ...thought, text: sofar + (thought.text ?? "") } };
  }
  for (const { toolUse } of content) if (toolUse) toolUse.input = JSON.parse(toolUse.input);
  return { message: { role: "assistant", content }, stopReason };
}

const resultOf = ({ content }) => ({
  role: "user",
  content: [{ toolResult: { toolUseId: content.at(-1).toolUse.toolUseId, content: [{ text: ROWS }] } }],
});

async function loop({ ask }, fields, streamed) {
  const { message, stopReason } = await ask(fields, streamed);
  const { name, input } = message.content.at(-1).toolUse;
  assert.deepEqual([stopReason, name, input], ["tool_use", "find_municipalities", { query: "Yokohama" }]);
  const answer = await ask({ ...fields, messages: [QUESTION, message, resultOf(message)] }, streamed);
  assert.equal(answer.stopReason, "end_turn");
  assert.match(answer.message.content.at(-1).text, /Kanagawa/);
}

Deno.test("AWS's SDK runs a tool loop under a scope, with the token as its access key id or as a bearer", async () => {
  await using lab = await startLab({ token: TOKEN });
  const { url } = lab.scope("a");
  using signed = sdk(url);
  using bearer = sdk(url, { token: { token: TOKEN }, authSchemePreference: ["httpBearerAuth"] });
  await loop(signed, { modelId: ARN }, false);
  await loop(signed, { modelId: ARN, ...THINKING }, true);
  await loop(bearer, THINKING, false);
  const rows = await traceOf(url, { "x-lab-token": TOKEN });
  assert.deepEqual(rows.slice(0, 4).map((row) => [row.event, row.model, row.stream, row.outcome]), [
    ...Array(2).fill(["bedrock.converse", ARN, false, "success"]),
    ...Array(2).fill(["bedrock.converse", ARN, true, "success"]),
  ]);
  assert.doesNotMatch(JSON.stringify(rows), /lab-token-0|dummy-s|Signature=/);
  using stranger = sdk(url, { accessKeyId: "other" });
  await assert.rejects(stranger.ask({}), { name: "UnrecognizedClientException", message: /token is wrong/ });
});

Deno.test("AWS's SDK runs a tool loop through the tap, whose rows hold the bytes of each stream", async () => {
  await using lab = await startLab();
  await using tap = await tapOf({ model: lab.url });
  using model = sdk(tap.url);
  for (const streamed of [false, true]) await loop(model, { modelId: ARN }, streamed);
  await tap.row(() => tap.rows.length === 4);
  const sent = (await traceOf(lab.url)).map(({ response }) => response.base64);
  assert.deepEqual(tap.rows.map(({ response }) => response.base64), sent);
  assert.ok(Buffer.from(sent[2], "base64").includes(":event-type"));
  assert.deepEqual(tap.rows.map(({ called }) => called.length), [1, 0, 1, 0]);
  assert.doesNotMatch(JSON.stringify(tap.rows), /lab-token-0|dummy-s|Signature=/);
  assert.deepEqual((await diagnose(tap.rows)).map(({ antipattern_id }) => antipattern_id), [null, null]);
});

Deno.test("what Bedrock refuses reaches the SDK as its own exception", async () => {
  await using lab = await startLab();
  using model = sdk(lab.url);
  const { message } = await model.ask(THINKING);
  const [thought, call] = message.content;
  const after = (...content) => ({ messages: [QUESTION, { ...message, content }, resultOf(message)] });
  const offering = (change) => ({ toolConfig: { tools: [spec({ ...TOOLS[0], ...change })] } });
  const altered = {
    reasoningContent: { reasoningText: { ...thought.reasoningContent.reasoningText, text: "x" } },
  };
  for (
    const [fields, pattern] of [
      [{ messages: [QUESTION, message, QUESTION] }, /Expected toolResult blocks at messages.2.content/],
      [{ messages: [QUESTION, resultOf(message)] }, /exceeds the number of toolUse blocks/],
      [{ ...after(call), toolConfig: undefined }, /toolConfig field must be defined/],
      [{ ...after(call), ...THINKING }, /must start with a signed thinking block/],
      [{ ...after(altered, call), ...THINKING }, /Invalid `signature`/],
      [after({ text: "" }, call), /messages.1.content.0 is blank/],
      [offering({ name: "a.b" }), /toolSpec.name.*regular expression/],
      [offering({ name: "a".repeat(65) }), /less than or equal to 64/],
      [offering({ description: "" }), /description.*greater than or equal to 1/],
      [offering({ parameters: {} }), /json.type must be one of the following: object/],
      [{ modelId: ARN, ...offering({ parameters: { type: "object", anyOf: [{}] } }) }, /anyOf/],
      [{ messages: [] }, /must start with a user message/],
    ]
  ) await assert.rejects(model.ask(fields), { name: "ValidationException", message: pattern });
  await assert.rejects(model.ask({ modelId: "lab-model:nope" }), { name: "ResourceNotFoundException" });
});

Deno.test("Bedrock's own quirks reach the SDK, and why names their stage", async () => {
  await using lab = await startLab();
  const forced = { toolConfig: { ...toolConfig, toolChoice: { any: {} } } };
  for (
    const [index, [quirk, fields, streamed, name, stage]] of [
      ["no-streamed-tools", {}, true, "ValidationException", "offer"],
      ["no-forced-choice", forced, false, "ValidationException", "offer"],
      ["invalid-tool-sequence", {}, false, "ModelErrorException", "emit"],
      ["invalid-tool-sequence", {}, true, "ModelStreamErrorException", "emit"],
    ].entries()
  ) {
    const { url } = lab.scope(`q${index}`);
    using model = sdk(url);
    await assert.rejects(model.ask({ modelId: `lab-model:${quirk}`, ...fields }, streamed), { name });
    assert.deepEqual((await diagnose(await traceOf(url))).map((turn) => turn.stage), [stage], quirk);
  }
});

Deno.test("the Bedrock mock counts tokens, keeps to a limit and lists its models", async () => {
  await using lab = await startLab();
  using model = sdk(lab.url);
  const count = async (converse) =>
    (await model.client.send(new CountTokensCommand({ modelId: ARN, input: { converse } }))).inputTokens;
  assert.ok(await count({ messages: [QUESTION], toolConfig }) > await count({ messages: [QUESTION] }));
  assert.equal((await model.ask({ inferenceConfig: { maxTokens: 6 } })).stopReason, "max_tokens");
  const { modelSummaries } = await (await fetch(`${lab.url}/foundation-models`)).json();
  assert.equal(modelSummaries[0].modelId, "lab-model");
});
