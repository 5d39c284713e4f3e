import assert from "node:assert/strict";
import { formatDiagnosis } from "../diagnosis/format.ts";
import { diagnose } from "../mod.ts";
import { linksIn, pagesOver, stored } from "./support/trace-pages.ts";
import { rowAt } from "./support/traces.ts";

const PROMPT = "Where is parcel 41?";
const ANSWER = "Parcel 41 is at the depot in Bergen.";
const SHELL = ["exec_command", "write_stdin", "apply_patch"];
const user = (content) => ({ role: "user", content });
const said = (content) => ({ role: "assistant", content });
const calls = (name, given, id = `call_${name}`) => ({
  role: "assistant",
  tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(given) } }],
});
const result = (call, content) => ({ role: "tool", tool_call_id: call.tool_calls[0].id, content });
const http = (url, request, response, status = 200) => ({
  duration_ms: 20,
  request: { method: "POST", url, headers: {}, body: JSON.stringify(request) },
  response: { status, headers: { "content-type": "application/json" }, body: JSON.stringify(response) },
});

function model(system, tools, messages, message, more = {}) {
  const request = {
    model: "m",
    messages: [{ role: "system", content: system }, ...messages],
    tools: tools.map((name) => ({ type: "function", function: { name } })),
    ...more,
  };
  const reply = { choices: [{ message, finish_reason: message.tool_calls ? "tool_calls" : "stop" }] };
  return {
    wire: "model",
    event: "chat.completions",
    ...http("http://m/v1/chat/completions", request, reply),
  };
}

const mcp = (event, params, answer, server = "post") => ({
  event,
  debug: { request_id: "1", session_id: server },
  ...http(`http://${server}/mcp`, { id: 1, method: event, params }, {
    jsonrpc: "2.0",
    id: 1,
    result: answer,
  }),
});
const HANDSHAKE = mcp("initialize", {}, { capabilities: { tools: {} } });
const LISTING = mcp("tools/list", {}, { tools: [{ name: "find_parcel", inputSchema: { type: "object" } }] });
const DOWN = {
  event: "initialize",
  outcome: "error",
  error: "HTTP 500",
  ...http("http://down/mcp", {}, {}, 500),
};
const ran = (given, text, isError = false) => ({
  ...mcp("tools/call", { name: "find_parcel", arguments: given }, {
    content: [{ type: "text", text }],
    isError,
  }),
  tool: "find_parcel",
  arguments: given,
});

/** One agent's call to the server, and its answer. */
function lookup(history, isError = false) {
  const call = calls("find_parcel", { id: 41 });
  return [
    model("You track parcels.", ["find_parcel"], history, call),
    ran({ id: 41 }, "Bergen", isError),
    model("You track parcels.", ["find_parcel"], [...history, call, result(call, "Bergen")], said(ANSWER)),
  ];
}

const timed = (rows) => rows.map((row, at) => rowAt(at / 10, row));
const stagesOf = async (...rows) =>
  (await diagnose(timed(rows))).map(({ verdict, stage }) => stage ?? verdict);

async function only(...rows) {
  const turns = await diagnose(timed(rows));
  assert.equal(turns.length, 1, turns.map(formatDiagnosis).join("\n"));
  return turns[0];
}

function delegated(task, isError?) {
  const call = calls("ask_tracker", { input: "Look up parcel 41" });
  return [
    HANDSHAKE,
    model("Delegate.", ["ask_tracker"], [user(PROMPT)], call),
    LISTING,
    ...lookup([user(task)], isError),
    model("Delegate.", ["ask_tracker"], [user(PROMPT), call, result(call, ANSWER)], said(ANSWER)),
  ];
}

Deno.test("a sub-agent is part of its caller's turn, known by its task or by its answer", async () => {
  for (const task of ["Look up parcel 41", "A task in other words"]) {
    const turn = await only(...delegated(task));
    assert.deepEqual([turn.verdict, turn.prompt, turn.listed, turn.warnings], ["PASS", PROMPT, 1, []]);
    assert.deepEqual(turn.agents.map(({ offered, rows }) => [offered, rows]), [
      [["ask_tracker"], [2, 7]],
      [["find_parcel"], [4, 6]],
    ]);
    assert.equal((await only(...delegated(task, true))).stage, "execute");
  }
});

