import assert from "node:assert/strict";
import { ANSWERS, CAPABLE, heldHandler, notification, protocolLab } from "./support/protocol.ts";
import { events, handshake, post, rpc, send } from "./support/wire.ts";

const ROOTS = "test_input_required_result_list_roots";
const ROUNDS = "test_input_required_result_multi_round";
const ALL = "test_input_required_result_multiple_inputs";
const FORM = ANSWERS["elicitation/create"];

async function askedBy(lab, name) {
  const { headers } = await handshake(lab.mcpUrl, { capabilities: CAPABLE });
  const stream = events(await send(lab.mcpUrl, rpc("tools/call", { name }), headers));
  return {
    stream,
    headers,
    answer: (id, reply, as = headers) => post(lab.mcpUrl, { jsonrpc: "2.0", id, ...reply }, as),
  };
}

Deno.test("a session is asked on the call's stream, and may answer in any order", async () => {
  await using lab = await protocolLab();
  const { stream, answer } = await askedBy(lab, ALL);
  const questions = [await stream.next(), await stream.next(), await stream.next()];
  const stranger = await handshake(lab.mcpUrl);
  await answer(questions[0].id, { result: { action: "decline" } }, stranger.headers);
  for (const { id, method } of questions.reverse()) {
    assert.equal((await answer(id, { result: ANSWERS[method] })).status, 202);
  }
  assert.match((await stream.next()).result.content[0].text, /Ada.*Paris.*file:\/\/\/project/);
  assert.equal(await stream.next(), undefined);
  assert.equal((await lab.row("response")).outcome, "success");
  assert.match((await lab.row(ALL)).response.body, /roots\/list/);
});

Deno.test("an answer that is an error, or no result of the question, fails the call", async () => {
  await using lab = await protocolLab();
  for (
    const [reply, cause] of [[
      { error: { code: -1, message: "User said no" } },
      /roots\/list failed: User said no/,
    ], [{ result: {} }, /has no "roots"/]]
  ) {
    const { stream, answer } = await askedBy(lab, ROOTS);
    await answer((await stream.next()).id, reply);
    const { result } = await stream.next();
    assert.equal(result.isError, true);
    assert.match(result.content[0].text, cause);
    await stream.close();
  }
});

Deno.test("cancelling a call withdraws its open question", async () => {
  await using lab = await protocolLab();
  const { stream, headers } = await askedBy(lab, ROOTS);
  const question = await stream.next();
  await post(lab.mcpUrl, notification("notifications/cancelled", { requestId: 1 }), headers);
  const withdrawal = await stream.next();
  assert.deepEqual([withdrawal?.method, withdrawal?.params.requestId], [
    "notifications/cancelled",
    question.id,
  ]);
  assert.equal(await stream.next(), undefined);
});

Deno.test("a cancelled call can ask nothing more", async () => {
  const held = heldHandler();
  await using lab = await protocolLab({}, { held: held.handler });
  const session = await handshake(lab.mcpUrl, { capabilities: CAPABLE });
  const stream = await session.listen();
  const reply = post(lab.mcpUrl, rpc("tools/call", { name: "held" }), {
    ...session.headers,
    accept: "application/json",
  });
  const context = await held.started;
  await post(lab.mcpUrl, notification("notifications/cancelled", { requestId: 1 }), session.headers);
  await reply;
  await assert.rejects(context.ask({ roots: { method: "roots/list" } }));
  await session.end();
  assert.equal(await stream.next(), undefined);
});

Deno.test("a caller that takes only JSON is asked on its GET stream, or told why not", async () => {
  await using lab = await protocolLab();
  const session = await handshake(lab.mcpUrl, { capabilities: CAPABLE });
  const call = () => session.call(ROOTS, {}, { headers: { accept: "application/json" } });
  assert.match((await call()).result.content[0].text, /text\/event-stream/);
  const stream = await session.listen();
  const reply = call();
  await post(
    lab.mcpUrl,
    { jsonrpc: "2.0", id: (await stream.next()).id, result: ANSWERS["roots/list"] },
    session.headers,
  );
  assert.equal((await reply).result.isError, false);
  await stream.close();
});

