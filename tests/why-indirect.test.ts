import assert from "node:assert/strict";
import {
  chat,
  FIND,
  listing,
  PARCEL,
  PLACE,
  served,
  takes,
  turnsOf,
  USER,
  user,
  verdictsOf,
} from "./support/agent-runs.ts";

const GOOD = { code: "KX41" };
const NAME = "mcp__post__find_parcel";
const BRIDGE = [takes("tool_search", ["query"]), takes("tool_call", ["name", "arguments"])];
const REFUSED = { text: "No such parcel", isError: true };

Deno.test("a call through a client's dispatcher is judged as the call that it stands for", async () => {
  for (
    const [want, name, args, told, ...between] of [
      ["PASS", NAME, GOOD, PLACE, served()],
      ["ARGUMENTS_BREAK_SCHEMA", NAME, { code: 41 }, "code must be a string"],
      ["MCP_ERROR", NAME, GOOD, "No such parcel", served(GOOD, REFUSED)],
      ["RESULT_MISSING", NAME, GOOD, "Done", served()],
      ["MCP_NOT_CALLED", NAME, GOOD, "Done"],
      ["FICTIONAL_TOOL_NAME", "mcp__post__track", GOOD, "Unknown tool"],
    ]
  ) {
    const agent = chat({ tools: BRIDGE });
    const search = agent.calls("tool_search", { query: "parcel" });
    const call = agent.calls(
      "tool_call",
      { name, arguments: args },
      JSON.stringify([{ ...FIND, name: NAME }]),
    );
    assert.equal(await verdictsOf(listing(), search, call, ...between, agent.says("So.", told)), want);
  }
});

Deno.test("the inner arguments of a server's dispatcher are held to the schema that its search gave", async () => {
  const tools = [takes("catalog_search", ["query"]), takes("catalog_call", ["name", "arguments"])];
  const found = JSON.stringify([{ name: FIND.name, inputSchema: PARCEL }]);
  for (
    const [want, name, args, text, isError] of [
      ["PASS", FIND.name, GOOD, PLACE, false],
      ["ARGUMENTS_BREAK_SCHEMA", FIND.name, { code: 41 }, "Bad code", true],
      ["MCP_ERROR", FIND.name, GOOD, "No such parcel", true],
      ["FICTIONAL_TOOL_NAME", "track", GOOD, "Unknown tool: track", true],
    ]
  ) {
    const [agent, inner] = [chat({ tools }), { name, arguments: args }];
    const verdicts = await verdictsOf(
      listing(tools),
      agent.calls("catalog_search", { query: "parcel" }),
      served({ query: "parcel" }, { name: "catalog_search", text: found }),
      agent.calls("catalog_call", inner, found),
      served(inner, { name: "catalog_call", text, isError }),
      agent.says("So.", text),
    );
    assert.equal(verdicts, want);
  }
});

Deno.test("tools behind a dispatcher count as offered, and behind none they do not", async () => {
  const greeted = (tools) => verdictsOf(listing(), chat({ tools }).says("Hello."));
  assert.equal(await greeted(BRIDGE.slice(1)), "PASS");
  assert.equal(await greeted([takes("glob", ["pattern"])]), "MCP_PICKER_OFF");
});

Deno.test("a client that names the tools behind its search has not offered those that it leaves out", async () => {
  const naming = (name) => {
    const system = `These are reachable through tool_search.\n- "${name}": "Does its work."`;
    const agent = chat({ tools: BRIDGE, system });
    const search = agent.calls("tool_search", { query: "parcel" });
    return verdictsOf(listing(), search, agent.says("I cannot tell.", "[]"));
  };
  assert.equal(await naming(NAME), "PASS");
  assert.equal(await naming("web_fetch"), "MCP_PICKER_OFF");
});