Deno.test("the text and the page say which agent was offered what", async () => {
  const rows = delegated("Look up parcel 41");
  const line = /Agent 2 .*You track parcels.* \(rows 4, 6\) was offered find_parcel/;
  assert.match(formatDiagnosis(await only(...rows)), line);
  const open = pagesOver(stored(timed(rows)));
  assert.match(await open(linksIn(await open("/traces"))[0]), line);
});

Deno.test("a handoff is one turn, whether or not the history keeps its call", async () => {
  const call = calls("transfer_to_tracker", {});
  for (const kept of [[call, result(call, "ok")], []]) {
    const first = model("Route.", ["transfer_to_tracker"], [user(PROMPT)], call);
    const turn = await only(HANDSHAKE, first, LISTING, ...lookup([user(PROMPT), ...kept]));
    assert.deepEqual([turn.verdict, turn.agents.length, turn.warnings], ["PASS", 2, []]);
  }
});

Deno.test("a handoff to an agent without the server's tools carries a warning", async () => {
  const call = calls("transfer_to_tracker", {});
  const { warnings } = await only(
    HANDSHAKE,
    LISTING,
    model("Route.", ["find_parcel", "transfer_to_tracker"], [user(PROMPT)], call),
    model("You track parcels.", [], [user(PROMPT), call, result(call, "ok")], said("Somewhere.")),
  );
  assert.match(warnings[0].detail, /agent 2, which took over/);
});

Deno.test("a later agent with no tools is part of the turn, and can break it", async () => {
  const start = [HANDSHAKE, LISTING, ...lookup([user(PROMPT)])];
  const poet = (text) => model("Write a haiku.", [], [user(ANSWER)], said(text));
  const turn = await only(...start, poet("Rain on the depot"));
  assert.deepEqual([turn.verdict, turn.agents[1].offered], ["PASS", []]);
  assert.equal((await only(...start, poet(""))).stage, "answer");
});

Deno.test("a client's own requests are no turns, in any wording", async () => {
  const json = { response_format: { type: "json_object" } };
  const history = [user(PROMPT), said(ANSWER)];
  const [asks, call, answers] = lookup([user(`<system-reminder>Be brief.</system-reminder>\n${PROMPT}`)]);
  const turn = await only(
    HANDSHAKE,
    LISTING,
    model("Rate the difficulty.", [], [user(PROMPT)], said("{}"), json),
    asks,
    model("Is this safe?", [], [user(`Asked: ${PROMPT} Call: {"id":41}`)], said("yes")),
    call,
    answers,
    model("You keep notes.", ["write_note"], [...history, user("Note what matters.")], said("Done.")),
    model("You track parcels.", [], [...history, user("Who speaks next?")], said("{}"), json),
  );
  assert.deepEqual([turn.verdict, turn.prompt, turn.agents], ["PASS", PROMPT, undefined]);
});

Deno.test("a request about a greeting is no turn", async () => {
  const greeted = model("You track parcels.", ["find_parcel"], [user("Hi")], said("Hello."));
  const label = model("Label it.", [], [user("Text: Hi")], said("Greeting"));
  assert.deepEqual(await stagesOf(HANDSHAKE, LISTING, label, greeted), ["PASS"]);
});

Deno.test("a request whose reply replaces the history is no turn", async () => {
  const summary = "The user asked after parcel 41, which is in Bergen.";
  const stages = await stagesOf(
    HANDSHAKE,
    LISTING,
    ...lookup([user(PROMPT)]),
    model("You track parcels.", [], [user(PROMPT), said(ANSWER), user("Condense the above.")], said(summary)),
    model("You track parcels.", ["find_parcel"], [user(`So far: ${summary}`), user("Thanks")], said("Bye.")),
  );
  assert.deepEqual(stages, ["PASS", "PASS"]);
});

Deno.test("the user's next message, sent without the tools, is a turn and is broken", async () => {
  const next = model(
    "You track parcels.",
    [],
    [user(PROMPT), said(ANSWER), user("And 42?")],
    said("No idea."),
  );
  assert.deepEqual(await stagesOf(HANDSHAKE, LISTING, ...lookup([user(PROMPT)]), next), ["PASS", "offer"]);
});

