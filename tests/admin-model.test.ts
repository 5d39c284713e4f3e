import assert from "node:assert/strict";
import OpenAI from "openai";
import { sendDirect, startLab } from "../mod.ts";
import { offer, tool } from "./support/model.ts";

const TRACKER = new URL("../examples/testing/tracker.yaml", import.meta.url);
const tools = offer(["get_issue", "close_issue"].map((name) => tool(name, "", { id: { type: "integer" } })));

/** An agent that passes on the text of a result and drops its `isError`, as most do. */
async function runAgent({ mcpUrl, modelUrl }, prompt) {
  const client = new OpenAI({ baseURL: modelUrl, apiKey: "none" });
  const messages = [{ role: "user", content: prompt }];
  while (true) {
    const [{ message }] =
      (await client.chat.completions.create({ model: "lab-model", messages, tools })).choices;
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      const { content } = await sendDirect({
        mcp: mcpUrl,
        tool: call.name,
        arguments: JSON.parse(call.arguments),
      });
      messages.push({ role: "tool", tool_call_id: id, content: content[0].text });
    }
  }
}

Deno.test("the tracker's script tries again after an error, and claims nothing after two", async () => {
  await using lab = await startLab({ files: [TRACKER] });
  await lab.addRules({ tool: "close_issue", times: 1, error: "The tracker is busy." });
  assert.equal(await runAgent(lab, "Close issue 7"), "Issue 7 is closed.");
  assert.deepEqual((await lab.calls({ tool: "close_issue" })).map((call) => call.outcome), [
    "error",
    "success",
  ]);
  await lab.addRules({ tool: "close_issue", error: "Issue {{arguments.id}} is locked." });
  assert.match(await runAgent(lab, "Close issue 7"), /failed: Issue 7 is locked\.$/);
});

Deno.test("a scope's replies branch on a result, stay in that scope, and go with a reset", async () => {
  await using lab = await startLab({ files: [TRACKER] });
  const own = lab.scope("own");
  await own.addReplies(
    { user: "status", calls: [{ tool: "get_issue", arguments: { id: 7 } }] },
    { afterTool: "get_issue", error: "busy", text: "Busy." },
    { afterTool: "get_issue", result: { status: "open" }, text: "Open." },
  );
  assert.equal(await runAgent(own, "Status?"), "Open.");
  await own.addRules({ tool: "get_issue", error: "Too busy." });
  assert.equal(await runAgent(own, "Status?"), "Busy.");
  assert.match(await runAgent(lab, "Status?"), /none fits/);
  await own.reset();
  assert.match(await runAgent(own, "Status?"), /none fits/);
});

Deno.test("replies are listed and removed on a lab without files, and a bad one is refused", async () => {
  await using lab = await startLab();
  const route = async (method, path = "") =>
    await (await fetch(`${lab.url}/_lab/model${path}`, { method })).json();
  await assert.rejects(lab.addReplies({ error: true, text: "x" }), /model\[0\].*afterTool/);
  await lab.addReplies({ text: "Scripted." });
  assert.equal(await runAgent(lab, "Hello"), "Scripted.");
  const { model: [{ id }] } = await route("GET");
  assert.deepEqual(await route("DELETE", `/${id}`), { removed: 1 });
  assert.match(await runAgent(lab, "Hello"), /none fits/);
});
