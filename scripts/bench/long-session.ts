// One healthy turn of a coding agent, which sends its whole history each round and reads one file in each.
import type { JsonObject } from "../../base/json.ts";
import { type Exchange, headerRecord, preciseNow } from "../../mcp/exchange.ts";
import { rowsOf } from "../../trace/model-rows.ts";
import { redacted } from "../../trace/redact.ts";
import type { Row } from "../../trace/row.ts";
import { chooseWire } from "../../wires/client/apis.ts";
import type { ChatMessage, ModelRequest } from "../../wires/client/types.ts";
import { type LongSession, PROMPT, systemPrompt, withDefaults } from "./long-session/content.ts";
import { withScreenshots } from "./long-session/screenshots.ts";
import { longUpstream } from "./long-session/upstream.ts";

export { type LongSession, longUpstream };

const MODEL = "long-model";
const REVISION = "2025-06-18";

interface ToolResult {
  content: [{ text: string }, { data: string }?];
}

/** Runs the turn against `origin`: a `longUpstream` of the same session, or a tap before one. It throws unless all goes well. */
export async function sendLongSession(
  origin: string,
  session: LongSession = {},
  send: (request: Request) => Promise<Response> = fetch,
): Promise<void> {
  const { api, stream, rounds } = withDefaults(session);
  const wire = chooseWire(api);
  const client = await wire.client!();
  const url = wire.address!.path(`${origin}/${api === "gemini" ? "v1beta" : "v1"}`, { model: MODEL, stream });
  async function post(to: string, headers: Record<string, string>, body: JsonObject): Promise<string> {
    const init = { headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await send(new Request(to, { method: "POST", ...init }));
    const text = await response.text();
    if (!response.ok) throw new Error(`${to} gave HTTP ${response.status}: ${text.slice(0, 300)}`);
    return text;
  }
  let lastId = 0;
  async function mcp<Result>(method: string, params: JsonObject): Promise<Result> {
    const headers = {
      accept: "application/json, text/event-stream",
      ...lastId > 0 && { "mcp-session-id": "long", "mcp-protocol-version": REVISION },
    };
    const id = method.startsWith("notifications/") ? undefined : ++lastId;
    return JSON.parse(await post(`${origin}/mcp`, headers, { jsonrpc: "2.0", id, method, params }) || "{}")
      .result;
  }

  const clientInfo = { name: "long-agent", version: "1" };
  await mcp("initialize", { protocolVersion: REVISION, capabilities: {}, clientInfo });
  await mcp("notifications/initialized", {});
  const listed = await mcp<{ tools: { name: string; description: string; inputSchema: unknown }[] }>(
    "tools/list",
    {},
  );
  const tools: ModelRequest["tools"] = listed.tools.map(({ inputSchema, ...tool }) => ({
    ...tool,
    parameters: inputSchema,
  }));
  const messages: ChatMessage[] = [{ role: "system", content: systemPrompt() }, {
    role: "user",
    content: PROMPT,
  }];
  const images: string[] = [];
  for (let round = 0; round <= rounds; round++) {
    const body = withScreenshots(api, client.encodeRequest({ messages, tools, stream }, MODEL), images);
    const reply = client.readReply(await post(url, wire.address!.headers("sk-long-session"), body), stream);
    const call = reply?.calls[0];
    if (round === rounds && reply?.text) return;
    if (!call) throw new Error(`Round ${round + 1} of the long session brought no call.`);
    const [id, name, text] = [call.id!, call.name!, call.arguments as string];
    const { content } = await mcp<ToolResult>("tools/call", { name, arguments: JSON.parse(text) });
    if (content[1]) images.push(content[1].data);
    const calls = [{ id, type: "function" as const, function: { name, arguments: text } }];
    messages.push(
      { role: "assistant", content: reply.text, tool_calls: calls, native: reply.native },
      { role: "tool", content: content[0].text, tool_call_id: id },
    );
  }
}

/** The rows that a tap would record of the turn, made with no socket. Each goes to `take`, with its line. */
async function eachLongRow(
  session: LongSession,
  take: (row: Row, line: string) => void,
): Promise<void> {
  const upstream = longUpstream(session);
  let count = 0;
  await sendLongSession("http://localhost", session, async (request) => {
    const { method, url, headers } = request;
    const [startedAt, body] = [preciseNow(), await request.clone().text()];
    const response = await upstream(request);
    const { pathname, search } = new URL(url);
    const exchange: Exchange = {
      wire: pathname === "/mcp" ? "mcp" : "model",
      startedAt,
      request: { method, url: pathname + search, headers: headerRecord(headers), body },
      response: {
        status: response.status,
        headers: headerRecord(response.headers),
        body: await response.clone().text(),
      },
      durationMs: preciseNow() - startedAt,
    };
    for (const made of rowsOf(exchange)) {
      made.id = `long-${++count}`;
      const { row, line } = redacted(made);
      take(row, line);
    }
    return response;
  });
}

/** All those rows at once. Their size grows with the square of `rounds`. */
export async function longRows(session: LongSession): Promise<Row[]> {
  const rows: Row[] = [];
  await eachLongRow(session, (_, line) => rows.push(JSON.parse(line)));
  return rows;
}
