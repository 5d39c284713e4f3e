import { reasonOf } from "../../base/errors.ts";
import { mintId } from "../../base/ids.ts";
import type { JsonObject } from "../../base/json.ts";
import { sleep } from "../../base/sleep.ts";
import { nearest, quote } from "../../base/text.ts";
import { StoreFailure } from "../../store/store.ts";
import type { Call } from "../call.ts";
import { errorResult, type Parsed, type Tool, type ToolResult } from "../catalog.ts";
import { type ChatId, statedChatId } from "../chat-id.ts";
import { coerce } from "../../schema/coerce.ts";
import { invalidParams, optionalObject, requireString, RpcError } from "../jsonrpc.ts";
import { isStateless } from "../revisions.ts";
import { InputRequired } from "../round-trips.ts";
import { fitToolResult } from "./content.ts";
import { fitDefinition, fitStructure } from "./older-schemas.ts";
import { page } from "./paging.ts";

const MAX_PROBLEMS_SHOWN = 10;

export function listTools(call: Call): JsonObject {
  return page(call, "tools", call.served.catalog.tools, (tool) => fitDefinition(call.revision, tool));
}

export async function callTool(call: Call): Promise<ToolResult> {
  call.chat ??= await resolveChat(call);
  const name = requireString(call.params, "name");
  const args = optionalObject(call.params, "arguments");
  const { settings } = call.server;
  if (settings.toolDelaySeconds > 0) await sleep(settings.toolDelaySeconds * 1000, call.signal);

  const tool = call.served.tools.get(name);
  if (!tool) return unknownTool(call, name);
  try {
    const parsed = await checkArguments(call, tool, args);
    if ("problems" in parsed) {
      const problems = parsed.problems.slice(0, MAX_PROBLEMS_SHOWN).join(" ");
      return errorResult(`Invalid arguments for ${name}: ${problems}`);
    }
    const result = await tool.call(parsed.value, call);
    return fitToolResult(call.revision, fitStructure(call.revision, tool, result));
  } catch (error) {
    if (error instanceof RpcError || error instanceof InputRequired || error instanceof StoreFailure) {
      throw error;
    }
    return errorResult(reasonOf(error));
  }
}

/** A session remembers the first chat id that any of its calls had. */
export async function resolveChat({ meta, link, peer, server }: Call): Promise<ChatId> {
  const stated = statedChatId(meta, link.headers);
  const { session, state } = peer;
  if (!session) return stated ?? { id: mintId("chat_"), source: "minted" };
  if (state.chatId !== undefined) return stated ?? { id: state.chatId, source: "session" };
  const first: ChatId = stated ?? { id: server.sessions.mintedChatId(session), source: "minted" };
  await server.sessions.update(session, ({ chatId = first.id }) => ({ chatId }));
  return first;
}

async function checkArguments(call: Call, tool: Tool, args: JsonObject): Promise<Parsed> {
  const asSent = await tool.parse(args);
  call.notes.arguments_valid = "value" in asSent;
  if ("value" in asSent || call.server.settings.strict) return asSent;
  return await tool.parse(coerce(args, tool.definition.inputSchema) as JsonObject);
}

function unknownTool({ server, served, revision }: Call, name: string): ToolResult {
  const close = nearest(name, served.tools.keys());
  const hint = close.length > 0 ? `The nearest tools are: ${close.join(", ")}.` : "This server has no tools.";
  const message = `Unknown tool: ${quote(name, 200)}. ${hint}`;
  const form = server.settings.unknownTool ?? (isStateless(revision) ? "error" : "result");
  if (form === "error") throw invalidParams(message);
  return errorResult(message);
}
