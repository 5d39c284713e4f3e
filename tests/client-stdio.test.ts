import assert from "node:assert/strict";
import { sleep } from "../base/sleep.ts";
import { connect } from "../mcp/client/connect.ts";
import { stdioMisfit } from "./support/sdk-misfits.ts";

/** An orphan stays a zombie until init collects it, and that counts as gone. */
function isRunning(pid) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", String(pid)] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

for (
  const [mode, revision] of [["exit-on-probe", "2025-06-18"], ["ignore-probe", "2025-06-18"], [
    "slow-stateless",
    "2026-07-28",
  ]]
) {
  Deno.test(`a stdio server is reached, and gone after close (${mode})`, async () => {
    const connection = await connect(stdioMisfit(mode));
    const { pid } = await connection.callTool("pid");
    assert.equal(connection.revision, revision);
    assert.ok(isRunning(pid));
    await connection.close();
    assert.ok(!isRunning(pid));
  });
}

Deno.test("a server behind a launcher is ended though it ignores EOF and SIGTERM", async () => {
  const connection = await connect({
    command: ["sh", "-c", '"$@"; true', "sh", ...stdioMisfit("stubborn").command],
  });
  const { pid } = await connection.callTool("pid");
  await connection.close();
  for (let i = 0; i < 100 && isRunning(pid); i++) await sleep(20);
  assert.ok(!isRunning(pid));
});

Deno.test("junk on stdout is skipped with one warning", async () => {
  const warnings = [];
  const connection = await connect(stdioMisfit("junk"), { warn: (message) => warnings.push(message) });
  assert.deepEqual((await connection.listTools()).items, [{ name: "pid", description: null }]);
  await assert.rejects(connection.callTool("other"), { name: "ServerError", code: -32601 });
  await assert.rejects(connection.callTool("die"), /exited with status 9/);
  await connection.close();
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /Listening on \\u001b\[31mport 3000/);
});

Deno.test("a server that cannot start, exits or stays silent is explained", async () => {
  await assert.rejects(
    connect({ command: ["no-such-mcp-server"] }),
    /"no-such-mcp-server": command not found/,
  );
  await assert.rejects(connect({ command: ["yes"] }), /over 10000 lines in a row/);
  await assert.rejects(connect({ command: [import.meta.filename] }), /permission denied/);
  await assert.rejects(
    connect(stdioMisfit("crash")),
    /status 3.*stderr ended with:\n {2}Traceback\n {2}KeyError/s,
  );
  await assert.rejects(
    connect({ command: ["sh", "-c", "echo ready; cat >/dev/null"] }, { timeoutMs: 800 }),
    /Timed out.*not a line of JSON-RPC: ready/s,
  );
});

Deno.test("an interrupted command ends its server", async () => {
  const folder = await Deno.makeTempDir();
  const args = [
    "run",
    "-A",
    "main.ts",
    "call",
    "hang",
    "--",
    ...stdioMisfit("stubborn", `${folder}/pid`).command,
  ];
  const cli = new Deno.Command(Deno.execPath(), { args, stderr: "null" }).spawn();
  for (let i = 0; i < 1000 && [...Deno.readDirSync(folder)].length < 2; i++) await sleep(20);
  cli.kill("SIGINT");
  assert.equal((await cli.status).code, 130);
  assert.ok(!isRunning(await Deno.readTextFile(`${folder}/pid`)));
  await Deno.remove(folder, { recursive: true });
});
