import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { readLines } from "../base/lines.ts";
import { FAULT_KINDS } from "../mock/server/faults/kinds.ts";
import { startLab } from "../mod.ts";
import { eventually, labCommand, spawnCli, tempDir } from "./support/process.ts";
import { rpc } from "./support/wire.ts";

/** What the client makes of each fault: its result as JSON, or its error. Those that end a connection come last. */
const SEEN = {
  delay: /^result .*"text".*"structuredContent":\{"n":1\}/,
  toolError: /^result .*"isError":true/,
  rpcError: /^error .*Internal error/,
  httpStatus: /^error .*503/,
  unauthorized: /^error .*(401|Unauthorized)/,
  invalidResult: /^error .*output schema/,
  structuredOnly: /^result .*"content":\[\].*"structuredContent":\{"n":1\}/,
  hang: /^error .*timed out/,
  truncatedJson: /^error /,
  changedTools: /Unknown tool/,
  expiredSession: /^error .*Session not found/,
  droppedStream: /^error /,
};
/** Over SSE the clients learn of these only by their timeout. */
const SILENT = ["hang", "truncatedJson", "droppedStream"];

const outputSchema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const MOCK = {
  tools: Object.keys(SEEN).map((name) => ({ name, outputSchema, outputExample: { n: 1 } })),
  faults: Object.keys(SEEN).map((fault) => ({ tool: fault, fault, ...fault === "delay" && { ms: 10 } })),
};
const INFO = { name: "test", version: "1" };
const modern = () => new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } });

async function outcomeOf(client, name) {
  const options = { timeout: SILENT.includes(name) ? 300 : 20_000 };
  const rest = client instanceof OldClient ? [undefined, options] : [options];
  return await client.callTool({ name, arguments: {} }, ...rest)
    .then((result) => `result ${JSON.stringify(result)}`, (error) => `error ${error.message}`);
}

Deno.test("every fault is tried here, and is in the manual", () => {
  const manual = Deno.readTextFileSync(new URL("../docs/rules.md", import.meta.url));
  assert.deepEqual(Object.keys(SEEN).sort(), Object.keys(FAULT_KINDS).sort());
  for (const [name, { stage }] of Object.entries(FAULT_KINDS)) {
    assert.match(manual, new RegExp(`^\\| \`${name}\` .*\\| \`?${stage ?? "none"}[^|]*\\|$`, "m"));
  }
});

for (
  const [title, create, Transport] of [
    ["sdk 1.x", () => new OldClient(INFO), OldHttp],
    ["client 2.x in a session", () => new Client(INFO), StreamableHTTPClientTransport],
    ["client 2.x without one", modern, StreamableHTTPClientTransport],
  ]
) {
  Deno.test(`${title} meets each fault over HTTP`, async () => {
    await using lab = await startLab({ mock: MOCK });
    await Promise.all(
      Object.entries(SEEN).map(async ([name, seen]) => {
        const client = create();
        await client.connect(new Transport(new URL(`${lab.url}/scope/${name}/mcp`)));
        await client.listTools();
        assert.match(await outcomeOf(client, name), seen);
        await client.close();
      }),
    );
  });
}

for (const [era, create] of [["in a session", () => new Client(INFO)], ["without one", modern]]) {
  Deno.test(`the client meets each fault over stdio, ${era}`, async () => {
    using dir = tempDir();
    const [command, ...args] = labCommand("serve", "--stdio", dir.write("mock.json", MOCK));
    const env = Deno.env.has("DENO_DIR") ? { DENO_DIR: Deno.env.get("DENO_DIR") } : undefined;
    const client = create();
    let closed = false;
    client.onclose = () => closed = true;
    await client.connect(new StdioClientTransport({ command, args, env, stderr: "ignore" }));
    try {
      await client.listTools();
      for (const [name, seen] of Object.entries(SEEN)) {
        // After it nothing else would be served.
        if (name === "expiredSession" && create !== modern) continue;
        assert.match(await outcomeOf(client, name), seen);
      }
      await eventually(() => closed);
    } finally {
      await client.close();
    }
  });
}

Deno.test("the client refuses an invalidResult of any method", async () => {
  const requests = {
    "ping": (client) => client.ping(),
    "tools/list": (client) => client.listTools(),
    "tools/call": (client) => client.callTool({ name: "plain" }),
    "resources/read": (client) => client.readResource({ uri: "a://b" }),
  };
  const faults = Object.keys(requests).map((method) => ({ method, call: 2, fault: "invalidResult" }));
  const mock = { tools: [{ name: "plain" }], resources: [{ uri: "a://b", text: "c" }], faults };
  await using lab = await startLab({ mock });
  const client = new OldClient(INFO);
  await client.connect(new OldHttp(new URL(lab.mcpUrl)));
  const refusals = [];
  client.onerror = (error) => refusals.push(error);
  for (const [method, request] of Object.entries(requests)) {
    await request(client);
    const before = refusals.length;
    request(client).catch((error) => refusals.push(error));
    assert.match(String(await eventually(() => refusals[before])), /expected/, method);
  }
  await client.close();
});

Deno.test("stdio says what stands in for a fault, and an expired session needs a new handshake", async () => {
  using dir = tempDir();
  const file = dir.write("mock.yaml", "faults:\n  - { method: ping, call: 1, fault: expiredSession }\n");
  const hello = (id) => rpc("initialize", { protocolVersion: "2025-11-25" }, id);
  const child = spawnCli(["serve", "--stdio", file]);
  const [writer, lines] = [child.stdin.getWriter(), readLines(child.stdout, 2 ** 20)];
  const failed = [];
  for (const message of [hello(1), rpc("ping"), rpc("ping"), hello(2), rpc("ping")]) {
    await writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
    failed.push("error" in JSON.parse((await lines.next()).value));
  }
  await writer.close();
  await lines.next();
  assert.deepEqual(failed, [false, true, true, false, false]);
  assert.match(
    await new Response(child.stderr).text(),
    /mock\.yaml:2: on stdio, expiredSession is a JSON-RPC error/,
  );
  assert.equal((await child.status).code, 0);
});
