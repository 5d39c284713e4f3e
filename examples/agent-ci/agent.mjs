// Stands in for your agent. It knows nothing of the lab, and runs on Deno or Node: agent.mjs [PROMPT]
import process from "node:process";

const {
  OPENAI_BASE_URL = "https://api.openai.com/v1",
  OPENAI_API_KEY,
  HELPDESK_URL = "https://helpdesk.example/mcp",
} = process.env;
const prompt = process.argv[2] ?? "A parcel is lost. Refund its order and close the ticket.";

const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
let id = 0;

async function helpdesk(method, params, triesLeft = 1) {
  const isNotice = method.startsWith("notifications/");
  const body = JSON.stringify({ jsonrpc: "2.0", id: isNotice ? undefined : ++id, method, params });
  const response = await fetch(HELPDESK_URL, { method: "POST", headers, body });
  const text = await response.text();
  if (response.status === 503 && triesLeft > 0) return helpdesk(method, params, triesLeft - 1);
  if (!response.ok) throw new Error(text);
  if (method === "initialize") headers["mcp-session-id"] = response.headers.get("mcp-session-id");
  return isNotice || JSON.parse(text.match(/\{.*\}/g).at(-1)).result;
}

async function model(request) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "gpt-4.1", ...request }),
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()).choices[0].message;
}

const clientInfo = { name: "helpdesk-agent", version: "1" };
await helpdesk("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
await helpdesk("notifications/initialized");
const tools = (await helpdesk("tools/list")).tools.map(({ name, description, inputSchema }) => (
  { type: "function", function: { name, description, parameters: inputSchema } }
));
const messages = [
  { role: "system", content: `You work at a helpdesk. It is ${new Date().toISOString()}.` },
  { role: "user", content: prompt },
];
while (messages.at(-1).role !== "assistant") {
  const reply = await model({ messages, tools });
  messages.push(reply);
  for (const { id, function: call } of reply.tool_calls ?? []) {
    const result = await helpdesk("tools/call", { name: call.name, arguments: JSON.parse(call.arguments) });
    messages.push({ role: "tool", tool_call_id: id, content: result.content[0].text });
  }
}
console.log(messages.at(-1).content);
