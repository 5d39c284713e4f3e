import assert from "node:assert/strict";
import { coverage } from "../diagnosis/signs/coverage.ts";
import { jsonLines, labCommand, runCli, tempDir } from "./support/process.ts";

const call = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "a" } });

Deno.test("a stdio server's keys are not in the log when it echoes them, and the client still gets them", async () => {
  using dir = tempDir();
  const log = `${dir.path}/trace.jsonl`;
  const script =
    `read line; printf '{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"%s %s"}]}}\\n' \
    "$SHOP_TOKEN" "$1"; printf '%395s%s\\nno %s\\n' x "$SHOP_TOKEN" "$1" >&2; exit 3`;
  const { stdout } = await runCli(
    ["tap", "--stdio", "--quiet", "--log", log, "--", "sh", "-c", script, "--api-key", "planted-2"],
    { env: { SHOP_TOKEN: "planted-1!" }, input: `${call}\n` },
  );
  assert.match(stdout, /planted-1! planted-2/);
  const text = Deno.readTextFileSync(log);
  assert.doesNotMatch(text, /plan/);
  assert.equal(jsonLines(text)[0].result, "[REDACTED] [REDACTED]");
  assert.match(jsonLines(text).at(-1).stderr, /no \[REDACTED\]$/);
});

Deno.test("under run, the key in a server's entry is not in the model's rows either", async () => {
  using dir = tempDir();
  const log = `${dir.path}/trace.jsonl`;
  const config = dir.write("mcp.json", {
    mcpServers: { a: { command: "x", env: { SHOP_TOKEN: "planted-1" } } },
  });
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "got planted-1" }] });
  const script =
    `await fetch(Deno.env.get("OPENAI_BASE_URL") + "/chat/completions", { method: "POST", body: '${body}' })`;
  const mock = dir.write("mock.json", { tools: [{ name: "a" }] });
  await runCli([
    "run",
    "--mock",
    mock,
    "--config",
    config,
    "--log",
    log,
    "--",
    Deno.execPath(),
    "eval",
    "--no-config",
    script,
  ]);
  const text = Deno.readTextFileSync(log);
  assert.match(text, /got \[REDACTED\]/);
  assert.doesNotMatch(text, /planted/);
});

Deno.test("record says what it hid and where", async () => {
  using dir = tempDir();
  const file = dir.write("a.json", {
    instructions: "password: planted-1",
    tools: [{ name: "a", description: "planted-2" }],
  });
  const { stdout, stderr } = await runCli([
    "record",
    "--catalog-only",
    "--",
    ...labCommand("serve", "--stdio", file),
  ], {
    env: { shopToken: "planted-2" },
  });
  assert.doesNotMatch(stdout + stderr, /planted/);
  assert.match(
    stderr,
    /Hid secrets in 2 places:\n {2}initialize: result\.instructions \(password\)\n.*tools\[0\]\.description\n/,
  );
});

Deno.test("a result is delivered whole where only its own wire hides a key", () => {
  assert.equal(coverage(["The key is [REDACTED]"], "The key is planted-1"), "whole");
  assert.equal(coverage(["The key is [REDACTED]"], "No result"), "none");
});
