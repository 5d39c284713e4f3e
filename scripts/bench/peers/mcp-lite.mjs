import { InMemorySessionAdapter, McpServer, StreamableHttpTransport } from "mcp-lite";
import * as z from "zod";
import { address, answer, name } from "./tool.mjs";

const server = new McpServer({
  name: "mcp-lite",
  version: "1",
  schemaAdapter: (schema) => z.toJSONSchema(schema),
});
server.tool(name, { inputSchema: z.object({ query: z.string() }), handler: answer });
const sessionAdapter = new InMemorySessionAdapter({ maxEventBufferSize: 1024 });
const handler = new StreamableHttpTransport({ sessionAdapter }).bind(server);
Deno.serve(address, (request) => handler(request));
