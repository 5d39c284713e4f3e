import { mintId } from "../../../base/ids.ts";
import { asObject, type JsonObject } from "../../../base/json.ts";
import { chooseWire } from "../../../wires/client/apis.ts";
import type { Brain } from "../../../wires/mock-api.ts";
import { fileAt, type LongSession, screenshotAt, toolsOf, withDefaults } from "./content.ts";

/** Both servers of a long session: MCP at `/mcp`, and the model at its API's path, which checks each request as the mock model does. */
export function longUpstream(session: LongSession = {}): (request: Request) => Promise<Response> {
  const settings = withDefaults(session);
  const brain = readerOf(settings.rounds);
  return async (request) => {
    const { url, headers, method } = request;
    const path = new URL(url).pathname;
    if (method !== "POST") return new Response(null, { status: 405 });
    const body = await request.json();
    if (path === "/mcp") {
      if (body.id === undefined) return new Response(null, { status: 202 });
      const reply = { jsonrpc: "2.0", id: body.id, result: resultOf(body, settings) };
      return Response.json(reply, { headers: { "mcp-session-id": "long" } });
    }
    const api = await chooseWire(settings.api).mock!.load();
    const route = api.routes.find((route) => route.method === method && route.path.test(path))!;
    const reply = await route.serve({ url, headers, body, params: route.path.exec(path)!.slice(1) }, brain);
    const type = Array.isArray(reply.body) ? "text/event-stream" : "application/json";
    const content = Array.isArray(reply.body)
      ? ReadableStream.from(reply.body).pipeThrough(new TextEncoderStream())
      : reply.body as string;
    return new Response(content, { headers: { "content-type": type, ...reply.headers } });
  };
}

function resultOf({ method, params }: JsonObject, session: Required<LongSession>): JsonObject {
  if (method === "tools/list") return { tools: toolsOf(session.tools) };
  if (method === "initialize") {
    const { protocolVersion } = asObject(params);
    return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "files", version: "1" } };
  }
  const path = String(asObject(asObject(params).arguments).path);
  const text = { type: "text", text: fileAt(path, session.fileBytes) };
  if (!session.screenshotBytes) return { content: [text] };
  return {
    content: [text, {
      type: "image",
      mimeType: "image/png",
      data: screenshotAt(path, session.screenshotBytes),
    }],
  };
}

/** A model that reads one file after another, and then answers. */
function readerOf(rounds: number): Brain {
  return {
    list: () => [],
    find: (id) => ({ id }),
    reply({ messages }) {
      const read = messages.filter(({ role }) => role === "tool").length;
      if (read >= rounds) return { text: `The ${read} files export constants.`, calls: [], finish: "stop" };
      const call = {
        id: mintId("call_"),
        name: "read_file",
        arguments: `{"path":"src/part-${read + 1}.ts"}`,
      };
      return { text: "", calls: [call], finish: "tool_calls" };
    },
    recall: () => Promise.resolve(undefined),
    remember: () => Promise.resolve(),
  };
}
