import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { address, answer, name } from "./tool.mjs";

const inputSchema = z.object({ query: z.string() });
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "sdk", version: "2" });
  server.registerTool(name, { inputSchema }, answer);
  return server;
});
Deno.serve(address, (request) => handler.fetch(request));
