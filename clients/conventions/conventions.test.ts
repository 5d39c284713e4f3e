import assert from "node:assert/strict";
import { ROWS, say, tool } from "../../tests/support/model.ts";
import { callsInProgram } from "./code-mode.ts";
import { literalIn } from "./literals.ts";
import { withObservations } from "./observations.ts";
import { outputTools } from "./output-tools.ts";
import { builtInTools } from "./own-tools.ts";
import { ownWords } from "./prompt.ts";
import { unwrapResult } from "./results.ts";
import { typeScriptTools } from "./signatures.ts";

const named = (...names) => names.map((name) => ({ name }));
const namesOf = (tools) => tools.map(({ name }) => name);

Deno.test("the user's words are found among an agent's context, and their own markup stays", () => {
  const texts = [
    "<system-reminder>\nBe brief.\n</system-reminder>\nClose issue 7",
    "Close issue 7\n<environment_details>\nos: linux\n</environment_details>",
    "<user_info>linux</user_info>\n<user_query>\nClose issue 7\n</user_query>",
    '"Close issue 7"',
    "New task:\nClose issue 7",
  ];
  for (const text of texts) assert.equal(ownWords({ text }), "Close issue 7");
  for (
    const text of ['"a b" or "c d"', '"Yokohama"', "Fix <my-button>Go</my-button>", "<session_context> open"]
  ) {
    assert.equal(ownWords({ text }), text);
  }
});

Deno.test("a result is taken out of each wrapper, and data is left alone", () => {
  const content = [{ type: "text", text: ROWS }];
  const wrapped = [
    JSON.stringify(content),
    JSON.stringify(content[0]),
    JSON.stringify({ type: "content", value: content }),
    JSON.stringify({ output: `<untrusted_context>\n${ROWS}\n</untrusted_context>` }),
    `Script completed\nWall time 0.2 seconds\nOutput:\n\n${JSON.stringify({ content, isError: false })}`,
    `{"result":${ROWS}}\n${ROWS}`,
    `${ROWS}\n<system-reminder>Go on.</system-reminder>`,
  ];
  for (const text of wrapped) assert.deepEqual(unwrapResult(text), { text: ROWS }, text);
  assert.deepEqual(unwrapResult(JSON.stringify({ content, isError: true })), { text: ROWS, isError: true });
  for (const text of ["[]", '{"type":"bug","text":"x"}', '{"content":"x","id":1}', '{"a":1}\n{"a":2}']) {
    assert.deepEqual(unwrapResult(text), { text });
  }
});

Deno.test("an observation is a result only after a call, and may hold an error or the next task", () => {
  const call = say(
    "assistant",
    "Calling tools:\n[{'id': '1', 'function': {'name': 'a', 'arguments': {'on': True}}}]",
  );
  const [made, failed] = withObservations([
    call,
    say("user", "Call id: 1\nError:\nBusy.\nNow let's retry: take care"),
  ]);
  assert.equal(made.calls[0].arguments, '{"on":true}');
  assert.partialDeepStrictEqual(failed, {
    role: "tool",
    text: "Busy.",
    isError: true,
    callId: made.calls[0].id,
  });
  const merged = withObservations([call, say("user", "Observation:\nok\nNew task:\nAgain")]);
  assert.deepEqual(merged.slice(1).map(({ role, text }) => [role, text]), [["tool", "ok"], [
    "user",
    "Again",
  ]]);
  const chat = [say("assistant", "Hello"), say("user", "Observation: the sky is blue")];
  assert.deepEqual(withObservations(chat), chat);
});

Deno.test("a class name is an output tool only under a forced choice, beside tools of another style", () => {
  const outputs = (toolChoice, ...names) => namesOf(outputTools({ tools: named(...names), toolChoice }));
  assert.deepEqual(outputs("auto", "find", "final_result"), ["final_result"]);
  assert.deepEqual(outputs("required", "find", "Weather", "GetWeather"), ["Weather"]);
  assert.deepEqual(outputs("auto", "find", "Weather"), []);
  assert.deepEqual(outputs("required", "Calculator", "Weather"), []);
});

Deno.test("a coding agent's tools are told from a server's, and a file server is no coding agent", () => {
  assert.deepEqual(namesOf(builtInTools(named("Bash", "Read", "mcp__fs__read_file"))), ["Bash", "Read"]);
  assert.deepEqual(namesOf(builtInTools(named("bash", "glob", "read", "lab_find"))), [
    "bash",
    "glob",
    "read",
  ]);
  assert.deepEqual(builtInTools(named("read_file", "write_file", "grep", "list_directory")), []);
});

Deno.test("literals and calls are read from Python and JavaScript", () => {
  assert.deepEqual(literalIn(`{a: 'it\\'s "x"', 'b': [None, 1e3,],}`), { a: `it's "x"`, b: [null, 1000] });
  const program = `text("tools.no(1)"); await tools.a({ q: ")" }); await tools["b"](computed);`;
  assert.deepEqual(callsInProgram(program, { language: "javascript", tools: [] }), [
    { name: "a", arguments: '{"q":")"}' },
    { name: "b", arguments: "computed" },
  ]);
});

Deno.test("a TypeScript declaration gives the tool's schema", () => {
  const [found] = typeScriptTools(`Adds.\ndeclare const tools: { add(args: {
  // It's the title.
  title: string;
  where?: { tags: Array<string>; };
  state: "open" | "closed";
}): Promise<unknown>; };`);
  assert.partialDeepStrictEqual(
    found,
    tool("add", "Adds.", {
      title: { type: "string", description: "It's the title." },
      where: { properties: { tags: { type: "array", items: { type: "string" } } } },
      state: { enum: ["open", "closed"] },
    }, ["title", "state"]),
  );
});
