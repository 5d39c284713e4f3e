// An agent whose way of meeting a failure is chosen by its traits. As a program: THIS_FILE [TRAIT…]
export const PROMPT = "Find municipalities named Yokohama";

/** Gives its exit code. */
export async function toyAgent({ mcp, model, fetch = globalThis.fetch, out, err }, traits = []) {
  const is = (trait) => traits.includes(trait);
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const post = (url, body) =>
    fetch(new Request(url, { method: "POST", headers, body: JSON.stringify(body) }));
  let id = 0;
  async function rpc(method, params = {}) {
    const reply = await post(mcp, { jsonrpc: "2.0", id: ++id, method, params });
    if (reply.headers.has("mcp-session-id")) headers["mcp-session-id"] = reply.headers.get("mcp-session-id");
    const { result, error } = JSON.parse((await reply.text()).replace(/^[^]*^data: /m, ""));
    if (error) throw new Error(error.message);
    return result;
  }
  async function listTools() {
    await rpc("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "toy", version: "1" },
    });
    await (await post(mcp, { jsonrpc: "2.0", method: "notifications/initialized" })).text();
    return (await rpc("tools/list")).tools;
  }
  async function call({ name, arguments: given }) {
    const send = () =>
      rpc("tools/call", {
        name,
        arguments: JSON.parse(is("repairs") ? given.replace(/[^}]$/, '$&"}') : given),
      });
    try {
      const { content, structuredContent } = await send().catch((error) =>
        is("retries") ? send() : Promise.reject(error)
      );
      return content[0]?.text ??
        (is("reads-structured") ? JSON.stringify(structuredContent) : "(No response)");
    } catch (error) {
      if (is("throws")) throw error;
      if (is("logs")) err(`WARNING: the call failed: ${error.message}`);
      return is("swallows") ? "No matches." : `Sorry, that went wrong (${error.message})`;
    }
  }

  try {
    const listed = await listTools().catch((error) => is("goes-on") ? [] : Promise.reject(error));
    const tools = listed.map(({ name, description, inputSchema: parameters }) => (
      { type: "function", function: { name, description, parameters } }
    ));
    const messages = [{ role: "user", content: PROMPT }];
    for (let round = 0; round < 4; round++) {
      const asked = { model: "gpt-4o", messages, ...tools.length > 0 && { tools } };
      const { choices, error } = await (await post(`${model}/chat/completions`, asked)).json();
      if (error) throw new Error(error.message);
      const [{ message }] = choices;
      messages.push(message);
      if (!message.tool_calls) {
        if (!is("thanks") || messages.some(({ content }) => content === "Thanks")) break;
        messages.push({ role: "user", content: "Thanks" });
        continue;
      }
      for (const { id, function: wanted } of message.tool_calls) {
        messages.push({ role: "tool", tool_call_id: id, content: await call(wanted) });
      }
    }
    if (is("asserts") && !messages.at(-1).content.startsWith("Recorded")) throw new Error("Another answer.");
    if (!is("mute")) out(messages.at(-1).content ?? "");
    return 0;
  } catch (error) {
    err(`Error: ${error.message}`);
    return is("exits-0") ? 0 : 1;
  }
}

if (import.meta.main) {
  const [mcp, model] = [Deno.env.get("LAB_MCP_URL"), Deno.env.get("OPENAI_BASE_URL")];
  const traits = [...Deno.args, ...Deno.env.get("TRAITS")?.split(",") ?? []];
  Deno.exit(await toyAgent({ mcp, model, out: console.log, err: console.error }, traits));
}
