// One round of calls and its follow-up, on the wires that `chat` does not speak.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Case } from "./cases.ts";

interface Server {
  tools: { name: string; description?: string; inputSchema: { type: "object" } }[];
  call(name: string, values: unknown): Promise<string>;
}

const OPTIONS = { apiKey: "unused", maxRetries: 0 };

export async function sendOnWire(tapUrl: string, model: string, turn: Case): Promise<void> {
  const client = new Client({ name: "real-model", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${tapUrl}/mcp`)));
  try {
    const server: Server = {
      tools: (await client.listTools()).tools,
      async call(name, values): Promise<string> {
        const { content } = await client.callTool({ name, arguments: values as Record<string, unknown> });
        return content.map((block) => block.type === "text" ? block.text : "").join("\n");
      },
    };
    await (turn.wire === "messages" ? viaMessages : viaResponses)(tapUrl, model, turn, server);
  } finally {
    await client.close();
  }
}

async function viaMessages(url: string, model: string, turn: Case, server: Server): Promise<void> {
  const api = new Anthropic({ ...OPTIONS, baseURL: url }).messages;
  const tools = server.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: inputSchema,
  }));
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: turn.prompt }];
  const request = { model, max_tokens: 100, tools, messages };
  const ask = (): Promise<Anthropic.Message> =>
    turn.stream ? api.stream(request).finalMessage() : api.create(request);

  const { content } = await ask();
  const results: Anthropic.ToolResultBlockParam[] = [];
  for (const call of content.filter((block) => block.type === "tool_use")) {
    results.push({
      type: "tool_result",
      tool_use_id: call.id,
      content: await server.call(call.name, call.input),
    });
  }
  if (results.length === 0) return;
  messages.push({ role: "assistant", content }, { role: "user", content: results });
  await ask();
}

async function viaResponses(url: string, model: string, turn: Case, server: Server): Promise<void> {
  const api = new OpenAI({ ...OPTIONS, baseURL: `${url}/v1` }).responses;
  const tools = server.tools.map(({ name, description, inputSchema }) => ({
    type: "function" as const,
    name,
    description,
    parameters: inputSchema,
    strict: false,
  }));
  const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: turn.prompt }];
  async function ask(): Promise<OpenAI.Responses.ResponseOutputItem[]> {
    if (!turn.stream) return (await api.create({ model, tools, input })).output;
    const output = [];
    for await (const event of await api.create({ model, tools, input, stream: true })) {
      if (event.type === "response.output_item.done") output.push(event.item);
    }
    return output;
  }

  const calls = (await ask()).filter((item) => item.type === "function_call");
  for (const call of calls) {
    const output = await server.call(call.name, JSON.parse(call.arguments));
    input.push(call, { type: "function_call_output", call_id: call.call_id, output });
  }
  if (calls.length > 0) await ask();
}