Deno.test("a client's own tool is not the server's of that name, and its error is a warning", async () => {
  const run = (own, told) => {
    const agent = chat({ tools: [own, ...BRIDGE] });
    return verdictsOf(listing(), agent.calls(FIND.name, { code: "A", id: "A" }), agent.says("So.", told));
  };
  const own = takes(FIND.name, ["id"], "Reads the local cache.");
  assert.equal(await run(own, "In the van"), "PASS");
  assert.equal(await run(own, '{"output": "Error: the cache is locked"}'), "PASS+OWN_TOOL_FAILED");
  assert.equal(await run(FIND, "In the van"), "MCP_NOT_CALLED");
});

Deno.test("a call that was refused its approval is told from one that was dropped", async () => {
  for (
    const [want, told] of [["APPROVAL_DENIED", "The user denied this call."], [
      "MCP_NOT_CALLED",
      "Error: busy",
    ]]
  ) {
    const agent = chat({ tools: [FIND] });
    assert.equal(await verdictsOf(listing(), agent.calls(FIND.name, GOOD), agent.says("So.", told)), want);
  }
});

const REACT =
  "find_parcel: Finds a parcel by its code.\nclock: Tells the time.\nAction: a name\nAction Input: JSON";
const ACTION = 'Thought: I will look it up.\nAction: find_parcel\nAction Input: {"code": "KX41"}';
const FINAL = "Final Answer: Oslo";

Deno.test("ReAct that the client reads passes, wherever it puts the observation", async () => {
  const whole = (rest) => ({ opening: user(`${REACT}\nQuestion: ${USER.content}\nThought:${rest}`) });
  const forms = [(seen) => {
    const agent = chat({ system: REACT });
    return [agent.says(ACTION), agent.says(FINAL, user(seen))];
  }, (seen) => [
    chat({ system: REACT }).says(ACTION),
    chat({ system: REACT }).says(FINAL, { role: "assistant", content: `${ACTION}\n${seen}` }),
  ], (seen) => [chat(whole("")).says(ACTION), chat(whole(`${ACTION}\n${seen}\nThought: `)).says(FINAL)]];
  for (const form of forms) {
    for (const [want, seen] of [["PASS", PLACE], ["RESULT_MISSING", "None"]]) {
      const [first, second] = form(`Observation: ${seen}`);
      assert.equal(await verdictsOf(listing(), first, served(), second), want);
    }
  }
});

Deno.test("a ReAct action may name the client's own tool", async () => {
  const agent = chat({ system: REACT });
  const first = agent.says("I will check the time.\nAction: clock\nAction Input: now");
  assert.equal(await verdictsOf(listing(), first, agent.says(FINAL, user("Observation: noon"))), "PASS");
});

const CITY = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const WITH_OUTPUT = { tools: [FIND, { name: "final_result", parameters: CITY }], tool_choice: "required" };

Deno.test("a call of an output tool is the answer, and must fit unless a retry mends it", async () => {
  const run = (...answers) => {
    const agent = chat(WITH_OUTPUT);
    const first = agent.calls(FIND.name, GOOD);
    const rest = answers.map((answer, at) =>
      agent.calls("final_result", answer, at ? "city is required" : PLACE)
    );
    return verdictsOf(listing(), first, served(), ...rest);
  };
  assert.equal(await run({ city: "Oslo" }), "PASS");
  assert.equal(await run({ town: "Oslo" }), "ANSWER_BREAKS_SCHEMA");
  assert.equal(await run({ town: "Oslo" }, { city: "Oslo" }), "PASS+ANSWER_BREAKS_SCHEMA");
});

Deno.test("a prompt after an output tool's answer is a new turn", async () => {
  const agent = chat(WITH_OUTPUT);
  const first = agent.calls("final_result", { city: "Oslo" });
  const second = agent.calls("final_result", { city: 7 }, "Final result processed.", user("And B?"));
  assert.equal(await verdictsOf(listing(), first, second), "PASS ANSWER_BREAKS_SCHEMA");
});

