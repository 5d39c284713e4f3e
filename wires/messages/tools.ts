import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { toolOf } from "../request-parts.ts";
import type { OfferedTool, Round } from "../round.ts";

/** The client runs these, although Anthropic defines all but the first two. */
export const CLIENT_TOOL = /^(?:$|custom$|(?:bash|text_editor|computer|memory|wait)_\d)/;
/** The client runs their tools too, but the request does not list them. */
export const CLIENT_TOOLSET = /_toolset_\d/;

/** The tools as they stand at the end of the history, where messages may have added, loaded or removed some. */
export function offerOf(body: JsonObject): Pick<Round, "tools" | "toolsUnseen" | "hostedServers"> {
  let definitions = asArray(body.tools).filter(isObject);
  const loaded = new Set<unknown>();
  const removed = new Set<unknown>();
  for (const block of historyBlocks(body)) {
    for (const name of referencesIn(block)) loaded.add(name);
    const { type, name, definition } = asObject(block.tool);
    const named = type === "tool_reference" ? name : asObject(definition).name;
    if (block.type === "tool_removal" && named) removed.add(named);
    if (block.type !== "tool_addition") continue;
    removed.delete(named);
    loaded.add(named);
    if (!isObject(definition)) continue;
    definitions = [...definitions.filter((earlier) => !named || earlier.name !== named), definition];
  }
  const tools = definitions.filter((tool) => CLIENT_TOOL.test(typeOf(tool)) && !removed.has(tool.name))
    .map((tool): OfferedTool => ({
      ...toolOf(tool),
      ...tool.defer_loading === true && !loaded.has(tool.name) && { deferred: true },
    }));
  const hostedServers = asArray(body.mcp_servers).filter(isObject)
    .map(({ name, url }) => ({ label: asString(name) ?? "", url: asString(url) }));
  return {
    tools,
    ...definitions.some((tool) => CLIENT_TOOLSET.test(typeOf(tool))) && { toolsUnseen: true },
    ...hostedServers.length > 0 && { hostedServers },
  };
}

/** The names of the tools that a search found: the provider's own, or one that the client ran. */
export function referencesIn({ content }: JsonObject): string[] {
  return asArray(asObject(content).tool_references ?? content).map(asObject)
    .flatMap(({ type, tool_name: name }) => type === "tool_reference" ? asString(name) ?? [] : []);
}

/** A summary that replaces earlier messages carries on their changes to the tools. */
function historyBlocks({ messages }: JsonObject): JsonObject[] {
  return asArray(messages).flatMap((message) => asArray(asObject(message).content)).filter(isObject)
    .flatMap((block) => block.type === "compaction" ? asArray(block.tool_changes).filter(isObject) : [block]);
}

function typeOf(tool: JsonObject): string {
  return asString(tool.type) ?? "";
}
