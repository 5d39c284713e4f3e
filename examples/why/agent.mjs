// A small agent with one bug, which docs/guides/why.md finds. It needs no package: node agent.mjs
import process from "node:process";

const { OPENAI_BASE_URL, LAB_MCP_URL } = process.env;
const json = { "content-type": "application/json" };
const session = { ...json, accept: "application/json, text/event-stream" };
let id = 0;

async function post(url, headers, body) {
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function server(method, params) {
  const response = await post(LAB_MCP_URL, session, { jsonrpc: "2.0", id: ++id, method, params });
  if (method === "initialize") session["mcp-session-id"] = response.headers.get("mcp-session-id");
  return JSON.parse((await response.text()).match(/\{.*\}/g).at(-1)).result;
}

async function model(request) {
  const response = await post(`${OPENAI_BASE_URL}/chat/completions`, json, {
    model: "lab-model",
    ...request,
  });
  return (await response.json()).choices[0].message;
}

const clientInfo = { name: "example-agent", version: "1" };
await server("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
await post(LAB_MCP_URL, session, { jsonrpc: "2.0", method: "notifications/initialized" });
const tools = (await server("tools/list")).tools.map(({ name, description, inputSchema }) => (
  { type: "function", function: { name, description, parameters: inputSchema } }
));
console.log(`Connected, with ${tools.length} tools.`);

const messages = [{ role: "user", content: "Find municipalities named Yokohama" }];
while (messages.at(-1).role !== "assistant") {
  const message = await model({ messages });
  messages.push(message);
  for (const { id, function: call } of message.tool_calls ?? []) {
    const result = await server("tools/call", { name: call.name, arguments: JSON.parse(call.arguments) });
    messages.push({ role: "tool", tool_call_id: id, content: result.content[0].text });
  }
}
console.log(messages.at(-1).content);
