import assert from "node:assert/strict";
import { readLines } from "../base/lines.ts";
import { sendViaChat, startLab } from "../mod.ts";
import { antipatternsPage } from "../scripts/antipatterns-page.ts";
import { ROOT, runCli, spawnCli, tempDir } from "./support/process.ts";

const PROMPT = "Find municipalities named Yokohama";
const har = (name) => `${ROOT}fixtures/cases/${name}.har`;

function write(dir, name, rows) {
  Deno.writeTextFileSync(`${dir.path}/${name}`, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return `${dir.path}/${name}`;
}

Deno.test("why shows the stage, the evidence and the fix, and exits 1", async () => {
  const { code, stdout } = await runCli(["why", har("hermes-text")]);
  assert.equal(code, 1);
  assert.match(
    stdout,
    /^✗ emit · CALL_AS_TEXT .*"Find municipalities named Yokohama"\n {2}✓ connect {2}✓ list 3 {2}✓ offer 3/,
  );
  assert.match(stdout, /Hermes syntax, row 5[^]*Fix: .*tool parser.*named hermes/);
});

Deno.test("why joins two files, and names the file of each row", async () => {
  using dir = tempDir();
  const { rows } = await sendViaChat({ prompt: PROMPT });
  const files = ["mcp", "model"].map((wire) =>
    write(dir, `${wire}.jsonl`, rows.filter((row) => row.wire === wire))
  );
  const { code, stdout } = await runCli(["why", ...files, "--json"]);
  const { turns: [turn, ...others] } = JSON.parse(stdout);
  assert.deepEqual([code, turn.verdict, others], [0, "PASS", []]);
  assert.deepEqual(turn.stages.find(({ stage }) => stage === "execute"), {
    stage: "execute",
    status: "ok",
    rows: [3],
    sources: [files[0]],
  });
});

Deno.test("why reads a running lab, and --chat picks one chat", async () => {
  await using lab = await startLab();
  await sendViaChat({ lab, prompt: PROMPT, chatId: "good" });
  await sendViaChat({ lab, prompt: PROMPT, chatId: "bad", modelName: "lab-model:promises-call" });
  const [good, bad, none] = await Promise.all(
    ["good", "bad", "other"].map((chat) => runCli(["why", lab.url, "--chat", chat])),
  );
  assert.deepEqual([good.code, bad.code, none.code], [0, 1, 2]);
  assert.match(none.stderr, /None of the 2 turns has the chat id "other"/);
});

Deno.test("the Python lab's two logs are joined by name, and what they lack is not guessed", async () => {
  using dir = tempDir();
  const call = { id: "call_1", type: "function", name: "lab_find_municipalities" };
  const asked = { kind: "chat.completions", tool_names: [call.name], user: PROMPT };
  const history = [{ role: "user" }, { role: "assistant", tool_calls: [call] }, {
    role: "tool",
    tool_call_id: "call_1",
  }];
  const model = write(dir, "model.jsonl", [
    { ...asked, wire_messages: history.slice(0, 1), wire_assistant: history[1] },
    { ...asked, wire_messages: history, wire_assistant: { role: "assistant" } },
  ]);
  const verdictWith = async (ending) => {
    const row = {
      at: "2026-09-19T12:55:10.154082+00:00",
      event: "tools/call",
      tool: "find_municipalities",
      arguments: {},
      ...ending,
    };
    const { turns } = JSON.parse(
      (await runCli(["why", write(dir, "mcp.jsonl", [row]), model, "--json"])).stdout,
    );
    return turns.map(({ verdict, stage }) => `${verdict} ${stage}`);
  };
  assert.deepEqual(await verdictWith({ outcome: "error", error: "boom" }), ["ANTIPATTERN execute"]);
  assert.deepEqual(await verdictWith({ outcome: "success", result: [] }), ["INCONCLUSIVE deliver"]);
});

Deno.test("tap prints each verdict while it runs", async () => {
  await using lab = await startLab();
  const child = spawnCli([
    "tap",
    "--mcp",
    lab.mcpUrl,
    "--model",
    lab.modelUrl,
    "--port",
    "0",
    "--json",
    "--quiet",
  ]);
  try {
    const ready = JSON.parse((await readLines(child.stdout, 1e6).next()).value);
    const through = { mcp: ready.mcp_url, model: ready.model_url, prompt: PROMPT };
    await sendViaChat(through);
    await sendViaChat({ ...through, modelName: "lab-model:finishes-with-stop" });
    const headlines = [];
    for await (const line of readLines(child.stderr, 1e6)) {
      if (/^\S/.test(line) && headlines.push(line.split("  ")[0]) === 2) break;
    }
    assert.deepEqual(headlines, ["✓ PASS", "✗ emit · STOP_FINISH_ENDS_LOOP"]);
  } finally {
    child.kill();
    await child.status;
  }
});

Deno.test("verify can require that a call was requested, executed and delivered", async () => {
  using dir = tempDir();
  const file = write(dir, "mock.json", [{
    expect: [{ delivered: "find_municipalities", arguments: { query: "Yokohama" } }],
  }]);
  const [good, lost] = await Promise.all(
    ["healthy-open-webui", "wrong-call-id"].map((name) => runCli(["verify", file, har(name)])),
  );
  assert.deepEqual([good.code, lost.code], [0, 1]);
  assert.match(lost.stdout, /Executed, not delivered \(deliver, WRONG_CALL_ID\)/);
});

Deno.test("the page of anti-patterns is the catalog's", () => {
  assert.equal(Deno.readTextFileSync(`${ROOT}docs/antipatterns.md`), antipatternsPage());
});

Deno.test("where no turn can be judged, why names the missing wire, and exits 1 only with --strict", async () => {
  using dir = tempDir();
  const { rows } = await sendViaChat({ prompt: PROMPT });
  const file = write(dir, "model.jsonl", rows.filter(({ wire }) => wire === "model"));
  const [plain, strict, whole] = await Promise.all([
    runCli(["why", file]),
    runCli(["why", file, "--strict", "--json"]),
    runCli(["why", write(dir, "both.jsonl", rows), "--strict"]),
  ]);
  assert.deepEqual([plain.code, strict.code, whole.code, whole.stderr], [0, 1, 0, ""]);
  assert.match(plain.stderr, /The MCP wire is missing.*\n {2}1 turn at dispatch: .*find_municipalities/);
});
