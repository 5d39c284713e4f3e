import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { startLab } from "../mod.ts";
import { runCli } from "./support/process.ts";

const OPEN = { type: "object", properties: { any: true, never: false } };
const TOOLS = [
  { name: "open", inputSchema: OPEN, outputSchema: OPEN },
  {
    name: "list",
    inputSchema: { type: "object" },
    outputSchema: { type: "array", items: { const: "a" }, minItems: 1 },
  },
];

/** The official client, which checks lists, and results against their output schemas. */
async function connect(url, mode) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const { tools } = await client.listTools();
  const call = (name) => client.callTool({ name, arguments: {} });
  return { tools, call, [Symbol.asyncDispose]: () => client.close() };
}

Deno.test("every schema that 2026-07-28 allows is advertised as written, and answered in kind", async () => {
  await using lab = await startLab({ mock: { tools: TOOLS } });
  await using mcp = await connect(lab.mcpUrl, { pin: "2026-07-28" });
  assert.deepEqual(mcp.tools, TOOLS);
  assert.equal((await mcp.call("list")).structuredContent[0], "a");
});

Deno.test("an older client gets the nearest form that its revision allows", async () => {
  await using lab = await startLab({ mock: { tools: TOOLS } });
  await using mcp = await connect(lab.mcpUrl, "legacy");
  assert.deepEqual(mcp.tools[0].inputSchema.properties, { any: {}, never: { not: {} } });
  assert.equal(mcp.tools[1].outputSchema, undefined);
  const { content, structuredContent } = await mcp.call("list");
  assert.deepEqual([JSON.parse(content[0].text)[0], structuredContent], ["a", undefined]);
});

Deno.test("verbatim sends broken definitions and answers to a client of any revision", async () => {
  const outputSchema = { type: "object", properties: { note: { type: "string" } } };
  const tools = [...TOOLS, { name: "bare", annotations: null }];
  const broken = { name: "broken", inputSchema: { type: "object" }, outputSchema };
  const mock = { verbatim: true, tools: [...tools, { ...broken, outputExample: { note: null } }] };
  await using lab = await startLab({ mock });
  for (const revision of ["2025-11-25", "2026-07-28"]) {
    const run = async (...args) =>
      JSON.parse((await runCli([...args, "--json", "--revision", revision])).stdout);
    assert.deepEqual((await run("list", lab.mcpUrl)).tools, [...tools, broken]);
    assert.deepEqual((await run("call", lab.mcpUrl, "broken")).structuredContent, { note: null });
  }
});
