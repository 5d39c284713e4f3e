// Stands in for LibreChat's server, which is in no package. docs/clients.md lists what it keeps and leaves out.
import { tool } from "@librechat/agents/langchain/tools";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

/** Connects to one entry of `mcpServers`. `definitions` go to the model, and `tools` run its calls. */
export async function connectServer(serverName, { type, url, headers, timeout }) {
  if (type !== "streamable-http") {
    throw new Error(`LibreChat would not use Streamable HTTP for type ${type}.`);
  }
  const client = new Client({ name: "@librechat/api-client", version: "1.2.3" }, { capabilities: {} });
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  await client.connect(transport);
  await client.ping();

  const definitions = [];
  const tools = new Map();
  for (const listed of await listTools(client)) {
    const name = `${listed.name}_mcp_${serverName}`;
    const { $schema: _, ...schema } = listed.inputSchema;
    const description = listed.description ?? "";
    const call = (values) => callTool(client, serverName, { name: listed.name, arguments: values }, timeout);
    definitions.push({ name, description, parameters: schema });
    tools.set(name, tool(call, { name, description, schema }));
  }
  return {
    definitions,
    tools,
    async [Symbol.asyncDispose]() {
      // The server refuses this where a fault has ended the session.
      await transport.terminateSession().catch(() => {});
      await client.close();
    },
  };
}

/** The loop hands each batch of calls to its host. LangChain's `invoke` checks the arguments against the schema. */
export function executeHandler(tools) {
  async function execute({ id: toolCallId, name, args }) {
    try {
      if (!tools.has(name)) throw new Error(`Tool ${name} not found`);
      return { toolCallId, status: "success", content: await tools.get(name).invoke(args) };
    } catch (error) {
      return { toolCallId, status: "error", content: "", errorMessage: error.message };
    }
  }
  return { handle: async (_, { toolCalls, resolve }) => resolve(await Promise.all(toolCalls.map(execute))) };
}

async function listTools(client) {
  const tools = [];
  let cursor;
  do {
    const page = await client.listTools(cursor ? { cursor } : undefined);
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

/** As in LibreChat, the raw request skips the output schema, and only `content` is read, not `isError`. */
async function callTool(client, serverName, params, timeout) {
  try {
    const options = { timeout, resetTimeoutOnProgress: true };
    const { content } = await client.request({ method: "tools/call", params }, CallToolResultSchema, options);
    const texts = content.map((block) => block.type === "text" ? block.text : JSON.stringify(block, null, 2));
    return texts.join("\n\n") || "(No response)";
  } catch (error) {
    throw new Error(`[MCP][${serverName}][${params.name}] tool call failed: ${error.message}`);
  }
}
