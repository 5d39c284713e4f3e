import assert from "node:assert/strict";
import {
  chat,
  listing,
  PLACE,
  served,
  takes,
  turnsOf,
  USER,
  user,
  verdictsOf,
} from "./support/agent-runs.ts";

const EXEC = {
  type: "custom",
  name: "exec",
  description: "Runs JavaScript, as in `await tools.NAME(…)`. `ALL_TOOLS` lists the tools.",
};
const CALL = 'text(await tools.mcp__post__find_parcel({code: "KX41"}));';

/** A run of JavaScript over Responses, with the MCP traffic that it caused. */
function script(input, output, ...between) {
  const call = { type: "custom_tool_call", call_id: "c1", name: "exec", input };
  const answer = { type: "message", role: "assistant", content: [{ type: "output_text", text: "In Oslo." }] };
  const asked = (history, item) => [
    "http://m/v1/responses",
    { tools: [EXEC], input: [USER, ...history] },
    { id: `r${history.length}`, object: "response", status: "completed", output: [item] },
  ];
  const result = { type: "custom_tool_call_output", call_id: "c1", output };
  return [listing(), asked([], call), ...between, asked([call, result], answer)];
}
const printed = (text, how = "completed") => `Script ${how}\nWall time 0.2 seconds\nOutput:\n${text}`;
const failed = (text) => printed(text, "failed");

Deno.test("a call in a script is the turn's own, and is judged at each stage", async () => {
  const wrong = CALL.replace('"KX41"', "41");
  const refused = { text: "No such parcel", isError: true };
  for (
    const [want, ...run] of [
      ["PASS", CALL, printed(PLACE), served()],
      ["ARGUMENTS_BREAK_SCHEMA", wrong, printed("Bad code"), served({ code: 41 }, refused)],
      ["ARGUMENTS_CHANGED", CALL, printed(PLACE), served({ code: "KX" })],
      ["MCP_ERROR", CALL, printed("No such parcel"), served(undefined, refused)],
      ["MCP_NOT_CALLED", CALL, printed("")],
      ["APPROVAL_DENIED", CALL, failed("The call needs approval, and nobody can give it")],
      ["CODE_FAILED", `${CALL})`, failed("SyntaxError: Unexpected token ')'")],
      ["RESULT_MISSING", CALL, failed("TypeError: rows is not iterable"), served()],
      ["FICTIONAL_TOOL_NAME", CALL.replace("find_parcel", "track"), failed("TypeError: not a function")],
    ]
  ) assert.equal(await verdictsOf(...script(...run)), want);
});

Deno.test("a loop with computed names and arguments owns its calls, and need not print their results", async () => {
  const loop = 'for (const code of ["A", "B", "A"]) await tools[ALL_TOOLS[0].name]({code}); text("3 found");';
  const run = (last) => script(loop, printed("3 found"), served({ code: "A" }), served({ code: "B" }), last);
  const [turn, ...others] = await turnsOf(...run(served({ code: "A" })));
  assert.deepEqual([turn.verdict, turn.warnings, others], ["PASS", [], []]);
  assert.deepEqual(turn.calls.map((call) => call.delivered && call.arguments.code), ["A", "B", "A"]);
  assert.equal(await verdictsOf(...run(served({}, { isError: true }))), "ARGUMENTS_BREAK_SCHEMA");
});

Deno.test("a call in a comment, or in a branch that was not taken, is not missed", async () => {
  for (const source of [`// ${CALL}\ntext(1)`, `if (load("stale")) ${CALL}`]) {
    assert.equal(await verdictsOf(...script(source, printed("1"))), "PASS");
  }
});

Deno.test("an unknown tool that takes code offers the tools that it declares, and no others", async () => {
  const run = (description, ...between) => {
    const agent = chat({ tools: [takes("run_code", ["code"], description)] });
    const code = 'r = await find_parcel(code="KX41")\nr[:10]';
    return verdictsOf(
      listing(),
      agent.calls("run_code", { code }),
      ...between,
      agent.says("Oslo.", "Depot Oslo"),
    );
  };
  const declared = "Runs Python.\nasync def find_parcel(*, code: str) -> str";
  assert.equal(await run(declared, served()), "PASS");
  assert.equal(await run(declared), "MCP_NOT_CALLED");
  assert.match(await run("Runs Python."), /MCP_PICKER_OFF/);
});

