// Habits of Strands, DSPy, LlamaIndex, Mastra and Google's ADK, cut down to their structure.
import assert from "node:assert/strict";
import { recogniseClient } from "../clients/recognise.ts";
import { diagnose } from "../mod.ts";
import { call, calls, capture, PROMPT, RESULT, says, TOOL } from "./antipatterns/capture.ts";
import { text } from "./support/scene.ts";

const verdicts = async (rows) => (await diagnose(rows)).map(({ stage, verdict }) => stage ?? verdict);
const user = (content) => ({ role: "user", content });
const listedThen = (rest) => capture({ until: "list", after: { list: rest } });
const DESCRIBED = `${TOOL.name}: ${TOOL.description}`;

Deno.test("a stdio server's rows join a model's in a scope, and an unscoped HTTP server's do not", async () => {
  const rows = (change) =>
    capture({}).map((row) => row.wire === "model" ? { ...row, scope: "a" } : change(row));
  const onStdio = (row) => ({
    ...row,
    request: { body: row.request.body },
    response: { body: row.response.body },
  });
  assert.deepEqual(await verdicts(rows(onStdio)), ["PASS"]);
  assert.equal((await verdicts(rows((row) => row))).length, 2);
});

Deno.test("restarts of a server that crashes are one turn, unless it crashes in another way", async () => {
  const crashes = (...errors) =>
    errors.map((stderr, at) => ({
      v: 1,
      at: new Date(1e12 + at * 2000).toISOString(),
      wire: "mcp",
      event: "initialize",
      outcome: "error",
      error: "The server exited with code 1 before it replied.",
      cut: "server_closed",
      duration_ms: 100,
      stderr,
      debug: { session_id: `stdio_${at}`, request_id: "0" },
      request: { body: '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}' },
    }));
  assert.deepEqual(await verdicts(crashes("KeyError: A", "KeyError: A", "KeyError: A")), ["connect"]);
  assert.deepEqual(await verdicts(crashes("KeyError: A", "KeyError: B")), ["connect", "connect"]);
});

Deno.test("a request that the SDK marks as a retry is no new turn, though the first try was answered", async () => {
  const twice = (count) => {
    const again = (scene, request) => (scene.messages.pop(), scene.model(request, says("It is in Oslo.")));
    const rows = capture({ after: { second: again } });
    rows.at(-1).request.headers = { "x-stainless-retry-count": count };
    return verdicts(rows);
  };
  assert.deepEqual(await twice("1"), ["PASS"]);
  assert.equal((await twice("0")).length, 2);
});

Deno.test("forcing the output tool after a plain answer is the same turn, and forcing another tool is not", async () => {
  const forced = (name) =>
    verdicts(capture({
      offered: [TOOL, { ...TOOL, name, description: "Another." }],
      after: {
        second(scene, request) {
          scene.messages.push(user("Give that in the form."));
          scene.model(
            { ...request, tool_choice: { type: "function", function: { name } } },
            calls(undefined, name, "c2"),
          );
        },
      },
    }));
  assert.deepEqual(await forced("Report"), ["PASS"]);
  assert.equal((await forced("send_mail")).length, 2);
});

Deno.test("a ReAct action of a tool that the prompt lacks breaks choose, and an action of None does not", async () => {
  const acting = (name) =>
    verdicts(listedThen((scene) => {
      scene.messages.unshift({ role: "system", content: `${DESCRIBED}\nAction: a tool\nAction Input: JSON` });
      scene.model({}, says(`Thought: So.\nAction: ${name}\nAction Input: {"q": "KX41"}`));
    }));
  assert.deepEqual(await acting("web_lookup"), ["choose"]);
  assert.deepEqual(await acting("None"), ["PASS"]);
});

Deno.test("tools described in the latest message count as offered, and only the prompt's own last call is the answer", async () => {
  const endingOn = (last) =>
    verdicts(listedThen((scene) => {
      const system = { role: "system", content: `The tools are ${TOOL.name} and submit.` };
      const writes = (name, args) => says(JSON.stringify({ tool_calls: [{ name, args }] }));
      scene.messages = [system, user(`${PROMPT}\n${DESCRIBED}`)];
      scene.model({}, writes(TOOL.name, { code: "KX41" }));
      scene.mcp("tools/call", { name: TOOL.name, arguments: { code: "KX41" } }, text(RESULT));
      const result = { role: "tool", tool_call_id: "call_1", content: RESULT };
      scene.messages = [
        system,
        user(PROMPT),
        { role: "assistant", tool_calls: [call()] },
        result,
        user(DESCRIBED),
      ];
      scene.model({}, writes(last, { answer: "In Oslo." }));
    }));
  assert.deepEqual(await endingOn("submit"), ["PASS"]);
  assert.deepEqual(await endingOn("finish"), ["choose"]);
});

Deno.test("a framework is known by its own name, and not by a provider package that it borrows", () => {
  const known = (agent) => recogniseClient([{ headers: { "user-agent": agent } }])?.id;
  assert.equal(
    known("google-genai-sdk/3.12.0 gl-python/3.11.7 google-adk/2.17.1 gl-python/3.11.7"),
    "google-adk",
  );
  assert.equal(known("AsyncAnthropic/Python 2.25.0 strands-agents/1.70.0"), "strands");
  assert.equal(known("ai/7.1.5 ai-sdk/provider-utils/4.0.66"), "ai-sdk");
  assert.equal(known("ai-sdk/openai-compatible/2.0.88 ai-sdk/provider-utils/4.0.66"), undefined);
});
