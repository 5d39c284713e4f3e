import assert from "node:assert/strict";
import { tempDir } from "../../tests/support/process.ts";
import { jsonl, rowAt } from "../../tests/support/traces.ts";
import { find } from "./find.ts";

const [CALL_A, CALL_B] = ["call_aaaaaaaaaaaaaaaa", "call_bbbbbbbbbbbbbbbb"];

const mcp = (debug, fields) => rowAt(0, { debug, ...fields });
const model = (fields) => rowAt(0, { event: "chat.completions", wire: "model", ...fields });

/** The line numbers that are found. */
async function found(wanted, rows, warn = () => {}) {
  using dir = tempDir();
  const entries = await Array.fromAsync(find(wanted, [dir.write("t", jsonl(rows))], { warn }));
  return entries.map(({ position }) => position);
}

Deno.test("ids are followed through any number of rows, in either direction", async () => {
  const rows = [
    model({ debug: { completion_id: "chatcmpl-1" }, call_ids: [CALL_A] }),
    mcp({ call_id: CALL_B, chat_id: "other" }),
    mcp({ call_id: CALL_A, trace_id: "t-1" }),
    mcp({ trace_id: "t-1", chat_id: "mine" }),
    model({ chat_id: "mine" }),
  ];
  for (
    const wanted of [
      "chatcmpl-1",
      "mine",
      "http://ui.test/c/mine?x=1",
      "ui.test/app/c/mine/",
      "/?conversationId=mine",
    ]
  ) {
    assert.deepEqual(await found(wanted, rows), [1, 3, 4, 5], wanted);
  }
  await assert.rejects(found("http://ui.test/c/new", rows), /no id/);
});

Deno.test("a JSON-RPC id is found but joins nothing", async () => {
  const rows = [
    mcp({ request_id: "1001", chat_id: "a" }),
    mcp({ request_id: "1001", chat_id: "b" }),
    model({ chat_id: "a" }),
  ];
  assert.deepEqual(await found("a", rows), [1, 3]);
  const warnings = [];
  assert.deepEqual(await found("1001", rows, (text) => warnings.push(text)), [1, 2]);
  assert.match(warnings[0], /not unique/);
});

Deno.test("a call id that a back end reuses joins nothing, whatever its length", async () => {
  for (const id of ["call_0", CALL_A]) {
    const turn = (
      n,
    ) => [
      model({ call_ids: [id], debug: { completion_id: `chatcmpl-${n}` } }),
      model({ inbound_call_ids: [id] }),
    ];
    assert.deepEqual(await found("chatcmpl-1", turn(1)), [1, 2]);
    assert.deepEqual(await found("chatcmpl-1", [...turn(1), ...turn(2)]), [1]);
  }
});

Deno.test("a shared session gives each chat the handshake, and none of the other's calls", async () => {
  const session_id = "s-1";
  const handshake = mcp({ session_id }, { event: "initialize" });
  const stated = [
    handshake,
    mcp({ session_id, chat_id: "a" }),
    mcp({ session_id, chat_id: "b" }),
    mcp({ session_id }),
    model({ chat_id: "b" }),
  ];
  assert.deepEqual(await found("a", stated), [1, 2]);
  assert.deepEqual(await found(session_id, stated), [1, 2, 3, 4]);

  const minted = { session_id, chat_id: "chat_1", chat_id_source: "minted" };
  const namedOnModelWire = [
    handshake,
    model({ chat_id: "a", call_ids: [CALL_A] }),
    mcp({ ...minted, call_id: CALL_A }),
    model({ chat_id: "b", call_ids: [CALL_B] }),
    mcp({ ...minted, call_id: CALL_B }),
  ];
  assert.deepEqual(await found("a", namedOnModelWire), [1, 2, 3]);
});

Deno.test("a session of one chat gives all its calls", async () => {
  const rows = [
    mcp({ session_id: "s-1", call_id: CALL_A, call_id_source: "minted" }),
    mcp({ session_id: "s-1" }),
    mcp({ session_id: "s-2" }),
  ];
  assert.deepEqual(await found(CALL_A, rows), [1, 2]);
});

Deno.test("a traceparent joins by its trace id, unless that is all zeros", async () => {
  const parent = (trace, span) => `00-${trace.repeat(32)}-${span.repeat(16)}-01`;
  const rows = [["a", "1"], ["a", "2"], ["b", "1"], ["0", "1"], ["0", "1"]].map(([trace, span], i) =>
    mcp({ traceparent: parent(trace, span) }, { id: `row-${i + 1}` })
  );
  for (const wanted of [parent("a", "9"), "a".repeat(32), "row-1"]) {
    assert.deepEqual(await found(wanted, rows), [1, 2]);
  }
  assert.deepEqual(await found("row-4", rows), [4]);
});

Deno.test("an id in a body is found as a whole word, and a result that names a chat does not join it", async () => {
  const rows = [
    mcp({ chat_id: "chat-1" }, { tool: "users_list", result: { conversation_id: "chat-2" } }),
    model({ chat_id: "chat-2", response: { body: '{"id":"msg_123"}' } }),
  ];
  assert.deepEqual(await found("rs_list", rows), []);
  assert.deepEqual(await found("msg_12", rows), []);
  for (const wanted of ["msg_123", "chat-2"]) assert.deepEqual(await found(wanted, rows), [2]);
  assert.deepEqual(await found("chat-1", rows), [1]);
});

Deno.test("an observation joins by its page, not by the logs that it embeds", async () => {
  const observation = {
    verdict: "PASS",
    page_url: "http://ui.test/c/page-1",
    chat_id: "a",
    trace: { call_ids: [CALL_A, CALL_B] },
  };
  const rows = [mcp({ chat_id: "a", call_id: CALL_A }), mcp({ chat_id: "b", call_id: CALL_B }), observation];
  assert.deepEqual(await found("http://ui.test/c/page-1", rows), [1, 3]);
  assert.deepEqual(await found(CALL_B, rows), [2]);
});

Deno.test("a Realtime call and a previous response join their rows", async () => {
  const rows = [
    model({ event: "realtime", frames: [{ ms: 0, from: "server", text: `{"call_id":"${CALL_A}"}` }] }),
    mcp({ call_id: CALL_A }),
    model({ event: "responses", debug: { completion_id: "resp_1" } }),
    model({ event: "responses", request: { body: '{"previous_response_id": "resp_1"}' } }),
  ];
  assert.deepEqual(await found(CALL_A, rows), [1, 2]);
  assert.deepEqual(await found("resp_1", rows), [3, 4]);
});

Deno.test("rows far apart are joined through the index on disk", async () => {
  const others = Array.from({ length: 5000 }, (_, i) => mcp({ chat_id: `c${i}`, call_id: `call_${i}` }));
  const rows = [model({ call_ids: [CALL_A] }), ...others, mcp({ chat_id: "c2500", call_id: CALL_A })];
  assert.deepEqual(await found("call_2500", rows), [1, 2502, 5002]);
});