Deno.test("a server's tool with an output tool's name is still to be called", async () => {
  const tools = [takes("submit_answer", ["text"])];
  const verdicts = await verdictsOf(listing(tools), chat({ tools }).calls("submit_answer", { text: "Oslo" }));
  assert.equal(verdicts, "MCP_NOT_CALLED");
});

Deno.test("an answer in text must fit the demanded schema, unless a retry mends it", async () => {
  const response_format = { type: "json_schema", json_schema: { name: "City", schema: CITY } };
  const run = (answer, next) => {
    const agent = chat({ tools: [FIND], response_format });
    const traffic = [agent.calls(FIND.name, GOOD), served(), agent.says(answer, PLACE)];
    return verdictsOf(listing(), ...traffic, ...next ? [agent.says('{"city": "Oslo"}', user(next))] : []);
  };
  assert.equal(await run('{"city": "Oslo"}'), "PASS");
  assert.equal(await run("In Oslo."), "ANSWER_BREAKS_SCHEMA");
  assert.equal(await run('{"city": 7}'), "ANSWER_BREAKS_SCHEMA");
  assert.equal(await run('```json\n{"city": "Oslo"}\n```'), "PASS+ANSWER_BREAKS_SCHEMA");
  assert.equal(await run('{"city": 7}', "1 validation error. Try again."), "PASS+ANSWER_BREAKS_SCHEMA");
  assert.equal(await run('{"city": 7}', "And parcel B?"), "ANSWER_BREAKS_SCHEMA PASS");
});

Deno.test("a run that ends on a result is said to be a missing follow-up or the agent's design", async () => {
  const [turn] = await turnsOf(listing(), chat({ tools: [FIND] }).calls(FIND.name, GOOD), served());
  assert.equal(turn.antipattern_id, "NO_FOLLOW_UP");
  assert.match(turn.detail, /set to end on a tool's result/);
});

Deno.test("text in place of a forced output tool breaks the answer, unless a retry mends it", async () => {
  const agent = chat(WITH_OUTPUT);
  const run = [listing(), agent.calls(FIND.name, GOOD), served(), agent.says("In Oslo.", PLACE)];
  const retry = agent.calls(
    "final_result",
    { city: "Oslo" },
    { role: "system", content: "Note." },
    user("Validation failed."),
  );
  assert.match(await verdictsOf(...run), /^ANSWER_BREAKS_SCHEMA/);
  assert.equal(await verdictsOf(...run, retry), "PASS+TOOL_CHOICE_IGNORED");
});

Deno.test("an error that a client adds to the prompt belongs to the call before it", async () => {
  const opening = user(`${USER.content}\nError:\ncode must be a string\nNow let's retry.`);
  const first = chat(WITH_OUTPUT).calls(FIND.name, { code: 41 });
  const second = chat({ ...WITH_OUTPUT, opening }).calls("final_result", { city: "?" });
  assert.equal(await verdictsOf(listing(), first, second), "ARGUMENTS_BREAK_SCHEMA");
});

Deno.test("an answer that is written out counts where the client reads written calls", async () => {
  const agent = chat(WITH_OUTPUT);
  const written = (name, args) => JSON.stringify({ name, arguments: args });
  const answer = written("final_result", { city: "Oslo" });
  const run = [
    agent.says(written(FIND.name, GOOD)),
    served(),
    agent.says(answer, user(`Observation:\n${PLACE}`)),
  ];
  assert.equal(await verdictsOf(listing(), ...run), "PASS+CALL_AS_TEXT");
  assert.equal(await verdictsOf(listing(), chat(WITH_OUTPUT).says(answer)), "CALL_AS_TEXT");
});

Deno.test("a call beside the answer needs no follow-up", async () => {
  const both = chat(WITH_OUTPUT).calls(FIND.name, GOOD);
  const output = { name: "final_result", arguments: '{"city": "Oslo"}' };
  both[2].choices[0].message.tool_calls.push({ id: "out", type: "function", function: output });
  assert.equal(await verdictsOf(listing(), both, served()), "PASS+NO_FOLLOW_UP");
});
