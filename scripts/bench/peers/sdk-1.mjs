import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import * as z from "zod";
import { address, answer, name } from "./tool.mjs";

const transports = new Map();
Deno.serve(address, async (request) => {
  let transport = transports.get(request.headers.get("mcp-session-id"));
  if (!transport) {
    transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => transports.set(id, transport),
      enableJsonResponse: true,
    });
    const server = new McpServer({ name: "sdk", version: "1" });
    server.registerTool(name, { inputSchema: { query: z.string() } }, answer);
    await server.connect(transport);
  }
  return transport.handleRequest(request, { parsedBody: await request.json() });
});
