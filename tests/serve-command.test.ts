import assert from "node:assert/strict";
import { startLab } from "../mod.ts";
import { eventually, runCli, spawnLab, tempDir } from "./support/process.ts";
import { handshake } from "./support/wire.ts";

Deno.test("a bad flag or variable exits 2 and names the cause", async () => {
  using dir = tempDir();
  await using busy = await startLab();
  const cases = [
    [["serve", "--prot", "1"], {}, /unknown option '--prot'.*--port/s],
    [["sevre"], {}, /no command "sevre". Did you mean "serve"/],
    [["--port", "http"], {}, /--port \("http"\): expected a whole number/],
    [["--tools", "real-estate,wiki"], {}, /--tools \("wiki"\): expected one of real-estate, wikipedia/],
    [[], { MCP_TOOL_DELAY_SECONDS: "soon" }, /MCP_TOOL_DELAY_SECONDS \("soon"\)/],
    [[], { LAB_STRICT: "maybe" }, /LAB_STRICT \("maybe"\): expected true or false/],
    [["--log", `${dir.write("file", "")}/trace.jsonl`], {}, /Cannot write the log .*trace.jsonl/],
    [[], { PORT: new URL(busy.url).port }, /already in use/],
  ];
  for (const [args, env, cause] of cases) {
    const { code, stdout, stderr } = await runCli(args, { env });
    assert.deepEqual([code, stdout], [2, ""], stderr);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});

Deno.test("flags beat variables, and each call is one line on stderr", async () => {
  await using lab = await spawnLab([], { env: { MCP_PORT: "bad", LAB_TOKEN: "", LAB_QUIET: "false" } });
  const session = await handshake(lab.mcpUrl);
  await session.call("find_municipalities", { query: "Yokohama" }, { meta: { chat_id: "c1" } });
  await session.call("two\nlines\x1b[31m", {});
  const { code, stderr } = await lab.stop("SIGINT");
  assert.equal(code, 0);
  const lines = stderr.trim().split("\n");
  assert.equal(lines.length, 4);
  assert.match(lines[2], /INFO +event=tools\/call tool=find_municipalities outcome=success .*chat_id=c1$/);
  assert.match(lines[3], /ERROR event=tools\/call tool="two\\nlines\\u001b/);
});

Deno.test("shutdown lets a running call finish, and closes open streams", async () => {
  await using lab = await spawnLab(["--tool-delay", "2"]);
  const session = await handshake(lab.mcpUrl);
  const stream = await session.listen();
  const call = session.call("find_stations", { municipality_code: "14109" });
  await eventually(() => lab.rows().some((row) => row.awaiting === "tools/call"));
  assert.equal((await lab.stop()).code, 0);
  assert.equal((await call).result.isError, false);
  assert.equal(await stream.next(), undefined);
  assert.deepEqual(lab.rows().slice(-2).map((row) => row.event), ["tools/call", "stream"]);
});

Deno.test("a log that fails later is warned of once, and serving goes on", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  await using lab = await spawnLab(["--log", "/dev/full"], { flags: ["-A"] });
  const session = await handshake(lab.mcpUrl);
  assert.equal((await session.call("find_stations", { municipality_code: "14109" })).result.isError, false);
  assert.equal((await lab.stop()).stderr.match(/Cannot write the log \/dev\/full: No space left/g).length, 1);
});

Deno.test("an empty --tools is refused", async () => {
  for (const args of [["serve", "--stdio", "--tools", ""], ["chat", "hello", "--tools", " , "]]) {
    const { code, stderr } = await runCli(args);
    assert.equal(code, 2);
    assert.match(stderr, /--tools: the list is empty/);
  }
});
