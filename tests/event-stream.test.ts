// AWS's binary event stream, on its way into a row.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { encodeMessage, transcribe, Transcript } from "../base/event-stream.ts";
import { rowsOf } from "../trace/model-rows.ts";
import { capturedIn } from "../trace/read/har-entry.ts";
import { redacted } from "../trace/redact.ts";
import { converseStream, failedStream } from "../wires/bedrock/render.ts";
import { decodeRound } from "../wires/decode.ts";

const QUESTION = "Where is my secret garden?";
const CONVERSE = { messages: [{ role: "user", content: [{ text: QUESTION }] }] };
const streamOf = (text, args = "{}") =>
  converseStream({ text, calls: [{ id: "c", name: "find", arguments: args }], finish: "tool_calls" }, 9);
const STREAM = streamOf("横浜 is in Kanagawa.");

function exchangeOf(bytes, { action = "converse-stream", body = CONVERSE, coding = "base64", headers } = {}) {
  const captured = capturedIn({
    request: {
      method: "POST",
      url: `https://bedrock.example/model/m%3A0/${action}`,
      headers,
      postData: { text: JSON.stringify(body) },
    },
    response: {
      status: 200,
      content: {
        mimeType: "application/vnd.amazon.eventstream",
        text: bytes.toString(coding),
        encoding: coding === "base64" ? coding : undefined,
      },
    },
  });
  return { ...captured, wire: "model" };
}
const rowOf = (exchange, markers) => redacted(rowsOf(exchange, markers)[0]).row;

Deno.test("a stream reads the same however it is split", () => {
  const transcript = new Transcript();
  const body = [...STREAM].map((byte) => transcript.write(Uint8Array.of(byte))).join("") + transcript.end();
  assert.deepEqual({ body, base64: transcript.base64 }, transcribe(STREAM));
});

Deno.test("a HAR file's stream keeps its bytes and is read, unless the recorder lost some", () => {
  for (const coding of ["base64", "latin1"]) {
    const row = rowOf(exchangeOf(STREAM, { coding }));
    assert.equal(row.response.base64, STREAM.toString("base64"));
    assert.deepEqual([row.called, decodeRound(row).reply.text], [["find"], "横浜 is in Kanagawa."]);
  }
  const { body, omitted } = exchangeOf(STREAM, { coding: "utf8" }).response;
  assert.ok(body === undefined && omitted > 0);
});

Deno.test("a stream with any byte damaged or its end missing is kept, and reads as damaged", () => {
  for (let at = 0; at < STREAM.length; at += 7) {
    const flipped = Buffer.from(STREAM);
    flipped[at] ^= 1;
    for (const bytes of [flipped, STREAM.subarray(0, -1 - at % 50)]) {
      const { body, base64 } = transcribe(bytes);
      assert.equal(base64, bytes.toString("base64"));
      const { reply } = decodeRound({ ...exchangeOf(STREAM), response: { status: 200, body } });
      assert.ok(reply.oddities.includes("unreadable_chunk"), `at ${at}`);
    }
  }
});

Deno.test("a credential across messages takes the bytes out of the row, and leaves the reply readable", () => {
  const key = "ASIAABCDEFGH12345678";
  for (const bytes of [streamOf(`Use ${key} now`), streamOf("", `{"password":"${key.toLowerCase()}"}`)]) {
    const row = rowOf(exchangeOf(bytes));
    assert.deepEqual([row.response.base64, row.called], [undefined, ["find"]]);
    assert.match(
      JSON.stringify(decodeRound(row).reply),
      /Use \[REDACTED\] now|password\\":\\"\[REDACTED\]\\"/,
    );
  }
});

Deno.test("an access key id that an error quotes is redacted", () => {
  const value = "AWS4-HMAC-SHA256 Credential=my-key-id-1/20260101/r/bedrock/aws4_request, Signature=ab12cd34";
  const bytes = failedStream("validationException", "No my-key-id-1");
  const row = rowOf(exchangeOf(bytes, { headers: [{ name: "Authorization", value }] }));
  assert.deepEqual([row.error, row.response.base64], ["No [REDACTED]", undefined]);
});

Deno.test("the user's text is left out of an exception that quotes it, and of a stream that is not read", () => {
  const bytes = failedStream("validationException", `Bad: ${QUESTION}`);
  for (const options of [{}, { action: "invoke-with-response-stream", body: { inputText: QUESTION } }]) {
    const row = rowOf(exchangeOf(bytes, options), [/never/]);
    assert.equal(row.response.base64, undefined);
    assert.doesNotMatch(JSON.stringify(row), /garden/);
  }
});

Deno.test("invoke is read as the model's own API", () => {
  const read = (body, ...events) => {
    const chunks = events.map((event) =>
      encodeMessage({ ":event-type": "chunk" }, JSON.stringify({ bytes: btoa(JSON.stringify(event)) }))
    );
    const round = decodeRound(
      exchangeOf(Buffer.concat(chunks), { action: "invoke-with-response-stream", body }),
    );
    return round && [round.wire, round.model, round.stream, round.reply.text, round.reply.finish];
  };
  assert.deepEqual(
    read(
      { anthropic_version: "bedrock-2023-05-31", messages: [{ role: "user", content: "Hi" }] },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Yes" } },
      { type: "message_delta", delta: { stop_reason: "end_turn" } },
      { type: "message_stop" },
    ),
    ["messages", "m:0", true, "Yes", "stop"],
  );
  assert.deepEqual(
    read(CONVERSE, { contentBlockDelta: { delta: { text: "Yes" } } }, {
      messageStop: { stopReason: "end_turn" },
    }),
    ["bedrock.converse", "m:0", true, "Yes", "stop"],
  );
  assert.equal(read({ prompt: "Hi" }, { generation: "Yes", stop_reason: "stop" }), undefined);
});