Deno.test("a shell command that only spells out a tool's call is no call of it", async () => {
  const agent = chat({ tools: [takes("bash", ["command"]), takes("find_parcel", ["code"])] });
  const command = "echo find_parcel(code=1) > notes.py";
  assert.equal(
    await verdictsOf(listing(), agent.calls("bash", { command }), agent.says("Saved.", "ok")),
    "PASS",
  );
});

const CODE_AGENT = `Write Python. Its output comes after "Observation:".
<code>
def find_parcel(code: string) -> string:
    """Finds a parcel by its code."""
def final_answer(answer: any) -> any:
    """Gives the answer."""
</code>`;
const code = (source) => `Thought: I will use the tool.\n<code>\n${source}\n`;
const LOOK_UP = code('r = find_parcel("KX" + "41")\nprint(len(r))');
const ANSWER = code('final_answer("Oslo")');

Deno.test("a code agent's run is one turn, which its final answer ends", async () => {
  const agent = chat({ system: CODE_AGENT });
  const first = [agent.says(LOOK_UP), served(), agent.says(ANSWER, user("Observation:\n34"))];
  const second = agent.says(
    code('final_answer(find_parcel(code="B"))'),
    user("Observation:\nOslo\nNew task:\nAnd B?"),
  );
  assert.equal(await verdictsOf(listing(), ...first, second, served({ code: "B" })), "PASS PASS");
  assert.equal(await verdictsOf(listing(), first[0], served()), "NO_FOLLOW_UP");
  assert.equal(await verdictsOf(listing(), first[0]), "MCP_NOT_CALLED");
});

Deno.test("code that fails is a warning once the model has mended it", async () => {
  const error = user("Error:\nInterpreterError: kx is not defined\nNow let's retry.");
  const run = (mends) => {
    const agent = chat({ system: CODE_AGENT });
    const first = agent.says(code("print(find_parcel(code=kx))"));
    const rest = mends
      ? [agent.says(LOOK_UP, error), served(), agent.says(ANSWER, user("Observation:\n34"))]
      : [agent.says(ANSWER, error)];
    return verdictsOf(listing(), first, ...rest);
  };
  assert.deepEqual([await run(true), await run(false)], ["PASS+CODE_FAILED", "CODE_FAILED"]);
});

Deno.test("an unknown code agent is followed, whatever it calls the output", async () => {
  const agent = chat({ system: "Answer with Python code.\nfind_parcel(code): Finds a parcel by its code." });
  const first = agent.says('I will look it up.\n```python\nprint(len(find_parcel(code="KX41")))\n```');
  assert.equal(await verdictsOf(listing(), first, served(), agent.says("Oslo.", user("34"))), "PASS");
});

Deno.test("code that fails after its call loses the result, unless later code reads it", async () => {
  const error = user("Error:\nKeyError: 'city'\nNow let's retry.");
  for (
    const [want, last] of [["PASS+RESULT_MISSING", "final_answer(r)"], [
      "RESULT_MISSING",
      'final_answer("r")',
    ]]
  ) {
    const agent = chat({ system: CODE_AGENT });
    const first = agent.says(code('r = find_parcel(code="KX41")\nprint(r["city"])'));
    assert.equal(await verdictsOf(listing(), first, served(), agent.says(code(last), error)), want);
  }
});

Deno.test("a function that the interpreter does not know is an invented tool", async () => {
  for (
    const [want, told] of [["FICTIONAL_TOOL_NAME", "Error:\n'track_it' is not defined\nNow let's retry."], [
      "PASS",
      "Observation:\n1",
    ]]
  ) {
    const agent = chat({ system: CODE_AGENT });
    assert.equal(
      await verdictsOf(listing(), agent.says(code("track_it(a=1)")), agent.says(ANSWER, user(told))),
      want,
    );
  }
});
