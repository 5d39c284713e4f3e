// Just enough of an MCP server on stdio for v1.mjs and v2.mjs, which docs/guides/server.md compares.
import process from "node:process";
import { createInterface } from "node:readline";

export async function serve(serverInfo, tools) {
  const methods = {
    initialize: () => ({
      result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo },
    }),
    ping: () => ({ result: {} }),
    "tools/list": () => ({ result: { tools } }),
    "tools/call": ({ name, arguments: input = {} }) => {
      const tool = tools.find((tool) => tool.name === name);
      if (!tool) return { error: { code: -32602, message: `Unknown tool: ${name}` } };
      return { result: { content: [{ type: "text", text: JSON.stringify(tool.run(input)) }] } };
    },
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) continue;
    const answer = methods[method]?.(params) ?? { error: { code: -32601, message: "Method not found" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
}
