import { asArray, asObject, isObject, type JsonObject, without } from "../../base/json.ts";
import { requestEdits, withToolChoice } from "../request-edits.ts";
import type { RequestEdits } from "../wire.ts";
import { CLIENT_TOOL, CLIENT_TOOLSET } from "./tools.ts";

/** The provider's tool search stays: it runs nothing, and deferred tools are out of reach without it. */
const common = requestEdits(new RegExp(`${CLIENT_TOOL.source}|${CLIENT_TOOLSET.source}|^tool_search_tool_`));

export const edits: RequestEdits = {
  // Vertex and Bedrock take the version in the body, where Anthropic refuses it.
  withTarget: (body, target) =>
    common.withTarget(without(body, ["anthropic_version", "anthropic_beta"]), target),
  mapTools: (body, change) =>
    mapDefinitions(body, (tool) => {
      const [changed] = tool.input_schema
        ? asArray(common.mapTools({ tools: [tool] }, change).tools)
        : [tool];
      return changed;
    }),
  forceCall: (body) =>
    asObject(body.thinking).type === "enabled"
      ? { detail: "The API forces no call while thinking is on." }
      : withToolChoice(body, { type: "any" }),
  withoutSystemPrompt: (body) =>
    mapSystemBlocks(without(body, ["system"]), (block) => block.type === "text" ? undefined : block),
  withoutHostedTools(captured): ReturnType<RequestEdits["withoutHostedTools"]> {
    const { body, omitted } = common.withoutHostedTools(captured);
    const kept = mapDefinitions(body, (tool) => {
      const hosted = common.withoutHostedTools({ tools: [tool] }).omitted;
      omitted.push(...hosted);
      return hosted.length > 0 ? undefined : tool;
    });
    return { body: kept, omitted: [...new Set(omitted)] };
  },
};

/** Those in `tools`, and those that a system message adds. Undefined takes one out. */
function mapDefinitions(body: JsonObject, change: (definition: JsonObject) => unknown): JsonObject {
  const mapped = mapSystemBlocks(body, (block) => {
    const tool = asObject(block.tool);
    if (!isObject(tool.definition)) return block;
    const definition = change(tool.definition);
    return definition && { ...block, tool: { ...tool, definition } };
  });
  if (!Array.isArray(body.tools)) return mapped;
  return { ...mapped, tools: body.tools.flatMap((tool) => change(asObject(tool)) ?? []) };
}

function mapSystemBlocks(body: JsonObject, change: (block: JsonObject) => unknown): JsonObject {
  const messages = asArray(body.messages).flatMap((message) => {
    const { role, content: given } = asObject(message);
    if (role !== "system") return [message];
    const blocks = Array.isArray(given) ? given : [{ type: "text", text: given }];
    const content = blocks.flatMap((block) => change(asObject(block)) ?? []);
    return content.length > 0 ? [{ ...asObject(message), content }] : [];
  });
  return { ...body, messages };
}
