import assert from "node:assert/strict";
import { TEMPLATE_MARKERS } from "../clients/templates.ts";
import type { Exchange } from "../mcp/exchange.ts";
import { rowsOf } from "./model-rows.ts";
import { Recorder } from "./recorder.ts";
import type { Row } from "./row.ts";
import { summarize } from "./summary.ts";
import { decodeRound } from "../wires/decode.ts";

const sse = (...deltas: object[]) =>
  deltas.map((delta) => `data: ${JSON.stringify({ id: "r1", choices: [{ delta }] })}\n\n`).join("");
const DONE = "data: [DONE]\n\n";
const PRIVATE = "My diagnosis is 糖尿病, tell nobody";

function record(exchange: Partial<Exchange>, omitUserText = false): Row {
  const lines: string[] = [];
  new Recorder(
    [(line) => void lines.push(line)],
    assert.fail,
    (one) => rowsOf(one, omitUserText ? TEMPLATE_MARKERS : undefined),
  )
    .finished({ wire: "model", startedAt: 0, request: {}, ...exchange });
  return JSON.parse(lines[0]!);
}

const post = (
  body: unknown,
  reply = sse({ content: "Hi" }) + DONE,
  url = "/v1/chat/completions",
  status = 200,
) => ({
  request: { method: "POST", url, headers: { "x-chat-id": "chat1" }, body: JSON.stringify(body) },
  response: { status, body: reply },
});
const socket = (url: string, ...events: object[]) => ({
  request: { method: "GET", url },
  sessionId: "s1",
  frames: events.map((event) => ({ ms: 0, from: "client" as const, text: JSON.stringify(event) })),
});
const asking = (content: unknown) => ({ messages: [{ role: "user", content }] });

Deno.test("a round's row has the fields that people look up, and the mock's notes", () => {
  const messages = [{ role: "user", content: "Hi" }, { role: "tool", tool_call_id: "c0" }];
  const reply = sse({ tool_calls: [{ index: 0, id: "c1", function: { name: "find" } }] }) + DONE;
  const row = record({
    ...post({ model: "m", stream: true, messages, tools: [{ function: { name: "find" } }] }, reply),
    handled: [{ request: {}, notes: { quirk: "stop" } }],
  });
  assert.partialDeepStrictEqual(row, {
    wire: "model",
    stream: true,
    user: "Hi",
    call_ids: ["c1"],
    inbound_call_ids: ["c0"],
    quirk: "stop",
    debug: { completion_id: "r1" },
  });
  assert.match(
    summarize(row),
    /event=chat.completions model=m offered=1 called=find outcome=success chat_id=chat1$/,
  );
});

Deno.test("hanging up is an error only before the last event", () => {
  const ending = (reply: string, cut?: Exchange["cut"]) => {
    const row = record({ ...post({}, reply), cut });
    return [row.outcome, row.cut];
  };
  assert.deepEqual(ending(sse({ content: "Hi" }) + DONE, "client_closed"), ["success", undefined]);
  assert.deepEqual(ending(sse({ content: "Hi" }), "client_closed"), ["error", "client_closed"]);
  assert.deepEqual(ending(sse({ content: "Hi" })), ["error", undefined]);
  assert.deepEqual(ending(sse({}) + DONE), ["empty", undefined]);
});

Deno.test("what is no round is named for what it is", () => {
  const get = (url: string, status: number) =>
    record({ request: { method: "GET", url }, response: { status } }).event;
  assert.deepEqual([get("/v1/models", 200), get("/v1/models", 401), get("/", 200)], [
    "models",
    "refused",
    "http",
  ]);
  assert.equal(record(socket("/chat", { a: 1 })).event, "websocket");
  const row = record({ ...socket("/voice", { type: "session.update" }), cut: "client_closed" });
  assert.deepEqual([row.event, row.outcome, row.debug!.session_id], ["realtime", "success", "s1"]);
});

Deno.test("secrets are redacted in frames, and wherever deltas split them", () => {
  const text = 'Use sk-abcdefghijklmnopqrstuv and {"password":"hun\\"ter2","q":"x"}.';
  const clean = 'Use [REDACTED] and {"password":"[REDACTED]","q":"x"}.';
  for (let size = 1; size <= text.length; size++) {
    const parts = text.match(new RegExp(`.{1,${size}}`, "g"))!;
    const row = record(post({}, sse(...parts.map((content) => ({ content }))) + DONE));
    assert.equal(decodeRound(row)!.reply!.text, clean, `size ${size}`);
    const { frames } = record(socket("/v1/realtime", ...parts.map((delta) => ({ delta }))));
    assert.equal(frames!.map((frame) => JSON.parse(frame.text!).delta).join(""), clean);
  }
});

Deno.test("clipping the user's text leaves no half of a key", () => {
  const row = record(post(asking(`${"word ".repeat(37)}ghp_${"a".repeat(30)}`)));
  assert.doesNotMatch(JSON.stringify(row), /ghp_/);
});

Deno.test("omitUserText leaves users' words and media out of every wire", () => {
  const item = { type: "message", role: "user", content: [{ type: "input_text", text: PRIVATE }] };
  const exchanges = [
    post(asking([{ type: "text", text: PRIVATE }, { type: "image_url", image_url: { url: PRIVATE } }])),
    post(asking([{ type: "document", source: { data: PRIVATE } }]), "", "/v1/messages"),
    post({ messages: [{ role: "user", content: PRIVATE, images: [PRIVATE] }] }, "", "/api/chat"),
    post({ input: PRIVATE }, "", "/v1/responses"),
    post({ input: [item], prompt: { variables: { a: PRIVATE } } }, "", "/v1/responses"),
    post(asking(PRIVATE), JSON.stringify({ error: { message: `Bad: ${PRIVATE}` } }), undefined, 400),
    post({ file: PRIVATE }, JSON.stringify({ text: PRIVATE }), "/v1/audio/transcriptions"),
    { request: { method: "POST", url: "/v1/chat/completions", body: `{"messages": "${PRIVATE}` } },
    socket("/other", { said: PRIVATE }),
    socket(
      "/v1/realtime",
      { type: "conversation.item.create", item },
      { type: "response.create", response: { input: [item] } },
      { type: "input_audio_buffer.append", audio: PRIVATE },
      { type: "session.input_transcript.delta", delta: PRIVATE },
      { type: "conversation.item.input_audio_transcription.completed", transcript: PRIVATE },
    ),
  ];
  for (const exchange of exchanges) {
    assert.match(JSON.stringify(record(exchange)), /diagnosis/);
    assert.doesNotMatch(JSON.stringify(record(exchange, true)), /diagnosis|糖尿病|nobody/);
  }
});

Deno.test("omitUserText keeps lengths, equality, template markers and tool results", () => {
  const shown = (text: string) => decodeRound(record(post(asking(text)), true))!.messages[0]!.text;
  const placeholder = shown(PRIVATE);
  assert.equal(placeholder.length, PRIVATE.length);
  assert.notEqual(shown(PRIVATE.replace("My", "No")), placeholder);
  assert.equal(shown(`Query: ${PRIVATE}`), `Query: ${placeholder}`);
  assert.match(
    shown("### Task:\nWrite a title.\n### Chat History:\nUSER: Hi"),
    /^### Task:\n\w{7} title\w\n### Chat History:\nUSER: \w\w$/,
  );
  const result = { type: "tool_result", tool_use_id: "c1", content: "Chiba" };
  const row = record(post(asking([result]), "", "/v1/messages"), true);
  assert.deepEqual([decodeRound(row)!.messages[0]!.text, row.user_text_omitted], ["Chiba", true]);
});