Deno.test("no client is asked for what it did not declare", async () => {
  const ask = (questions) => (context) => context.ask(questions);
  const url = { method: "elicitation/create", params: { mode: "url" } };
  const form = { method: "elicitation/create", params: {} };
  const tools = { method: "sampling/createMessage", params: { tools: [] } };
  await using lab = await protocolLab({}, {
    url: ask({ url }),
    form: ask({ form }),
    both: ask({ url, form }),
    tools: ask({ tools }),
  });
  const cases = [
    ["form", {}, { elicitation: {} }],
    ["form", { elicitation: { url: {} } }, { elicitation: { form: {} } }],
    ["url", { elicitation: {} }, { elicitation: { url: {} } }],
    ["both", {}, { elicitation: { url: {}, form: {} } }],
    ["tools", { sampling: {} }, { sampling: { tools: {} } }],
  ];
  for (const [name, declared, requiredCapabilities] of cases) {
    const { status, error } = await (await lab.speak("2026-07-28", declared))("tools/call", { name });
    assert.deepEqual([status, error.code, error.data], [400, -32021, { requiredCapabilities }]);
    const { result } = await (await lab.speak("2025-11-25", declared))("tools/call", { name });
    assert.ok(result.content[0].text.includes(JSON.stringify(requiredCapabilities)), result.content[0].text);
  }
  const beforeElicitation = await lab.speak("2025-03-26", CAPABLE);
  assert.equal((await beforeElicitation("tools/call", { name: "form" })).result.isError, true);
});

Deno.test("stateless rounds carry earlier answers, to any instance with the secret", async () => {
  await using a = await protocolLab({ sessionSecret: "shared" });
  await using b = await protocolLab({ sessionSecret: "shared" });
  const [first, second] = [await a.speak("2026-07-28", CAPABLE), await b.speak("2026-07-28", CAPABLE)];
  const one = (await first("tools/call", { name: ALL })).result;
  const two = (await second("tools/call", {
    name: ALL,
    requestState: one.requestState,
    inputResponses: { user_name: FORM },
  })).result;
  assert.deepEqual([two.resultType, Object.keys(two.inputRequests)], ["input_required", [
    "greeting",
    "client_roots",
  ]]);
  const inputResponses = {
    user_name: { action: "decline" },
    greeting: ANSWERS["sampling/createMessage"],
    client_roots: ANSWERS["roots/list"],
  };
  const three =
    (await first("tools/call", { name: ALL, requestState: two.requestState, inputResponses })).result;
  assert.match(three.content[0].text, /Ada.*Paris.*project/);
  assert.match((await b.row(ALL)).response.body, /input_required/);
});

Deno.test("state that was changed, moved to another request or kept too long is refused", async () => {
  await using lab = await protocolLab();
  const request = await lab.speak("2026-07-28", CAPABLE);
  const { requestState } =
    (await request("tools/call", { name: ROUNDS, inputResponses: { step1: FORM } })).result;
  const retry = (change) =>
    request("tools/call", { name: ROUNDS, requestState, inputResponses: { step2: FORM }, ...change });
  assert.equal((await retry()).result.resultType, "complete");
  for (
    const change of [
      { requestState: `A${requestState.slice(1)}` },
      { requestState: "" },
      { requestState: 7 },
      { name: ALL },
      { arguments: { a: 1 } },
    ]
  ) {
    const { error } = await retry(change);
    assert.equal(error.code, -32602);
    assert.match(error.message, /requestState was changed/);
  }
  assert.match((await retry({ inputResponses: { step2: {} } })).error.message, /has no "action"/);
  lab.server.now = () => Date.now() + 3_600_001;
  assert.match((await retry()).error.message, /requestState has expired/);
});
