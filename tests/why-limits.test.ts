// Clients' limits on rounds, tokens and history.
import assert from "node:assert/strict";
import { chat, FIND, listing, PLACE, served, turnsOf, USER, user, verdictsOf } from "./support/agent-runs.ts";
import { Scene } from "./support/scene.ts";
import { diagnose } from "../mod.ts";

const CODE = { code: "KX41" };
const SYSTEM = "You track parcels.";
const agent = (more?) => chat({ tools: [FIND], system: SYSTEM, ...more });
const asking = ([url, body, reply], fields) => [url, { ...body, ...fields }, reply];
const NONE = { tool_choice: "none" };

Deno.test("tool_choice none breaks the opening of a chat with a server, and not a later request for a summary", async () => {
  assert.equal(await verdictsOf(listing(), agent(NONE).says("I cannot tell.")), "TOOL_CHOICE_NONE");
  const talk = agent();
  assert.equal(
    await verdictsOf(
      listing(),
      talk.says("Which carrier?"),
      asking(talk.says("A parcel.", user("Sum up.")), NONE),
    ),
    "PASS PASS+TOOL_CHOICE_NONE",
  );
});

Deno.test("a loop that the client stops is broken, and polling that ends by itself is not", async () => {
  const ended = (fields) => {
    const talk = agent();
    const rounds = [[], [PLACE], [PLACE]].flatMap((
      added,
    ) => [talk.calls(FIND.name, CODE, ...added), served()]);
    return verdictsOf(listing(), ...rounds, asking(talk.says("In Oslo.", PLACE), fields));
  };
  assert.equal(await ended(NONE), "CALL_LOOP+TOOL_CHOICE_NONE");
  assert.equal(await ended({ tools: undefined }), "CALL_LOOP");
  assert.equal(await ended({}), "PASS+CALL_LOOP");
});

Deno.test("an answer that the client forces is a warning, unless it kept an expected tool from being called", async () => {
  const scene = new Scene();
  const server = scene.server("http").open([{ name: "find_parcel", inputSchema: {} }, {
    name: "reroute",
    inputSchema: {},
  }]);
  scene.modelCalls();
  server.call(CODE, { result: { content: [{ type: "text", text: PLACE }] } });
  scene.modelAnswers(PLACE);
  const { request } = scene.rows.at(-1);
  request.body = JSON.stringify({ ...JSON.parse(request.body), ...NONE });
  await scene.is("PASS", undefined, ["TOOL_CHOICE_NONE"]);
  const expecting = async (expectTool) => (await diagnose(scene.rows, { expectTool }))[0].antipattern_id;
  assert.deepEqual([await expecting("reroute"), await expecting("find_parcel")], ["TOOL_CHOICE_NONE", null]);
});

Deno.test("the limit on tokens breaks an answer that reports a result, and is a warning in other talk", async () => {
  const cut = (
    [url, body, { choices: [choice] }],
  ) => [url, body, { choices: [{ ...choice, finish_reason: "length" }] }];
  const talk = agent();
  assert.equal(
    await verdictsOf(listing(), talk.calls(FIND.name, CODE), served(), cut(talk.says("It is in", PLACE))),
    "ANSWER_CUT_OFF",
  );
  assert.equal(await verdictsOf(listing(), cut(agent().says("Parcels are"))), "PASS+ANSWER_CUT_OFF");
});

Deno.test("a follow-up whose history was trimmed to the instructions stays in its turn", async () => {
  const emptied = asking(agent().says("How can I help?"), {
    messages: [{ role: "system", content: SYSTEM }],
  });
  const turns = await turnsOf(listing(), agent().calls(FIND.name, CODE), served(), emptied);
  assert.deepEqual(turns.map((turn) => turn.antipattern_id), ["RESULT_MISSING"]);
  assert.match(turns[0].fix, /keep enough history/);
});

const SUMMARY = "The user asked after a parcel, which lies at the depot in Oslo.";

for (const order of ["Condense this.", "Write a short summary of the conversation."]) {
  const summing = (result) =>
    chat({ system: "You condense.", opening: user(`${order}\nuser: ${USER.content}\ntool: ${result}`) }).says(
      SUMMARY,
    );
  const goingOn = (...messages) =>
    asking(agent().says("It is in Oslo."), { messages: [{ role: "system", content: SYSTEM }, ...messages] });
  const begun = [listing(), agent().calls(FIND.name, CODE), served()];

  Deno.test(`an agent that goes on from a summary of its results is one turn: ${order}`, async () => {
    const asked = goingOn(
      { role: "assistant", content: `[Summary] ${SUMMARY}` },
      user(`Go on: ${USER.content}`),
    );
    assert.equal(await verdictsOf(...begun, summing(PLACE), asked), "PASS");
    assert.equal(await verdictsOf(...begun, summing(PLACE), goingOn(user(`So far: ${SUMMARY}`))), "PASS");
  });

  Deno.test(`a new question after a summary is a turn of its own: ${order}`, async () => {
    const next = goingOn(
      { role: "assistant", content: `[Summary] ${SUMMARY}` },
      user("And when does it come?"),
    );
    assert.equal((await turnsOf(...begun, summing(PLACE), next)).length, 2);
  });
}

Deno.test("half a reply before a stdio server's exit is a crash, and not its logging", async () => {
  const scene = new Scene();
  const server = scene.server("stdio").open();
  scene.modelCalls();
  server.noise('{"jsonrpc":"2.0","id":3,"result":{"content":[{"ty', { at: scene.now + 5, ms: 0 });
  server.call(CODE, undefined, {
    cut: "server_closed",
    failure: "The server exited with code 137 before it replied.",
  });
  await scene.is(
    "REPLY_BROKEN",
    /^find_parcel got half a reply\. The server exited with code 137(?!.*log to stderr)/,
    [],
  );
});

Deno.test("a dropped call with a faked result is not made up for by another call of that tool", async () => {
  const after = (told, first = { code: "ZZ99" }) => {
    const talk = agent();
    const rounds = [talk.calls(FIND.name, first), talk.calls(FIND.name, CODE, told), served()];
    return verdictsOf(listing(), ...rounds, talk.says("In Oslo.", PLACE));
  };
  assert.equal(await after("Done"), "MCP_NOT_CALLED");
  assert.equal(await after("Error: no such code"), "PASS+MCP_NOT_CALLED");
  assert.equal(await after("Done", CODE), "PASS+MCP_NOT_CALLED");
});

Deno.test("a refused batch is no dead session", async () => {
  const idAfter = async (message) => {
    const scene = new Scene();
    const server = scene.server("http").open();
    scene.modelCalls();
    server.call(CODE, { error: { code: -32600, message } }, { status: 400 });
    return (await diagnose(scene.rows))[0].antipattern_id;
  };
  assert.deepEqual([await idAfter("Bad Request"), await idAfter("Batches are not supported")], [
    "DEAD_SESSION_REUSED",
    "MCP_ERROR",
  ]);
});
