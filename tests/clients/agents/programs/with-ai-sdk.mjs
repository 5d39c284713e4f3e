import { readFileSync } from "node:fs";
import process from "node:process";
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport as Stdio } from "@ai-sdk/mcp/mcp-stdio";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const { base_url, mcp_url, model, prompt, attached = true, steps = 5, toolMs, api } = read("job.json");
const { LAB_MCP_CONFIG, LAB_MCP_URL } = process.env;
const transport = LAB_MCP_CONFIG
  ? new Stdio(read(LAB_MCP_CONFIG).mcpServers.estate)
  : { type: "http", url: mcp_url ?? LAB_MCP_URL };
const client = await createMCPClient({ transport });
const tools = await client.tools();
const { text } = await generateText({
  model: createOpenAI({ baseURL: base_url })[api ?? "responses"](model),
  prompt,
  ...attached && { tools },
  ...steps && { stopWhen: stepCountIs(steps) },
  ...toolMs && { timeout: { toolMs } },
});
console.log(text);
await client.close();
