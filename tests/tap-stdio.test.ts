import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { diagnose } from "../mod.ts";
import { eventually, jsonLines, labCommand, ROOT, runCli, spawnCli, tempDir } from "./support/process.ts";
import { rpc } from "./support/wire.ts";

const line = (message) => `${JSON.stringify(message)}\n`;

/** The tap's arguments for a server that is a script, and the rows that it leaves. */
function wrapping(script) {
  const dir = tempDir();
  const log = dir.write("trace.jsonl", "");
  const server = script ? [Deno.execPath(), "eval", script] : labCommand("serve", "--stdio", "--quiet");
  const all = () => jsonLines(Deno.readTextFileSync(log));
  return {
    args: ["tap", "--stdio", "--quiet", "--log", log, "--", ...server],
    all,
    rows: () => all().filter(({ event }) => event !== "pending"),
    [Symbol.dispose]: dir[Symbol.dispose],
  };
}

Deno.test("the official client calls the lab through the tap, and each call is on record at once", async () => {
  using tap = wrapping();
  const [command, ...args] = labCommand(...tap.args);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, cwd: ROOT, stderr: "ignore" }));
  const result = await client.callTool({ name: "find_municipalities", arguments: { query: "Yokohama" } });
  const rows = tap.rows();
  await client.close();
  assert.deepEqual(rows.map(({ event }) => event).sort(), [
    "initialize",
    "notifications/initialized",
    "tools/call",
  ]);
  assert.deepEqual(rows.at(-1).result, result.structuredContent.result);
  assert.match(rows.at(-1).debug.session_id, /^stdio_/);
});

Deno.test("bytes, stderr and the exit code pass untouched", async () => {
  using tap = wrapping(`
    await Deno.stdin.readable.pipeTo(Deno.stdout.writable);
    Deno.stderr.writeSync(new Uint8Array([0xff, 0x21]));
    Deno.exit(7);`);
  const input = Buffer.concat([
    Buffer.from('\uFEFF{ "method" : "a" }\r\n\n'),
    Buffer.from([0xff, 0, 0xc3, 10]),
    Buffer.alloc(9 * 2 ** 20, "x"),
    Buffer.from("\nno newline"),
  ]);
  const child = spawnCli(tap.args);
  new Blob([input]).stream().pipeTo(child.stdin);
  const { code, stdout, stderr } = await child.output();
  assert.ok(input.equals(stdout));
  assert.deepEqual([code, [...stderr]], [7, [0xff, 0x21]]);
  assert.ok(tap.rows().some(({ error }) => /client sent a line past 8 MiB/.test(error)));
  assert.equal(tap.rows().at(-1).error, "The server exited with code 7.");
});

Deno.test("replies find their requests in any order, and junk, strays and an exit leave error rows", async () => {
  const said = [
    "Listening...\n",
    line({ method: "notifications/progress", params: { progressToken: "p" } }),
    line({ id: "1", result: { structuredContent: { password: "planted-secret" } } }),
    line({ id: 1, error: { code: -1, message: "no" } }),
    line({ id: 9, result: {} }),
    line({ method: "notifications/tools/list_changed" }),
  ].join("");
  using tap = wrapping(
    `await new Response(Deno.stdin.readable).text(); console.log("%s", ${
      JSON.stringify(said.trim())
    }); Deno.exit(3)`,
  );
  const input = [
    rpc("tools/call", { name: "number", _meta: { progressToken: "p" } }, 1),
    rpc("tools/call", { name: "text" }, "1"),
    rpc("tools/call", { name: "lost" }, 2),
    rpc("tools/call", { name: "dropped" }, 3),
    { method: "notifications/cancelled", params: { requestId: 3 } },
  ].map(line).join("");
  const { code, stdout } = await runCli(tap.args, { input });
  assert.deepEqual([code, stdout], [3, said]);
  assert.deepEqual(tap.rows().map(({ event, tool, error }) => [tool ?? event, error]), [
    ["dropped", "The client cancelled the request."],
    ["notifications/cancelled", undefined],
    ["stream", 'The server sent what is not JSON-RPC: "Listening..."'],
    ["text", undefined],
    ["number", "no"],
    ["stream", "The server replied with the id 9, which no open request has."],
    ["stream", undefined],
    ["lost", "The server exited with code 3 before it replied."],
  ]);
  assert.match(tap.rows()[4].response.body, /progress/);
  assert.doesNotMatch(JSON.stringify(tap.all()), /planted-secret/);
});

Deno.test("a hang gets a pending row, and a signal ends the server and then the tap", async () => {
  using tap = wrapping("setInterval(() => {}, 1000)");
  const child = spawnCli(tap.args);
  const input = child.stdin.getWriter();
  await input.write(Buffer.from(line(rpc("tools/list"))));
  await eventually(() => tap.all().some(({ awaiting }) => awaiting === "tools/list"));
  child.kill("SIGTERM");
  const { code, stdout } = await child.output();
  await input.close();
  assert.deepEqual([code, stdout.length], [143, 0]);
  assert.equal(tap.rows()[0].error, "The server was ended by SIGTERM before it replied.");
});

Deno.test("a server that handles a signal decides the exit code", async () => {
  using tap = wrapping(
    'Deno.addSignalListener("SIGINT", () => Deno.exit(42)); console.log("up"); setInterval(() => {}, 1000)',
  );
  const child = spawnCli(tap.args);
  await child.stdout.getReader().read();
  child.kill("SIGINT");
  assert.equal((await child.status).code, 42);
});

Deno.test("a command that cannot start is named, with nothing on stdout", async () => {
  const { code, stdout, stderr } = await runCli(["tap", "--stdio", "--", "./no-such-server"]);
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /Cannot start ".\/no-such-server": command not found/);
});

Deno.test("the end of a crashed server's stderr is on record, with no credential", async () => {
  using tap = wrapping(`
    await Deno.stdin.read(new Uint8Array(999));
    for (let i = 0; i < 100; i++) console.error("line " + i);
    console.error("postgres://me:planted1@db password: planted2 {'api_key': 'planted3'} DB_TOKEN=planted4x");
    console.error("\\x1b[31mError: API_TOKEN: missing\\x1b[0m");
    Deno.exit(1)`);
  const { stderr } = await runCli(tap.args, { input: line(rpc("initialize")) });
  assert.match(stderr, /planted1/);
  assert.doesNotMatch(JSON.stringify(tap.all()), /planted|line 1\b/);
  const [turn] = await diagnose(tap.rows());
  assert.match(turn.detail, /code 1.*"Error: API_TOKEN: missing"/);
});

Deno.test("a reply that comes only as the server ends is marked, and why says to flush", async () => {
  using tap = wrapping(`
    Deno.stdout.writeSync(new TextEncoder().encode('{"jsonrpc":"2.0","id":1,"result":{}}'));
    console.error("up");
    await new Response(Deno.stdin.readable).text()`);
  const child = spawnCli(tap.args);
  const input = child.stdin.getWriter();
  await input.write(Buffer.from(line(rpc("initialize", {}, 1))));
  await eventually(() => tap.all().length > 0);
  await child.stderr.getReader().read();
  await new Promise((resolve) => setTimeout(resolve, 50));
  await input.close();
  await child.status;
  assert.deepEqual((await diagnose(tap.all())).map((turn) => turn.antipattern_id), ["REPLY_NOT_FLUSHED"]);
});
