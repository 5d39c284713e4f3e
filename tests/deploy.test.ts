import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startCluster } from "./support/cluster.ts";
import { spawnLab } from "./support/process.ts";
import { handshake } from "./support/wire.ts";

const DEPLOY = { DENO_DEPLOY: "true", MCP_HOST: "127.0.0.1" };
const INFO = { name: "test", version: "1" };

Deno.test("the official clients finish their calls while one instance is stopped and another killed", async () => {
  const env = { ...DEPLOY, MCP_SESSION_SECRET: "shared", MCP_TOOL_DELAY_SECONDS: "0.01" };
  await using cluster = await startCluster(3, [], { env });
  const url = new URL(cluster.mcpUrl);
  const clients = [
    [new OldClient(INFO), new OldTransport(url)],
    [new Client(INFO), new StreamableHTTPClientTransport(url)],
    [
      new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
      new StreamableHTTPClientTransport(url),
    ],
  ];
  const stops = [];
  let answered = 0;
  await Promise.all(clients.map(async ([client, transport]) => {
    await client.connect(transport);
    const { sessionId } = transport;
    for (let n = 0; n < 30; n++) {
      const result = await client.callTool({ name: "find_municipalities", arguments: { query: "Yokohama" } });
      assert.match(result.content[0].text, /14109/);
      if (++answered === 30) stops.push(cluster.labs[0].stop("SIGINT"));
      if (answered === 60) stops.push(cluster.labs[1].stop("SIGKILL"));
    }
    assert.equal(transport.sessionId, sessionId);
    await client.close();
  }));
  assert.deepEqual((await Promise.all(stops)).map(({ code }) => code), [0, 137]);
  const rows = cluster.labs.map((lab) => lab.rows());
  for (const own of rows) assert.ok(own.some((row) => row.event === "tools/call"));
  assert.equal(rows.flat().filter((row) => row.event === "initialize").length, 2);
  assert.deepEqual(rows.flat().filter((row) => row.response?.status >= 400), []);
});

Deno.test("on Deno Deploy a missing secret, token and database are explained", async () => {
  await using lab = await spawnLab([], { env: { ...DEPLOY, LAB_TOOLS: "wikipedia" } });
  const { result } = await (await handshake(lab.mcpUrl)).request("tools/list");
  assert.deepEqual(result.tools.map(({ name }) => name).sort(), [
    "fetch_wikipedia_article",
    "fetch_wikipedia_section",
  ]);
  assert.match(
    (await lab.stop()).stderr,
    /MCP_SESSION_SECRET is not set[^]*LAB_TOKEN is not set[^]*No database/,
  );

  await using set = await spawnLab([], { env: { ...DEPLOY, MCP_SESSION_SECRET: "s", LAB_TOKEN: "t" } });
  assert.doesNotMatch((await set.stop()).stderr, /is not set/);
});
