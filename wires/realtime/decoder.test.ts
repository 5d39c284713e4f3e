import assert from "node:assert/strict";
import * as fc from "fast-check";
import type * as Beta from "openai/resources/beta/realtime/realtime";
import type { RealtimeClientEvent, RealtimeServerEvent } from "openai/resources/realtime/realtime";
import { RealtimeDecoder } from "./decoder.ts";

/** The SDK demands many members that the decoder does not read. Those that are given must be right. */
type Part<T> = T extends object ? { [Key in keyof T]?: Part<T[Key]> } : T;
type Step = { from: "client" | "server"; event: object };
const client = (event: Part<RealtimeClientEvent | Beta.RealtimeClientEvent>): Step => ({
  from: "client",
  event,
});
const server = (event: Part<RealtimeServerEvent | Beta.RealtimeServerEvent>): Step => ({
  from: "server",
  event,
});

function run(...steps: Step[]) {
  const decoder = new RealtimeDecoder("ws://h/v1/realtime?model=voice");
  const rounds = steps.flatMap(({ from, event }, at) =>
    decoder.feed({ from, text: JSON.stringify(event) }, at)
  );
  return [...rounds, ...decoder.end()];
}

const tools = [{ type: "function" as const, name: "find" }];
const declare = client({
  type: "session.update",
  event_id: "e1",
  session: { tools, tool_choice: "required" },
});
const confirm = server({ type: "session.updated", session: { tools, tool_choice: "required" } });
const ask = client({ type: "response.create" });
const created = (id: string) => server({ type: "response.created", response: { id } });
const done = (id: string) => server({ type: "response.done", response: { id, status: "completed" } });
const heard = server({
  type: "conversation.item.input_audio_transcription.completed",
  item_id: "u1",
  transcript: "Find Chiba",
});
const output = { type: "function_call_output", call_id: "c1", output: "[]" } as const;
const LOOP = [
  declare,
  confirm,
  server({ type: "input_audio_buffer.committed", item_id: "u1" }),
  server({
    type: "conversation.item.added",
    item: { id: "u1", role: "user", content: [{ type: "input_audio" }] },
  }),
  created("r1"),
  server({
    type: "response.output_item.added",
    response_id: "r1",
    item: { id: "f1", type: "function_call", call_id: "c1", name: "find" },
  }),
  server({ type: "response.function_call_arguments.delta", response_id: "r1", item_id: "f1", delta: "{}" }),
  client({ type: "conversation.item.create", item: output }),
  done("r1"),
  heard,
  server({ type: "conversation.item.created", item: { ...output, id: "o1" } }),
  ask,
  created("r2"),
  server({ type: "response.audio_transcript.delta", response_id: "r2", delta: "None " }),
  server({ type: "response.output_audio_transcript.delta", response_id: "r2", delta: "found." }),
  server({ type: "response.audio.delta", response_id: "r2", delta: "AAAA" }),
  done("r2"),
];

Deno.test("a spoken loop is two rounds, with a late transcript and an early output in their places", () => {
  const [first, second, ...rest] = run(...LOOP);
  assert.deepEqual([first!.model, first!.toolChoice, first!.acknowledged, first!.startedAt, first!.endedAt], [
    "voice",
    "required",
    true,
    4,
    8,
  ]);
  assert.deepEqual(first!.messages.map(({ text }) => text), ["Find Chiba"]);
  assert.deepEqual(first!.reply!.calls, [{ id: "c1", name: "find", arguments: "{}" }]);
  assert.deepEqual(second!.messages.map(({ role }) => role), ["user", "assistant", "tool"]);
  assert.deepEqual([second!.reply!.text, second!.reply!.media, second!.reply!.finish], [
    "None found.",
    true,
    "stop",
  ]);
  assert.deepEqual(rest, []);
});

Deno.test("tools count only if they came before the response", () => {
  const seen = (...steps: Step[]) => {
    const [round] = run(...steps);
    return [round!.tools.length, round!.acknowledged, round!.lateTools];
  };
  assert.deepEqual(seen(declare, ask, created("r"), done("r")), [1, false, []]);
  assert.deepEqual(seen(declare, ask, created("r"), confirm, done("r")), [1, true, []]);
  assert.deepEqual(seen(ask, declare, created("r"), confirm, done("r")), [0, true, ["find"]]);
  assert.deepEqual(seen(declare, created("r"), confirm, done("r")), [0, true, ["find"]]);
  assert.deepEqual(seen(created("r"), done("r"), declare), [0, true, ["find"]]);
});

Deno.test("a response's own settings hold for it alone", () => {
  const own = client({ type: "response.create", response: { tools: [], tool_choice: "none" } });
  const rounds = run(declare, confirm, own, created("a"), done("a"), ask, created("b"), done("b"));
  assert.deepEqual(
    rounds.map((round) => [round.toolsFrom, round.tools.length, round.toolChoice, round.lateTools]),
    [
      ["response", 0, "none", []],
      ["session", 1, "required", []],
    ],
  );
});

Deno.test("a refused update is a round of its own, and its tools are not in force", () => {
  for (const names of [{ event_id: "e1" }, { param: "session.tools[0].name" }]) {
    const refusal = server({ type: "error", error: { message: "Bad name.", ...names } });
    const [refused, next] = run(declare, ask, refusal, created("r"), done("r"));
    assert.deepEqual([refused!.kind, refused!.tools.length, refused!.reply!.error!.message], [
      "session_refused",
      1,
      "Bad name.",
    ]);
    assert.deepEqual([next!.tools, next!.lateTools], [[], []]);
  }
});

Deno.test("an interruption and its harmless errors blame nobody", () => {
  const rounds = run(
    created("r"),
    server({ type: "response.done", response: { id: "r", status: "cancelled" } }),
    server({ type: "error", error: { code: "response_cancel_not_active", message: "No response." } }),
  );
  assert.deepEqual(rounds.map(({ cancelled, reply }) => [cancelled, reply!.error, reply!.oddities]), [[
    true,
    undefined,
    [],
  ]]);
});

Deno.test("the end hands over an output with no response, and a response with no end", () => {
  const left = run(...LOOP.slice(0, 11)).at(-1)!;
  assert.deepEqual([left.kind, left.reply, left.messages.at(-1)!.callId], ["unanswered", undefined, "c1"]);
  const torn = run(...LOOP.slice(0, 14)).at(-1)!.reply!;
  assert.deepEqual([torn.text, torn.finish, torn.oddities], ["None ", undefined, ["unfinished_stream"]]);
});

Deno.test("events in any order, with any values, never make it throw", () => {
  const steps = [...LOOP, server({ type: "error", error: { message: "No." } })];
  const keys = [
    "type",
    "session",
    "response",
    "item",
    "error",
    "delta",
    "response_id",
    "item_id",
    "transcript",
  ];
  const junk = fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 1 });
  const step = fc.tuple(fc.constantFrom(...steps), junk)
    .map(([{ from, event }, junk]) => ({ from, event: { ...event, ...junk } }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
      assert.ok(run(...steps).every(({ startedAt, endedAt }) => startedAt <= endedAt));
    }),
    { seed: 6, numRuns: 1000 },
  );
});
