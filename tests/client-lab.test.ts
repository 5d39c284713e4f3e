import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { connect } from "../mcp/client/connect.ts";
import { REVISIONS } from "../mcp/revisions.ts";
import { startLab } from "../mod.ts";
import { runCli } from "./support/process.ts";

const SERVE = ["run", "-A", "main.ts", "serve"];

async function assertCallable(target, revision) {
  const connection = await connect(target, { revision });
  try {
    assert.equal(connection.revision, revision);
    assert.equal(connection.serverInfo.name, "mcp-toolcall-lab");
    const { content } = await connection.callTool("find_municipalities", { query: "Yokohama" });
    assert.match(content[0].text, /14109/);
  } finally {
    await connection.close();
  }
}

Deno.test("the client in every revision, and the curl handshake, call the lab over HTTP", async () => {
  const args = [...SERVE, "--port", "0", "--json"];
  await using lab = new Deno.Command(Deno.execPath(), { args, stdout: "piped", stderr: "null" }).spawn();
  const lines = createInterface({ input: Readable.fromWeb(lab.stdout) })[Symbol.asyncIterator]();
  const url = JSON.parse((await lines.next()).value).mcp_url;
  for (const revision of REVISIONS) await assertCallable({ url }, revision);
  const { code, stdout } = await new Deno.Command("sh", { args: ["scripts/handshake.sh", url] }).output();
  assert.equal(code, 0);
  assert.match(new TextDecoder().decode(stdout), /14109.*> DELETE\nHTTP 2/s);
});

Deno.test("the client calls the lab on stdio in both eras", async () => {
  const command = [Deno.execPath(), ...SERVE, "--stdio"];
  for (const revision of REVISIONS.slice(-2)) await assertCallable({ command }, revision);
});

Deno.test("a 404 after the handshake is not blamed on the port", async () => {
  await using lab = await startLab({ mock: { faults: [{ fault: "expiredSession" }] } });
  const { stderr } = await runCli(["call", lab.mcpUrl, "find_municipalities", "--revision", "2026-07-28"]);
  assert.match(stderr, /Session not found.*The same URL answered the handshake/);
  const wrongPath = await runCli([
    "call",
    `${lab.url}/x/mcp`,
    "find_municipalities",
    "--revision",
    "2026-07-28",
  ]);
  assert.match(wrongPath.stderr, /Check the port/);
});
