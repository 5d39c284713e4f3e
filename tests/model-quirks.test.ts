import assert from "node:assert/strict";
import { QUIRKS } from "../mock/model/quirks.ts";
import { answered, offer, openModel, ROWS, tool, YOKOHAMA } from "./support/model.ts";

const first = ({ message }) => message.tool_calls[0];
const indexes = (chunks) =>
  new Set(chunks.flatMap((chunk) => chunk.choices[0].delta.tool_calls ?? []).map((delta) => delta.index));

function says(pattern, fields) {
  return async (model) => {
    const { message, finish_reason } = await model.choice(fields);
    assert.match(message.content, pattern);
    assert.deepEqual([message.tool_calls, finish_reason], [undefined, "stop"]);
    const chunks = await model.chunks(fields);
    assert.equal(chunks.map((chunk) => chunk.choices[0].delta.content ?? "").join(""), message.content);
  };
}

const sends = (expected) => async (model) =>
  assert.deepEqual(first(await model.choice()).function.arguments, expected);

const SIGNS = {
  "max-128-tools": (model) =>
    assert.rejects(model.choice({ tools: offer(Array.from({ length: 129 }, (_, n) => tool(`t${n}`))) }), {
      code: "array_above_max_length",
    }),
  "tool-parser-off": (model) =>
    assert.rejects(model.choice(), { status: 400, message: /--enable-auto-tool-choice/ }),
  "promises-call": says(/I'll call the find_municipalities tool/),
  "invents-tool": async (model) =>
    assert.equal(first(await model.choice()).function.name, "lookup_information"),
  "ignores-tool-choice": says(/no lookup/, { tool_choice: "required" }),
  "call-as-text-hermes": says(
    /^<tool_call>\n\{"name":"find_municipalities","arguments":\{"query":"Yokohama"\}\}\n<\/tool_call>$/,
  ),
  "call-as-text-qwen": says(/<function=find_municipalities>\n<parameter=query>\nYokohama\n<\/parameter>/),
  "call-as-text-llama": says(/^\{"name":"find_municipalities","parameters":/),
  "call-as-text-pythonic": says(/^\[find_municipalities\(query="Yokohama"\)\]$/),
  "call-as-text-mistral": says(/^\[TOOL_CALLS\]\[\{"name":"find_municipalities"/),
  "call-as-text-harmony": says(/to=functions\.find_municipalities .*<\|message\|>\{"query":"Yokohama"\}/),
  "call-in-reasoning": async (model) => {
    await says(/^$/)(model);
    assert.match((await model.choice()).message.reasoning_content, /<tool_call>.*find_municipalities/s);
  },
  "drops-index": async (model) => assert.deepEqual(indexes(await model.chunks()), new Set([undefined])),
  "reuses-index": async (model) => {
    const chunks = await model.chunks({ messages: [{ role: "user", content: `${YOKOHAMA} and Matsudo` }] });
    assert.deepEqual(indexes(chunks), new Set([0]));
    assert.equal(chunks.filter((chunk) => chunk.choices[0].delta.tool_calls?.[0].id).length, 2);
  },
  "drops-call-id": async (model) => assert.equal(first(await model.choice()).id, undefined),
  "finishes-with-stop": async (model) => {
    const chunks = await model.chunks();
    assert.deepEqual([indexes(chunks).size, chunks.at(-1).choices[0].finish_reason], [1, "stop"]);
  },
  "arguments-as-object": sends({ query: "Yokohama" }),
  "arguments-cut-off": sends('{"query":"Yokoh'),
  "arguments-encoded-twice": sends(JSON.stringify('{"query":"Yokohama"}')),
  "arguments-wrong-type": sends('{"query":{"value":"Yokohama"}}'),
  "empty-answer": says(/^$/, { messages: answered(ROWS) }),
};

for (const { name } of QUIRKS) {
  Deno.test(`the quirk ${name} shows on the wire, and the plain model is free of it`, async () => {
    await using lab = await openModel();
    const as = (model) => ({
      choice: (fields) => lab.choice({ ...fields, model }),
      chunks: (fields) => lab.chunks({ ...fields, model }),
    });
    await SIGNS[name](as(`lab-model:${name}`));
    await assert.rejects(SIGNS[name](as("lab-model")), assert.AssertionError);
  });
}

Deno.test("the model list and the manual name every quirk, after the plain model", async () => {
  await using lab = await openModel();
  const ids = (await lab.client.models.list()).data.map(({ id }) => id);
  assert.deepEqual(ids, ["lab-model", ...Object.keys(SIGNS).map((name) => `lab-model:${name}`)]);
  const manual = Deno.readTextFileSync(new URL("../docs/model.md", import.meta.url));
  for (const { name, stage } of QUIRKS) assert.match(manual, new RegExp(`\`${name}\` +\\| ${stage} `));
});

Deno.test("another model's name gets the plain model, and a misspelt quirk a 404", async () => {
  await using lab = await openModel();
  for (const model of ["gpt-4o", "llama3.1:8b", "hermes", "lab-model:latest", "lab-model-2"]) {
    assert.equal(first(await lab.choice({ model })).function.name, "find_municipalities");
  }
  for (const model of ["lab-model:drop-index", "lab-model:index", "lab-model-drop-index", "drops_index"]) {
    await assert.rejects(lab.choice({ model }), {
      status: 404,
      code: "model_not_found",
      message: /lab-model:drops-index/,
    });
  }
});