Deno.test("a server that failed, came late or was never listed breaks the turn of an agent with its own tools", async () => {
  const asked = model("You write code.", SHELL, [user(PROMPT)], said("Somewhere."));
  assert.deepEqual(await stagesOf(DOWN, asked), ["connect"]);
  assert.deepEqual(await stagesOf(asked, DOWN), ["connect"]);
  assert.deepEqual(await stagesOf(asked, HANDSHAKE), ["offer"]);
  assert.deepEqual(await stagesOf(asked, HANDSHAKE, LISTING), ["offer"]);
  assert.deepEqual(await stagesOf(HANDSHAKE, asked), ["list"]);
  assert.deepEqual(await stagesOf(mcp("initialize", {}, { capabilities: { resources: {} } }), asked), [
    "PASS",
  ]);
});

Deno.test("a failed server beside the one that served the turn is its warning", async () => {
  const { verdict, warnings } = await only(DOWN, HANDSHAKE, LISTING, ...lookup([user(PROMPT)]));
  assert.deepEqual([verdict, warnings.map(({ stage }) => stage)], ["PASS", ["connect"]]);
});

Deno.test("a healthy turn of 400 rounds passes, though its requests exceed the limit on memory", async () => {
  function* rows() {
    yield* [HANDSHAKE, LISTING];
    const history = [user(PROMPT)];
    for (let id = 0; id < 400; id++) {
      const [call, text] = [calls("find_parcel", { id }, `call_${id}`), `${id} ${"x".repeat(1700)}`];
      yield* [model("You track parcels.", ["find_parcel"], history, call), ran({ id }, text)];
      history.push(call, result(call, text));
    }
    yield model("You track parcels.", ["find_parcel"], history, said(ANSWER));
  }
  const turn = await only(...rows());
  assert.deepEqual([turn.verdict, turn.calls.filter(({ delivered }) => delivered).length], ["PASS", 400]);
});

/** A lookup whose follow-up gets each of these replies in turn. */
function attempt(id, ...replies) {
  const call = calls("find_parcel", { id: 41 }, id);
  const history = [user(PROMPT), call, result(call, "Bergen")];
  return [
    model("You track parcels.", ["find_parcel"], [user(PROMPT)], call),
    ran({ id: 41 }, "Bergen"),
    ...replies.map((text) => model("You track parcels.", ["find_parcel"], history, said(text))),
  ];
}
const idsOf = ({ antipattern_id, warnings }) => [antipattern_id, warnings.map((one) => one.antipattern_id)];

Deno.test("a result that is sent again after an empty reply stays in its turn", async () => {
  const turn = await only(HANDSHAKE, LISTING, ...attempt("a", "", ANSWER));
  assert.deepEqual(idsOf(turn), [null, ["EMPTY_ANSWER"]]);
});

Deno.test("a client that runs a failed task again makes one turn, which its last run decides", async () => {
  const failed = [HANDSHAKE, LISTING, ...attempt("a", "", ""), ...attempt("b", "", "")];
  const broken = await only(...failed, ...attempt("c", "", ""));
  assert.deepEqual([broken.antipattern_id, broken.calls.length], ["EMPTY_ANSWER", 3]);
  const mended = await only(...failed, ...attempt("c", ANSWER));
  assert.deepEqual([mended.verdict, mended.agents], ["PASS", undefined]);
  assert.deepEqual(idsOf(mended), [null, ["EMPTY_ANSWER"]]);
});

Deno.test("a user who asks the same thing again makes another turn", async () => {
  const again = attempt("b", ANSWER);
  assert.deepEqual(await stagesOf(HANDSHAKE, LISTING, ...attempt("a", ""), ...again), ["answer", "PASS"]);
  assert.deepEqual(await stagesOf(HANDSHAKE, LISTING, ...attempt("a", "", ANSWER), ...again), [
    "PASS",
    "PASS",
  ]);
  const later = again.map((row, at) => rowAt(6 + at / 10, row));
  const turns = await diagnose([...timed([HANDSHAKE, LISTING, ...attempt("a", "", "")]), ...later]);
  assert.deepEqual(turns.map(({ stage }) => stage), ["answer", null]);
});
