import assert from "node:assert/strict";
import { ask, ROWS, say, tool, TOOLS, YOKOHAMA } from "../../tests/support/model.ts";

const TEXT = { type: "string" };
const QUERY = { query: "Yokohama" };
const MCP_TOOLS = TOOLS.map((one) => ({ ...one, name: `mcp__lab__${one.name}` }));
const SEARCH = tool("tool_search", 'Loads deferred tools. Use "select:NAME".', { query: TEXT });
const DISPATCH = tool("tool_call", "Runs a deferred tool.", { name: TEXT, arguments: { type: "object" } });

/** Plays a turn until the model stops calling, or `run` gives nothing. Gives every reply. */
function play(prompt, tools, run, fields = {}, replies = undefined) {
  const messages = [say("user", prompt)];
  const said = [];
  while (said.length < 8) {
    said.push(ask(messages, tools, fields, { script: replies && { replies, tools: new Set() } }));
    const [call] = said.at(-1).calls;
    const result = call && run(call);
    if (result === undefined) break;
    const id = String(said.length);
    const calls = [{ ...call, id, arguments: JSON.stringify(call.arguments) }];
    messages.push(say("assistant", "", { calls }), say("tool", result, { callId: id }));
  }
  return said.map(({ calls, text }) => calls[0] ?? text);
}

Deno.test("a forced output tool is called last, filled from the results", () => {
  const place = {
    type: "object",
    properties: { code: { type: "integer" }, name: TEXT },
    required: ["code", "name"],
  };
  for (const name of ["final_result", "Municipalities"]) {
    const output = tool(name, "", { prefecture: TEXT, places: { type: "array", items: place } });
    const run = (call) => call.name === name ? undefined : ROWS;
    assert.deepEqual(play(YOKOHAMA, [output, ...TOOLS], run, { toolChoice: "required" }), [
      { name: "find_municipalities", arguments: QUERY },
      { name, arguments: { prefecture: "Kanagawa", places: [{ code: 14109, name: "Yokohama" }] } },
    ]);
  }
});

Deno.test("a script's text, and small talk, go out through a forced output tool", () => {
  const tools = [...TOOLS, tool("final_answer", "", { answer: TEXT })];
  const first = (replies) => play("Hello", tools, () => {}, { toolChoice: "required" }, replies)[0];
  assert.deepEqual(first([{ text: "Hi." }]), { name: "final_answer", arguments: { answer: "Hi." } });
  assert.equal(first().name, "final_answer");
});

Deno.test("a server's tool wins over a coding agent's, whose shell is not run unasked", () => {
  const own = [
    tool("bash", "Run tests and commands.", { command: TEXT }),
    tool("read_file", "", { path: TEXT }),
  ];
  const served = tool("mcp__fs__read_text_file", "", { path: TEXT });
  assert.equal(ask("Read file a.txt", [...own, served]).calls[0].name, served.name);
  assert.equal(ask("Read file a.txt", [...own, ...MCP_TOOLS]).calls[0].name, "read_file");
  assert.deepEqual(ask("Run the tests and commands", [...own, ...MCP_TOOLS]).calls, []);
});

Deno.test("a tool behind a dispatcher is looked up and then run, by the plain model and by a script", () => {
  const found = MCP_TOOLS.map((one) => `<function>${JSON.stringify(one)}</function>`).join("\n");
  const run = ({ name }) => name === "tool_search" ? found : ROWS;
  const call = { name: "tool_call", arguments: { name: MCP_TOOLS[0].name, arguments: QUERY } };
  const reminder = `<system-reminder>Use tool_search:\n- "${
    MCP_TOOLS[0].name
  }": "Find them."\n</system-reminder>\n`;
  const [search, made, answer] = play(reminder + YOKOHAMA, [SEARCH, DISPATCH], run);
  assert.deepEqual([search.arguments.query, made], [`select:${MCP_TOOLS[0].name}`, call]);
  assert.match(answer, /^mcp__lab__find_municipalities returned.*14109/s);
  const replies = [
    { calls: [{ tool: "find_municipalities", arguments: QUERY }] },
    { afterTool: "find_municipalities", text: "Done." },
  ];
  assert.deepEqual(play("Go", [SEARCH, DISPATCH], run, {}, replies).slice(1), [call, "Done."]);
});

Deno.test("a tool that the client's search loads is called under its namespace", () => {
  const tools = [SEARCH];
  const run = ({ name }) => {
    if (name === "tool_search") tools.push(...TOOLS.map((one) => ({ ...one, namespace: "mcp__lab" })));
    return name === "tool_search" ? "[]" : ROWS;
  };
  assert.deepEqual(play(YOKOHAMA, tools, run)[1], {
    name: TOOLS[0].name,
    namespace: "mcp__lab",
    arguments: QUERY,
  });
});

