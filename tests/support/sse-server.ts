import { once } from "node:events";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";

/** SDK 1's server of the old transport. With `origin`, its endpoint event is an absolute URL. */
export async function sseServer({ origin = undefined } = {}) {
  const transports = new Map();
  const seen = [];
  const http = createServer((request, response) => {
    seen.push(`${request.method} ${request.url.split("?")[0]}`);
    const transport = transports.get(request.url.split("sessionId=")[1]);
    if (transport) return transport.handlePostMessage(request, response);
    if (request.method !== "GET" || request.url !== "/sse") return response.writeHead(404).end();
    const write = response.write.bind(response);
    response.write = (text) => {
      const [name, data] = text.split("data: /messages");
      if (!origin || !data) return write(text);
      write(`${name}data: ${origin(url)}`);
      setTimeout(() => write(`/messages${data}`), 10);
    };
    const server = new McpServer({ name: "old", version: "1" });
    server.registerTool("hello", { description: "Greets the caller" }, async () => {
      await server.server.ping();
      return { content: [{ type: "text", text: "hi" }] };
    });
    const opened = new SSEServerTransport("/messages", response);
    transports.set(opened.sessionId, opened);
    server.connect(opened);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}`;
  return { url: `${url}/sse`, seen, [Symbol.dispose]: () => http.close().closeAllConnections() };
}
