import assert from "node:assert/strict";
import { readTrace, startLab } from "../mod.ts";
import { runCli, spawnCli, tempDir } from "./support/process.ts";
import { jsonl, rowAt } from "./support/traces.ts";

const pending = { event: "pending", outcome: "pending", awaiting: "tools/call" };
const TRACE = jsonl([
  rowAt(0, { ...pending, id: "x-1", tool: "slow", chat_id: "a" }),
  rowAt(1, { ...pending, id: "x-2", tool: "hung", chat_id: "b" }),
  rowAt(0, {
    id: "x-1",
    tool: "slow",
    chat_id: "a",
    request: { body: JSON.stringify({ text: "横".repeat(120) }) },
  }),
  rowAt(2, {
    id: "x-3",
    tool: "bad\x1b[2J",
    outcome: "error",
    error: "no\x9b\nsk-abcdefghijklmnop1234",
    chat_id: "a",
  }),
]);

const trace = (...args) => runCli(["trace", ...args, "-"], { input: TRACE });

async function positions(...args) {
  return JSON.parse((await trace(...args, "--json")).stdout).entries.map(({ position }) => position);
}

Deno.test("ls hides a pending row that ended, and filters", async () => {
  const filters = [[], ["--chat", "a"], ["--tool", "slow"], ["--errors"], ["--chat", "z"]];
  assert.deepEqual(await Promise.all(filters.map((flags) => positions("ls", ...flags))), [
    [3, 4, 2],
    [3, 4],
    [3],
    [4, 2],
    [],
  ]);
});

Deno.test("show needs no source beside a place in a file, and readers find the log that a variable names", async () => {
  using dir = tempDir();
  const path = dir.write("trace.jsonl", TRACE);
  for (const [wanted, env] of [[`${path}:4`, {}], ["4", { MOCK_LOG_FILE: path }]]) {
    const { stdout } = await runCli(["trace", "show", wanted, "--json"], { env });
    assert.deepEqual(JSON.parse(stdout).entries.map(({ position }) => position), [4]);
  }
  assert.match((await runCli(["trace", "show", path])).stderr, /Give the row or chat before the file/);
});

Deno.test("show takes a number, a place, a row id or a chat", async () => {
  const wanted = ["1", "stdin:4", "x-1", "a"];
  assert.deepEqual(await Promise.all(wanted.map((word) => positions("show", word))), [[1], [4], [3], [3, 4]]);
  assert.match((await trace("show", "3")).stdout, /^stdin:3 {2}tools\/call[^]*\n +"text": "横{120}"\n/);
});

Deno.test("no command passes on a terminal escape or a key", async () => {
  const commands = [["ls"], ["show", "a"], ["find", "a"], ["timeline"], ["timeline", "--json"]];
  for (const { code, stdout } of await Promise.all(commands.map((args) => trace(...args)))) {
    assert.equal(code, 0);
    assert.ok(stdout.includes("bad\\u001b[2J"), stdout);
    for (const unsafe of ["\x1b", "\x9b", "sk-abc"]) assert.ok(!stdout.includes(unsafe), stdout);
  }
});

Deno.test("no match exits 1, with a whole document under --json", async () => {
  for (
    const { code, stdout } of await Promise.all(["find", "show"].map((name) => trace(name, "zzz", "--json")))
  ) {
    assert.deepEqual([code, JSON.parse(stdout)], [1, { entries: [] }]);
  }
});

Deno.test("with no file the two log variables are read, and without them it is an error", async () => {
  using dir = tempDir();
  const env = {
    MCP_TOOLCALL_LOG: dir.write("mcp.jsonl", TRACE),
    OPENAI_MOCK_LOG: dir.write("model.jsonl", jsonl([{ kind: "chat.completions", chat_id: "b" }])),
  };
  const [both, neither] = await Promise.all([
    runCli(["trace", "find", "b"], { env }),
    runCli(["trace", "ls"]),
  ]);
  assert.deepEqual(both.stdout.match(/\w+\.jsonl:\d/g).sort(), ["mcp.jsonl:2", "model.jsonl:1"]);
  assert.equal(neither.code, 2);
  assert.match(neither.stderr, /MCP_TOOLCALL_LOG/);
});

Deno.test("kinds lists the ids", async () => {
  const { kinds } = JSON.parse((await runCli(["trace", "kinds", "--json"])).stdout);
  assert.equal(kinds.find(({ kind }) => kind === "call_id").prefix, "call_");
  assert.equal(kinds.find(({ kind }) => kind === "mcp_request_id").joins, false);
});

Deno.test("a closed pipe ends the command quietly", async () => {
  using dir = tempDir();
  const child = spawnCli(["trace", "ls", dir.write("t", jsonl(Array(20_000).fill(rowAt(0))))]);
  await child.stdin.close();
  for await (const _ of child.stdout) break;
  assert.deepEqual([await new Response(child.stderr).text(), (await child.status).code], ["", 0]);
});

Deno.test("a running lab is read by any of its URLs, with its token and by scope", async () => {
  const token = "a-token-for-this-test";
  await using lab = await startLab({ token });
  for (const [path, method] of [["/mcp", "one/a"], ["/scope/mcp/mcp", "two/b"]]) {
    const headers = { "x-lab-token": token, "content-type": "application/json" };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method });
    await (await fetch(lab.url + path, { method: "POST", headers, body })).text();
  }
  const events = (url) => Array.fromAsync(readTrace(url, { token }), ({ event }) => event);
  for (const path of ["", "/", "/mcp", "/_lab/trace"]) {
    assert.ok((await events(lab.url + path)).includes("one/a"));
  }
  for (const path of ["/scope/mcp", "/scope/mcp/mcp/"]) {
    assert.deepEqual(await events(lab.url + path), ["two/b"]);
  }
  await assert.rejects(Array.fromAsync(readTrace(lab.url)), /401.*--token/);
  await assert.rejects(events(`${lab.url}/elsewhere`), /404.*URL of a lab/);
  assert.match(
    (await runCli(["trace", "find", "1", lab.url], { env: { LAB_TOKEN: token } })).stdout,
    /one\/a/,
  );
});

Deno.test("rows that a lab has dropped are warned of", async () => {
  const reply = () => new Response(TRACE, { headers: { "x-lab-rows-dropped": "7" } });
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, reply);
  const warnings = [];
  await Array.fromAsync(
    readTrace(`http://127.0.0.1:${server.addr.port}`, { warn: (text) => warnings.push(text) }),
  );
  assert.match(warnings[0], /dropped its oldest 7 rows/);
});
