// What `drill` runs: points a running Open WebUI at this run's mocks, sends one message as its page would, and prints
// the reply. It exits 1 where the message shows an error. Usage: THIS_FILE JOB.json
import { sleep } from "../../../base/sleep.ts";
import { openWebUi } from "../../../clients/open-webui.ts";

const { url, token, prompt, promptBased } = JSON.parse(Deno.readTextFileSync(Deno.args[0]));
const { settings } = openWebUi.config.write({
  mcp: new URL(Deno.env.get("LAB_MCP_URL")),
  model: new URL(Deno.env.get("OPENAI_BASE_URL")),
  modelName: "lab-model",
  promptBased,
});
const setting = (name) => JSON.parse(settings[name]);

await api("/openai/config/update", {
  ENABLE_OPENAI_API: true,
  OPENAI_API_BASE_URLS: [settings.OPENAI_API_BASE_URLS],
  OPENAI_API_KEYS: [settings.OPENAI_API_KEYS],
  OPENAI_API_CONFIGS: setting("OPENAI_API_CONFIGS"),
});
await api("/api/v1/configs/tool_servers", { TOOL_SERVER_CONNECTIONS: setting("TOOL_SERVER_CONNECTIONS") });
await api("/api/models?refresh=true");
const id = crypto.randomUUID();
const { chat_id: chat } = await api("/api/chat/completions", {
  model: settings.DEFAULT_MODELS,
  stream: true,
  params: setting("DEFAULT_MODEL_PARAMS"),
  tool_ids: setting("DEFAULT_MODEL_METADATA").toolIds,
  messages: [{ role: "system", content: setting("DEFAULT_INTERFACE_SETTINGS").system }, {
    role: "user",
    content: prompt,
  }],
  user_message: { id: crypto.randomUUID(), parentId: null, role: "user", content: prompt },
  parent_id: null,
  id,
  session_id: "drill",
});
while ((await api(`/api/tasks/chat/${chat}`)).task_ids.length > 0) await sleep(250);

const { content, output = [], error, statusHistory = [] } =
  (await api(`/api/v1/chats/${chat}`)).chat.history.messages[id];
const texts = output.filter(({ type }) => type === "message").flatMap((item) =>
  item.content.map(({ text }) => text)
);
console.log(texts.length > 0 ? texts.join("\n") : content);
const shown = [
  ...error ? [error.content] : [],
  ...statusHistory.filter((one) => one.error).map((one) => one.description),
];
for (const text of shown) console.error(text);
Deno.exit(shown.length > 0 ? 1 : 0);

async function api(path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const reply = await fetch(url + path, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(`${path} gave ${reply.status}: ${await reply.text()}`);
  return await reply.json();
}
