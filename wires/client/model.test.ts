import assert from "node:assert/strict";
import { Pacer } from "../../experiments/eval/retry.ts";
import { events, says, scriptedModel } from "../../tests/support/scripted-model.ts";
import { openModel } from "./model.ts";
import { baseUrl } from "./url.ts";
import { Tape } from "../../mock/chat/tape.ts";

const ASK = { messages: [], stream: true };
const CHUNK = 'data: {"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}\n\n';

/** A stream that sends the text and then neither ends nor goes on. */
const stalling = (text) =>
  events(new ReadableStream({ start: (out) => out.enqueue(new TextEncoder().encode(text)) }));

Deno.test("a model's URL may have /v1, lack it, or be the whole route", () => {
  for (
    const [given, base] of [
      ["http://h", "http://h/v1"],
      ["http://h/v1/", "http://h/v1"],
      ["http://h/scope/a", "http://h/scope/a/v1"],
      ["http://h/v1beta/openai", "http://h/v1beta/openai"],
      ["http://h/api/chat/completions?api-version=1", "http://h/api?api-version=1"],
    ]
  ) assert.equal(baseUrl(given).href, base);
  assert.throws(() => baseUrl("qwen3:8b"), /--model-name/);
  assert.throws(() => baseUrl("http://me:hunter2@h"), (error) => !error.message.includes("hunter2"));
});

Deno.test("the default model is the only one or the lab's, and otherwise the names are listed", async () => {
  const open = (...models) => openModel({ ...scriptedModel([], { models }), name: undefined });
  assert.equal((await open("solo")).name, "solo");
  assert.equal((await open("other", "lab-model")).name, "lab-model");
  await assert.rejects(open("a", "b"), /--model-name: a, b/);
  await assert.rejects(open(), /lists no model/);
});

for (
  const [name, reply, kind, message] of [
    [
      "a 401",
      Response.json({ error: { message: "Bad key-1234567" } }, { status: 401 }),
      "refused",
      /Bad \[REDACTED\].*--api-key-env/,
    ],
    [
      "a redirect",
      Response.redirect("http://localhost/v2", 307),
      "refused",
      /redirects to http:\/\/localhost\/v2/,
    ],
    [
      "an error in a stream",
      events('data: {"error":{"message":"Out of memory"}}\n\n'),
      "refused",
      /Out of memory/,
    ],
    ["a web page", new Response("<html></html>"), "reply", /HTML page.*OpenAI-compatible/],
    ["a whole reply to a streamed request", Response.json({ choices: [] }), "reply", /--no-stream/],
    ["a torn event", events('data: {"choices\n\n'), "reply", /not a well-formed/],
    [
      "a broken stream",
      events(new ReadableStream({ pull: (out) => out.error(new Error("cut")) })),
      "reply",
      /broke off/,
    ],
    [
      "an endless stream",
      events(new ReadableStream({ pull: (out) => out.enqueue(new Uint8Array(2 ** 22)) })),
      "reply",
      /64 MiB/,
    ],
  ]
) {
  Deno.test(`${name} gets an error that says what to check`, async () => {
    const model = await openModel({ ...scriptedModel([reply]), apiKey: "key-1234567" });
    await assert.rejects(model.complete(ASK), { kind, message });
  });
}

Deno.test("the timeout covers a stream that stalls, and the trace keeps what came", async () => {
  const model = await openModel({ ...scriptedModel([stalling(": wait\n\n")]), timeoutMs: 300 });
  const tape = new Tape();
  await assert.rejects(model.complete(ASK, { watcher: tape }), { kind: "timeout", message: /--timeout/ });
  await tape.settle();
  assert.deepEqual(tape.rows.map((row) => [row.cut, row.response.body]), [["client_closed", ": wait\n\n"]]);
});

Deno.test("a stream that stays open after [DONE] is a whole reply", async () => {
  const model = await openModel(scriptedModel([stalling(`${CHUNK}data: [DONE]\n\n`)]));
  assert.equal((await model.complete(ASK)).text, "hi");
});

Deno.test("a 429 is tried again only by a pacer, and each attempt is a row", async () => {
  const busy = () => new Response("Slow down", { status: 429, headers: { "retry-after-ms": "1" } });
  const once = await openModel(scriptedModel([busy(), says("hi")]));
  await assert.rejects(once.complete(ASK), { kind: "refused", status: 429 });
  const [patient, tape] = [await openModel(scriptedModel([busy(), says("hi")])), new Tape()];
  assert.equal(
    (await new Pacer({ retries: 1 }).send(() => patient.complete(ASK, { watcher: tape }))).text,
    "hi",
  );
  assert.deepEqual(tape.rows.map((row) => row.response.status), [429, 200]);
});