Deno.test("a script tells apart tools of one name by their namespace", () => {
  const tools = ["crm", "billing"].map((namespace) => ({ name: "get", namespace }));
  const replies = [{ calls: [{ tool: "billing__get" }] }, { afterTool: "billing__get", text: "Done." }];
  assert.deepEqual(play("Go", tools, () => "ok", {}, replies), [
    { name: "get", namespace: "billing", arguments: {} },
    "Done.",
  ]);
});

Deno.test("in code mode the model's JavaScript lists the tools and calls one", async () => {
  const exec = { name: "exec", freeform: true, description: "Use `await tools.NAME()`. See `ALL_TOOLS`." };
  const name = "mcp__lab__find_municipalities";
  const listed = [{
    name,
    description: `declare const tools: { ${name}(args: { query: string; }): unknown; };`,
  }];
  const messages = [say("user", YOKOHAMA)];
  const received = [];
  const tools = { [name]: (given) => received.push(given) && { content: [{ type: "text", text: ROWS }] } };
  for (const id of ["list", "call"]) {
    const { arguments: given } = ask(messages, [exec]).calls[0];
    const output = [];
    const print = (value) => output.push(typeof value === "string" ? value : JSON.stringify(value));
    await new (async () => {}).constructor("tools", "ALL_TOOLS", "text", given.input)(tools, listed, print);
    const calls = [{ id, name: "exec", arguments: JSON.stringify(given) }];
    messages.push(say("assistant", "", { calls }), say("tool", output.join("\n"), { callId: id }));
  }
  assert.deepEqual(received, [QUERY]);
  assert.match(ask(messages, [exec]).text, /code: 14109/);
});

Deno.test("a code agent gets Python, and a final answer from its observation", () => {
  const system = `Results come as 'Observation:'.\n<code>
def find_municipalities(query: string) -> object:\n    """Find them."""\n
def final_answer(answer: any) -> any:\n    """Ends."""\n</code>`;
  const messages = [say("system", system), say("user", `New task:\n${YOKOHAMA}`)];
  const program = 'print(find_municipalities(query="Yokohama"))';
  assert.ok(ask(messages, []).text.endsWith(`<code>\n${program}\n</code>`));
  messages.push(
    say(
      "assistant",
      `Calling tools:\n[{'function': {'name': 'python_interpreter', 'arguments': '${program}'}}]`,
    ),
    say("user", `Observation:\nExecution logs:\n${ROWS}\nLast output from code snippet:\nNone`),
  );
  assert.match(ask(messages, []).text, /<code>\nfinal_answer\(answer=".*code: 14109/);
});

Deno.test("an agent with no fitting tool hands on, and the next one goes to work, scripted or not", () => {
  for (const replies of [undefined, [{ calls: [{ tool: "find_municipalities" }] }]]) {
    const tools = [tool("transfer_to_estate", "Handoff to the estate agent.")];
    const run = ({ name }) => name.startsWith("transfer") ? tools.splice(0, 1, ...TOOLS) && "{}" : ROWS;
    const [handoff, call, answer] = play(YOKOHAMA, tools, run, {}, replies);
    assert.deepEqual([handoff.name, call.name], ["transfer_to_estate", "find_municipalities"]);
    assert.match(answer, /^find_municipalities returned/);
  }
});

Deno.test("a coding agent's memory job and a late reminder start no work", () => {
  const job = [say("system", "You are the memory extraction subagent."), say("user", YOKOHAMA)];
  assert.deepEqual(ask(job).calls, []);
  const calls = [{ id: "1", name: "find_municipalities", arguments: JSON.stringify(QUERY) }];
  const late = say("user", "<system-reminder>Find stations for 13101</system-reminder>");
  const messages = [
    say("user", YOKOHAMA),
    say("assistant", "", { calls }),
    say("tool", ROWS, { callId: "1" }),
    late,
  ];
  assert.match(ask(messages).text, /14109/);
});

Deno.test("the tool that finds an id is searched for too, behind a server's dispatcher in a coding agent", () => {
  const tools = [SEARCH, DISPATCH].map((one) => ({ ...one, name: `mcp__lab__${one.name}` }));
  const run = ({ arguments: { query } }) =>
    query ? JSON.stringify([TOOLS[query === TOOLS[0].name ? 0 : 1]]) : ROWS;
  const calls = play("Stations in Yokohama", [{ name: "bash" }, { name: "mcp__fs__read" }, ...tools], run)
    .slice(2, 4);
  assert.deepEqual(calls.map((call) => call.arguments.arguments), [QUERY, { municipality_code: "14109" }]);
});
