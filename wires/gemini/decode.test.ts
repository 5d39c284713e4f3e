import assert from "node:assert/strict";
import { sse } from "../../tests/support/wire-sample.ts";
import { decodeRound } from "../decode.ts";
import { gemini } from "./wire.ts";

const contents = [{ role: "user", parts: [{ text: "Hi" }] }];
const chunk = (parts, more = {}) => ({ candidates: [{ content: { parts }, ...more }] });
const STOP = { finishReason: "STOP" };
const decode = (request, body = "", path = "/v1beta/models/m:streamGenerateContent", status = 200) =>
  decodeRound({
    request: { method: "POST", url: `http://model${path}`, body: JSON.stringify(request) },
    response: { status, body: typeof body === "string" ? body : JSON.stringify(body) },
  });
const replyTo = (body) => decode({ contents }, body).reply;

Deno.test("a Vertex AI request in snake_case reads like any other, and its data keeps its spelling", () => {
  const properties = { top_ids: { type: "ARRAY", max_items: "2", items: { type: "INTEGER", enum: ["1"] } } };
  const round = decode(
    {
      system_instruction: { parts: { text: "Be brief." } },
      cached_content: "cachedContents/1",
      tools: { function_declarations: [{ name: "f", parameters: { type: "OBJECT", properties } }] },
      tool_config: { function_calling_config: { mode: "any" } },
      contents: [
        {
          role: "model",
          parts: [{ text: "Hm.", thought: true }, { function_call: { name: "f", args: { a_b: 1 } } }],
        },
        { parts: [{ function_response: { name: "f", response: { error: "No." } } }, { inline_data: {} }] },
      ],
    },
    "",
    "/v1beta1/projects/p/locations/l/publishers/google/models/gemini-x:generateContent",
  );
  assert.partialDeepStrictEqual(round, {
    model: "gemini-x",
    toolsUnseen: true,
    toolChoice: "required",
    messages: [
      { role: "system", text: "Be brief." },
      { role: "assistant", text: "", calls: [{ name: "f", arguments: '{"a_b":1}' }] },
      { role: "tool", text: "No.", media: 1, toolName: "f", isError: true },
    ],
  });
  assert.deepEqual(round.tools[0].parameters.properties, {
    top_ids: { type: "array", maxItems: 2, items: { type: "integer", enum: [1] } },
  });
});

Deno.test("Code Assist's wrapped bodies are read, lose the user's words, and are sent again bare", () => {
  const wrapped = { model: "m", project: "p", request: { contents, session_id: "s" } };
  const round = decode(
    wrapped,
    sse([{ response: chunk([{ text: "Yes." }], STOP) }]),
    "/v1internal:streamGenerateContent",
  );
  assert.deepEqual([round.model, round.messages[0].text, round.reply.text], ["m", "Hi", "Yes."]);
  assert.doesNotMatch(JSON.stringify(gemini.mapUserText(wrapped, () => "x")), /Hi/);
  assert.deepEqual(gemini.edits.withTarget(wrapped, { stream: false }), { contents });
});

Deno.test("a stream that is one JSON array is read, and keeps what came where it is torn", () => {
  const elements = [chunk([{ text: "One, " }]), chunk([{ text: "two." }], STOP)];
  const body = `[${elements.map((one) => JSON.stringify(one, null, 2)).join("\n,\r\n")}\n]`;
  assert.partialDeepStrictEqual(replyTo(body), { text: "One, two.", finish: "stop" });
  assert.partialDeepStrictEqual(replyTo(body.slice(0, -30)), {
    text: "One, ",
    oddities: ["unfinished_stream"],
  });
});

Deno.test("arguments that are streamed by JSON path are joined, call by call", () => {
  const piece = (jsonPath, value) => ({ partialArgs: [{ jsonPath, ...value }], willContinue: true });
  const pieces = [
    { name: "f", willContinue: true },
    piece("$.place.name", { stringValue: "Yoko", willContinue: true }),
    piece("$.place.name", { stringValue: "hama" }),
    piece("$.years[0]", { numberValue: 0 }),
    piece("$['__proto__'].b", { boolValue: false }),
    {},
    { name: "g", id: "2" },
  ];
  assert.deepEqual(
    replyTo(sse([...pieces.map((functionCall) => chunk([{ functionCall }])), chunk([], STOP)])).calls,
    [
      {
        id: undefined,
        name: "f",
        arguments: '{"place":{"name":"Yokohama"},"years":[0],"__proto__":{"b":false}}',
      },
      { id: "2", name: "g", arguments: "{}" },
    ],
  );
});

Deno.test("each way to end a reply is told apart", () => {
  const ending = (finishReason) => replyTo(chunk([], { finishReason }));
  assert.deepEqual(["MAX_TOKENS", "RECITATION"].map((reason) => ending(reason).finish), [
    "length",
    "filtered",
  ]);
  assert.partialDeepStrictEqual(ending("MALFORMED_FUNCTION_CALL"), {
    statedFinish: "MALFORMED_FUNCTION_CALL",
    oddities: ["finish_without_calls"],
  });
  assert.equal(ending("OTHER").error.code, "OTHER");
  assert.equal(replyTo({ promptFeedback: { blockReason: "OTHER" } }).finish, "filtered");
  const refusal = [{ error: { code: 429, message: "Slow down.", status: "RESOURCE_EXHAUSTED" } }];
  assert.equal(decode({ contents }, refusal, undefined, 429).reply.error.code, "RESOURCE_EXHAUSTED");
});

Deno.test("counting tokens and filling a cache are no rounds", () => {
  for (const path of ["/v1beta/models/m:countTokens", "/v1beta/cachedContents"]) {
    assert.equal(decode({ contents }, "{}", path), undefined);
  }
});
