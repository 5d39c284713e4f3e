import assert from "node:assert/strict";
import { join } from "node:path";
import { jsonLines, labCommand, runCli, tempDir } from "./support/process.ts";

const SECRET = "open-sesame";
/** Lists the tools that its arguments name, and answers a call with its key and folder. */
const SERVER = `
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const text = [process.env.MODE, process.env.API_KEY, process.cwd()].join(" ");
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: Deno.args.map((name) => ({ name, description: text, inputSchema: { type: "object", properties: {} } })) },
    "tools/call": { content: [{ type: "text", text }] },
  }[method];
  const outcome = result ? { result } : { error: { code: -32601, message: "No" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}`;

function project(servers) {
  const dir = tempDir();
  Deno.mkdirSync(join(dir.path, "sub"));
  Deno.writeTextFileSync(join(dir.path, "sub/server.js"), SERVER);
  Deno.writeTextFileSync(join(dir.path, "mcp.json"), JSON.stringify({ mcpServers: servers }, null, 2));
  return Object.assign(dir, { lab: (...args) => runCli(args, { cwd: dir.path }) });
}

const stdio = (...tools) => ({
  command: Deno.execPath(),
  args: ["run", "-A", "--no-config", "server.js", ...tools],
  cwd: "sub",
  env: { MODE: "test", API_KEY: SECRET },
});
const MIXED = {
  dead: { command: Deno.execPath(), args: ["eval", "console.error(process.argv)", "--", "--token", SECRET] },
  one: stdio("search", "first"),
  two: stdio("search"),
  off: { command: "no-such-program", disabled: true },
};

Deno.test("list shows each server of a config file, past a dead one and without its secrets", async () => {
  using dir = project(MIXED);
  const { code, stdout, stderr } = await dir.lab("list", "mcp.json", "--json");
  const [dead, one, two, off] = JSON.parse(stdout).servers;
  assert.equal(code, 1);
  assert.match(dead.error, /^mcp\.json:3:13: "dead" exited/);
  assert.deepEqual([one.tools.length, two.tools.length, off.disabled], [2, 1, true]);
  assert.ok(!(stdout + stderr).includes(SECRET));
});

Deno.test("call finds the server that has the tool, and starts it with its variables and folder", async () => {
  using dir = project(MIXED);
  const called = await dir.lab("call", "mcp.json", "first");
  assert.match(called.stdout, /^test \[REDACTED\] .*sub\n$/);
  const clash = await dir.lab("call", "mcp.json", "search");
  assert.equal(clash.code, 2);
  assert.match(clash.stderr, /Several servers list "search": one, two/);
});

Deno.test("a file's headers are sent to its own server alone", async () => {
  const keys = new Set();
  await using server = Deno.serve({ port: 0, hostname: "127.0.0.1", onListen() {} }, (request) => {
    keys.add(`${new URL(request.url).pathname} ${request.headers.get("x-key")}`);
    return new Response(`Bad key ${request.headers.get("x-key")}`, { status: 403 });
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  using dir = project({ a: { url: `${url}/a`, headers: { "X-Key": SECRET } }, b: { url: `${url}/b` } });
  const { code, stdout, stderr } = await dir.lab("list", "mcp.json");
  assert.deepEqual([code, [...keys].sort()], [2, [`/a ${SECRET}`, "/b null"]]);
  assert.ok(!(stdout + stderr).includes(SECRET));
});

Deno.test("doctor finds what is wrong only with the servers together", async () => {
  const many = (prefix) => Array.from({ length: 70 }, (_, n) => prefix + n);
  const two = { ...stdio("search", ...many("b")), disabledTools: ["b0"] };
  using dir = project({ ...MIXED, one: stdio("search", ...many("a")), two, unset: { url: "${NO_SUCH}" } });
  const { code, stdout } = await dir.lab("doctor", "mcp.json", "--provider", "openai", "--json");
  const report = JSON.parse(stdout);
  assert.deepEqual([code, report.tools, report.servers[1].report.ok], [1, 141, true]);
  assert.deepEqual(report.findings.map(({ id }) => id), [
    "server_unreachable",
    "entry_unusable",
    "name_clash",
    "too_many_tools",
  ]);
  assert.ok(!stdout.includes(SECRET));
});

Deno.test("record saves a catalog for each server, and the calls of a chosen one", async () => {
  using dir = project(MIXED);
  assert.equal((await dir.lab("record", "mcp.json", "--catalog-only", "--out", "m.json")).code, 1);
  const saved = (name) => Deno.readTextFileSync(join(dir.path, name));
  assert.deepEqual(["one", "two"].map((name) => JSON.parse(saved(`m.${name}.json`)).tools.length), [2, 1]);
  const input = `${
    JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "first" } })
  }\n`;
  const live = await runCli(["record", "mcp.json", "--server", "one", "--out", "calls.json"], {
    cwd: dir.path,
    input,
  });
  assert.match(live.stderr, /Saved 2 tools and 1 call/);
  assert.ok(!saved("calls.json").includes(SECRET));
  assert.match(
    (await dir.lab("record", "mcp.json", "--force", "--out", "mcp.json")).stderr,
    /is the config file/,
  );
});

Deno.test("run --config traces a stdio server under its name, and a lab's token still reaches that lab", async () => {
  const tokens = new Set();
  await using web = Deno.serve({ port: 0, hostname: "127.0.0.1", onListen() {} }, (request) => {
    tokens.add(request.headers.get("x-lab-token"));
    return new Response(null, { status: 403 });
  });
  const url = `http://127.0.0.1:${web.addr.port}/mcp`;
  using dir = project({ one: stdio("first"), web: { url, headers: { "X-Lab-Token": SECRET } } });
  const lister = ["sh", "-c", '"$@" "$LAB_MCP_CONFIG"', "sh", ...labCommand("list")];
  await dir.lab("run", "--config", "mcp.json", "--log", "t.jsonl", "--", ...lister);
  const rows = jsonLines(Deno.readTextFileSync(join(dir.path, "t.jsonl")));
  assert.ok(rows.some(({ server, event }) => server === "one" && event === "tools/list"));
  assert.deepEqual([...tokens], [SECRET]);
});
