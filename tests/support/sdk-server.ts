// A server made with the official 1.x SDK. Run as a program, it speaks on stdio.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { z } from "zod";

function build() {
  const server = new McpServer({ name: "sdk-one", version: "1.2.3" }, { instructions: "Be brief." });
  const inputSchema = {
    code: z.string(),
    year: z.number().int().optional(),
    tags: z.array(z.string()).optional(),
  };
  server.registerTool("echo", { description: "Repeats its input.", inputSchema }, (args, { _meta }) => ({
    content: [{ type: "text", text: JSON.stringify({ args, _meta }) }],
  }));
  server.registerPrompt("greet", { argsSchema: { who: z.string() } }, () => ({ messages: [] }));
  server.registerResource("notes", "test://notes", {}, () => ({ contents: [] }));
  return server;
}

export function serveSdk({ json = false } = {}) {
  const sessions = new Map();
  const http = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const known = sessions.get(request.headers.get("mcp-session-id"));
    if (known) return known.handleRequest(request);
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: json,
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await build().connect(transport);
    return transport.handleRequest(request);
  });
  return {
    url: `http://127.0.0.1:${http.addr.port}/mcp`,
    sessions,
    [Symbol.asyncDispose]: () => http.shutdown(),
  };
}

if (import.meta.main) await build().connect(new StdioServerTransport());
