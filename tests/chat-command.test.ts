import assert from "node:assert/strict";
import { QUIRKS } from "../mock/model/quirks.ts";
import { createHandler, sendDirect, sendViaChat, startLab } from "../mod.ts";
import { eventually, jsonLines, labCommand, runCli, spawnCli, tempDir } from "./support/process.ts";
import { call, calls, says, serveScripted } from "./support/scripted-model.ts";
import { serveSdk } from "./support/sdk-server.ts";

const PROMPT = "Find municipalities named Yokohama";
const TURN = ["tools/list", "models", "chat.completions", "tools/call", "chat.completions"];

Deno.test("chat runs the whole loop with no setup, and prints each hop", async () => {
  const { code, stdout, stderr } = await runCli(["chat", PROMPT]);
  assert.deepEqual([code, stderr], [0, ""]);
  assert.match(stdout, /list .*→ model.*← model.*→ tool +find_municipalities.*← tool.*→ model.*\n\n.*14109/s);
});

for (const [where, extra] of [["in process", []], ["on stdio", ["--", ...labCommand("serve", "--stdio")]]]) {
  Deno.test(`the log has each exchange once, with the lab ${where}`, async () => {
    using dir = tempDir();
    const env = { MCP_TOOLCALL_LOG: `${dir.path}/trace.jsonl` };
    const { stdout } = await runCli(["chat", PROMPT, "--json", "--chat-id", "mine", ...extra], { env });
    const rows = jsonLines(Deno.readTextFileSync(env.MCP_TOOLCALL_LOG)).filter((row) =>
      row.event !== "pending"
    );
    // A server that is slow to start is greeted more than once.
    assert.deepEqual(rows.map((row) => row.event).slice(-5), TURN);
    assert.deepEqual(rows.at(-2).meta, {
      chat_id: "mine",
      source: "chat",
      call_id: JSON.parse(stdout).calls[0].id,
    });
    assert.equal(rows.at(-1).chat_id, "mine");
  });
}

Deno.test("only the named key reaches the model, and neither key reaches the server or the log", async () => {
  using dir = tempDir();
  await using server = serveSdk();
  await using model = serveScripted([calls(call("a", "echo", '{"code":7}')), says("\x1b[2JSorry")]);
  const log = `${dir.path}/trace.jsonl`;
  const env = {
    MINE: "key-of-mine-1",
    OPENAI_API_KEY: "key-2",
    OPENAI_ORG_ID: "x",
    OPENAI_CUSTOM_HEADERS: "X-A: 1",
  };
  const flags = ["--mcp", server.url, "--model", model.url, "--api-key-env", "MINE", "--log", log];
  const { code, stdout } = await runCli(["chat", "Go", ...flags], { env });
  assert.equal(code, 1);
  assert.match(stdout, /"echo" reported an error.*\\u001b\[2JSorry/s);
  const { headers } = model.requests[0];
  assert.equal(headers.authorization, "Bearer key-of-mine-1");
  assert.deepEqual([headers["x-a"], headers["openai-organization"]], [undefined, undefined]);
  const text = Deno.readTextFileSync(log);
  assert.doesNotMatch(text, /key-of-mine/);
  assert.deepEqual(
    jsonLines(text).filter((row) => row.wire === "mcp" && row.request.headers.authorization),
    [],
  );
});

Deno.test("bad usage and a model that cannot be reached exit 2 with the cause", async () => {
  const gone = serveScripted([]);
  await gone[Symbol.asyncDispose]();
  for (
    const [args, message] of [
      [["two", "words"], /in quotes/],
      [["Go", "--mcp", gone.url, "--tools", "qa"], /--tools/],
      [["Go", "--model", gone.url, "--api-key-env", "sk-secret"], /not the key\.\n$/],
      [["Go", "--model", gone.url, "--model-name", "m"], /Cannot reach .*refused/],
    ]
  ) {
    const { code, stderr } = await runCli(["chat", ...args]);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

Deno.test("an interrupt ends the wait for the model", { ignore: Deno.build.os === "windows" }, async () => {
  const answer = Promise.withResolvers();
  await using model = serveScripted([answer.promise]);
  const child = spawnCli(["chat", "Go", "--model", model.url]);
  await eventually(() => model.requests.length > 0);
  child.kill("SIGINT");
  await child.stdin.close();
  const { code } = await child.output();
  answer.resolve(new Response());
  assert.equal(code, 130);
});

Deno.test("a lab's trace tells a chat's call from a direct one", async () => {
  await using lab = await startLab();
  const turn = await sendViaChat({ prompt: PROMPT, lab, traceId: "t1" });
  await sendDirect({
    tool: "find_municipalities",
    arguments: { query: "x" },
    lab: lab.mcpUrl,
    traceId: "t2",
  });
  await runCli(["call", lab.mcpUrl, "find_municipalities", "query=x"]);
  const rows = jsonLines(await (await fetch(`${lab.url}/_lab/trace`)).text());
  assert.deepEqual(rows.filter((row) => row.event === "tools/call").map((row) => row.meta), [
    { chat_id: turn.chat_id, source: "chat", trace_id: "t1", call_id: turn.calls[0].id },
    { source: "direct", trace_id: "t2" },
    { source: "direct" },
  ]);
});

Deno.test("the library needs no socket, takes a handler, and refuses an option that it does not know", async () => {
  assert.match((await sendViaChat({ prompt: PROMPT })).answer, /14109/);
  await using lab = await createHandler({ tools: ["qa"] });
  assert.equal(
    (await sendDirect({ tool: "search_bug_db", arguments: { keyword: "login" }, lab })).isError,
    false,
  );
  await assert.rejects(sendDirect({ tool: "x", url: "http://localhost" }), /no option "url"/);
});

Deno.test("no quirk in how a call is made gets a good call through the client", async () => {
  await using lab = await createHandler();
  const prompt = `${PROMPT} and Matsudo`;
  const outcomes = async (options) =>
    (await sendViaChat({ lab, prompt, ...options })).calls.map((made) => made.outcome);
  assert.deepEqual(await outcomes({}), ["success", "success"]);
  for (const { name, stage, needs } of QUIRKS) {
    if (!["choose", "emit", "arguments"].includes(stage)) continue;
    const toolChoice = needs?.includes("forced tool_choice") ? "required" : undefined;
    assert.ok(!(await outcomes({ modelName: `lab-model:${name}`, toolChoice })).includes("success"), name);
  }
});

Deno.test("--corpus goes to the in-process model", async () => {
  using dir = tempDir();
  dir.write("shop.md", "# Hours\n\nNine to five.\n");
  const { stdout } = await runCli(["chat", "Hours", "--corpus", dir.path, "--json"]);
  assert.match(JSON.parse(stdout).answer, /Nine to five/);
});
