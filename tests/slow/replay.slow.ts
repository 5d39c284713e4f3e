import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { parse } from "yaml";
import { startLab } from "../../mod.ts";
import { cleanEnv, labCommand, ROOT, runCli, tempDir } from "../support/process.ts";
import { PROMPT } from "../support/toy-agent.ts";

const EXAMPLE = `${ROOT}examples/agent-ci`;
const DENO = [Deno.execPath(), "run", "-A", "--no-config"];

Deno.test("the example's recording is what record writes today, but for the time and the port", async () => {
  using dir = tempDir();
  const { stderr } = await new Deno.Command("bash", {
    args: [`${EXAMPLE}/record.sh`, `${dir.path}/recording.yaml`],
    env: cleanEnv({ PATH: `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`, TMPDIR: dir.path }),
  }).output();
  assert.match(new TextDecoder().decode(stderr), /Saved 5 replies of the model, 1 server and 5 calls/);
  const read = (folder) =>
    parse(Deno.readTextFileSync(`${folder}/recording.yaml`).replace(/It is \S+|:\d+\/mcp/g, ""));
  assert.deepEqual(read(dir.path), read(EXAMPLE));
});

Deno.test("a miss fails the run even where the program swallows the error, and so does an expectation", async () => {
  using dir = tempDir();
  const run = (files, ...words) =>
    runCli([
      ...["run", "--log", `${dir.path}/t.jsonl`, "--mock", ...files, `${EXAMPLE}/recording.yaml`],
      ...["--", "sh", "-c", '"$@" || true', "-", ...DENO, `${EXAMPLE}/agent.mjs`, ...words],
    ]);
  const missed = await run([], "A parcel is late. Refund its order and close the ticket.");
  assert.match(
    missed.stderr,
    /✗ offer · REQUEST_NOT_RECORDED[^]*recorded "A parcel is lost.*got "A parcel is late/,
  );
  const unmet = await run([dir.write("expect.json", { expect: [{ notCalled: "refund_order" }] })]);
  assert.match(unmet.stderr, /✓ PASS[^]*Replayed 5 of 5[^]*✗ refund_order is not called/);
  assert.deepEqual([missed.code, missed.stdout, unmet.code], [1, "", 1]);
});

Deno.test("a replay fails where the program asks for none of it", async () => {
  using dir = tempDir();
  const file = dir.write("run.json", { conversations: [{ steps: [{ user: "Hi" }, { reply: "Hello" }] }] });
  const { code, stderr } = await runCli([
    "run",
    "--log",
    `${dir.path}/t.jsonl`,
    "--mock",
    file,
    "--",
    "true",
  ]);
  assert.match(stderr, /✗ Replayed 0 of 1 recorded reply/);
  assert.equal(code, 1);
});

Deno.test("a tool's recorded error fails a replay only where the agent keeps it from the model", async () => {
  using dir = tempDir();
  const tool = "find";
  const file = dir.write("run.json", {
    tools: [{ name: tool }],
    rules: [{ tool, rpcError: { code: -32000, message: "There is no such town." } }],
    conversations: [{
      steps: [{ user: PROMPT }, { reply: "", calls: [{ tool }] }, { tool }, { reply: "None." }],
    }],
  });
  const run = async (...traits) =>
    (await runCli([
      ...["run", "--log", `${dir.path}/t.jsonl`, "--mock", file],
      ...["--", ...DENO, `${ROOT}/tests/support/toy-agent.ts`, ...traits],
    ])).code;
  assert.deepEqual([await run(), await run("swallows")], [0, 1]);
});

/** Asks the model, and then each server. It starts the stdio one twice. */
const AGENT = `
  import { Client } from "@modelcontextprotocol/sdk/client/index.js";
  import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
  import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
  import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
  const { mcpServers } = JSON.parse(Deno.readTextFileSync(Deno.env.get("LAB_MCP_CONFIG")));
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Hello" }] });
  const reply = await fetch(Deno.args[0] + "/v1/chat/completions", { method: "POST", body });
  console.log((await reply.json()).choices[0].message.content);
  for (const name of ["web", "old", "local", "local"]) {
    const { url, ...entry } = mcpServers[name];
    const Http = name === "old" ? SSEClientTransport : StreamableHTTPClientTransport;
    const client = new Client({ name: "agent", version: "1" });
    await client.connect(url ? new Http(new URL(url)) : new StdioClientTransport(entry));
    await client.listTools();
    console.log((await client.callTool({ name: "status", arguments: {} })).content[0].text);
    await client.close();
  }
  Deno.exit();
`;

Deno.test("servers that share a tool's name replay as themselves, on each transport, and no real one is started", async () => {
  using dir = tempDir();
  const mock = (text) => ({
    tools: [{ name: "status", inputSchema: { type: "object" } }],
    rules: [{ tool: "status", text }],
  });
  const [file, started] = [`${dir.path}/run.yaml`, `${dir.path}/started`];
  const files = [dir.write("first.json", mock("starting")), dir.write("second.json", mock("ready"))];
  const script = 'if [ -e "$0" ]; then f=$2; else f=$1; fi; touch "$0"; shift 2; exec "$@" "$f"';
  let rest, recorded;
  {
    await using web = await startLab({ mock: { ...mock("web"), model: [{ text: "Recorded." }] } });
    await using old = await startLab({ mock: mock("old") });
    const args = ["-c", script, started, ...files, ...labCommand("serve", "--stdio", "--quiet")];
    const env = Object.fromEntries(
      Object.entries(Deno.env.toObject()).filter(([name]) => /^(DENO_DIR|NPM_CONFIG_REGISTRY)$/.test(name)),
    );
    const local = { command: "sh", args, env };
    const mcpServers = { web: { url: `${web.url}/mcp` }, old: { url: `${old.url}/sse` }, local };
    const agent = [
      Deno.execPath(),
      "run",
      "-A",
      "--config",
      `${ROOT}deno.json`,
      dir.write("agent.js", AGENT),
      web.url,
    ];
    rest = [
      "--log",
      `${dir.path}/t.jsonl`,
      "--config",
      dir.write("mcp.json", { mcpServers }),
      "--",
      ...agent,
    ];
    recorded = await runCli(["record", "--both-wires", "--out", file, ...rest]);
  }
  assert.equal(recorded.stdout, "Recorded.\nweb\nold\nstarting\nready\n", recorded.stderr);
  Deno.removeSync(started);
  const { code, stdout, stderr } = await runCli(["run", "--mock", file, ...rest]);
  assert.deepEqual([code, stdout, existsSync(started)], [0, recorded.stdout, false], stderr);
});
