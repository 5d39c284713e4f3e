import { asArray, asObject, isObject, type JsonObject, without } from "../../base/json.ts";
import { mapWords } from "../user-text.ts";
import type { RequestEdits, TextChange } from "../wire.ts";
import { offeredTool } from "./decode.ts";

export const edits: RequestEdits = {
  // Both are in the path.
  withTarget: (body) => body,
  mapTools: (body, change) =>
    withTools(body, (tool) => {
      if (!isObject(tool.toolSpec)) return [tool];
      const changed = change(offeredTool(tool.toolSpec));
      return changed ? [{ toolSpec: { ...tool.toolSpec, inputSchema: { json: changed.parameters } } }] : [];
    }),
  forceCall: (body) =>
    isObject(body.toolConfig)
      ? {
        body: { ...body, toolConfig: { ...body.toolConfig, toolChoice: { any: {} } } },
        detail: 'toolChoice: {"any":{}}',
      }
      : { detail: "The request has no toolConfig." },
  withoutSystemPrompt: (body) => without(body, ["system"]),
  withoutHostedTools(body): ReturnType<RequestEdits["withoutHostedTools"]> {
    const hosted = asArray(asObject(body.toolConfig).tools).some((tool) => asObject(tool).systemTool);
    return {
      body: withTools(body, (tool) => tool.systemTool ? [] : [tool]),
      omitted: hosted ? ["systemTool"] : [],
    };
  },
};

/** What is not plainly someone else's counts as the user's, and so do the values put into a managed prompt. */
export function mapUserText(body: JsonObject, change: TextChange): JsonObject {
  const mapBlock = (block: unknown): unknown => asObject(block).toolResult ? block : mapWords(block, change);
  const mapMessage = (message: unknown): unknown => {
    const { role, content } = asObject(message);
    if (role === "assistant" || role === "system") return message;
    if (!Array.isArray(content)) return mapWords(message, change);
    return { ...asObject(message), content: content.map(mapBlock) };
  };
  const { messages, promptVariables } = body;
  return {
    ...body,
    messages: Array.isArray(messages) ? messages.map(mapMessage) : mapWords(messages, change),
    promptVariables: mapWords(promptVariables, change),
  };
}

function withTools(body: JsonObject, change: (tool: JsonObject) => JsonObject[]): JsonObject {
  if (!isObject(body.toolConfig)) return body;
  const tools = asArray(body.toolConfig.tools).map(asObject).flatMap(change);
  return { ...body, toolConfig: { ...body.toolConfig, tools } };
}
