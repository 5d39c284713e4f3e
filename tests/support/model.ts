import OpenAI from "openai";
import { decide } from "../../mock/model/decide.ts";
import { createHandler } from "../../mod.ts";

export const YOKOHAMA = "Find municipalities named Yokohama";
export const ROWS = JSON.stringify([{ code: "14109", name: "Yokohama", prefecture: "Kanagawa" }]);

export function tool(name, description, properties = {}, required = Object.keys(properties)) {
  return { name, description, parameters: { type: "object", properties, required } };
}

const code = { type: "string", description: "A code from find_municipalities." };
export const TOOLS = [
  tool("find_municipalities", "Find municipalities by name or prefecture.", { query: { type: "string" } }),
  tool("find_stations", "List the stations of a municipality.", { municipality_code: code }),
  tool("find_transaction_prices", "Property prices of a municipality in a year.", {
    municipality_code: code,
    year: { type: "integer" },
  }),
];

export function offer(tools) {
  return tools.map((definition) => ({ type: "function", function: definition }));
}

/** The messages of a turn whose one call has been answered with `content`. */
export function answered(content, id = "call_1") {
  const call = {
    id,
    type: "function",
    function: { name: "find_municipalities", arguments: '{"query":"Yokohama"}' },
  };
  return [
    { role: "user", content: YOKOHAMA },
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: id, content },
  ];
}

export function request(fields = {}) {
  return {
    model: "lab-model",
    messages: [{ role: "user", content: YOKOHAMA }],
    tools: offer(TOOLS),
    ...fields,
  };
}

/** The official client, on a lab with no socket. */
export async function openModel(options) {
  const handler = await createHandler(options);
  const send = (url, init) => Promise.resolve(handler(new Request(url, init)));
  const client = new OpenAI({ baseURL: "http://localhost/v1", apiKey: "none", fetch: send, maxRetries: 0 });
  return {
    client,
    post: (body) => send("http://localhost/v1/chat/completions", { method: "POST", body }),
    choice: async (fields) => (await client.chat.completions.create(request(fields))).choices[0],
    chunks: async (fields) =>
      await Array.fromAsync(await client.chat.completions.create(request({ ...fields, stream: true }))),
    [Symbol.asyncDispose]: handler.close,
  };
}

export const say = (role, text, more) => ({ role, text, media: 0, calls: [], ...more });

/** What the model means to say, with no wire. */
export const ask = (messages, tools = TOOLS, fields = {}, options = {}) =>
  decide({
    tools,
    toolChoice: "auto",
    messages: typeof messages === "string" ? [say("user", messages)] : messages,
    ...fields,
  }, options);
