import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { functionTools, toolOf } from "../request-parts.ts";
import type { OfferedTool, Round } from "../round.ts";

/** The tools that the provider defines and the client runs, by their `type`, with the name that they get in a round. */
const CLIENT_RUN = new Map<unknown, string>([
  ["apply_patch", "apply_patch"],
  ["shell", "shell"],
  ["local_shell", "local_shell"],
  ["computer", "computer"],
  ["computer_use", "computer"],
  ["computer_use_preview", "computer"],
]);

/** What a request offers, in `tools` and in the items of its input. */
export function offerOf(body: JsonObject): Pick<Round, "tools" | "toolsUnseen" | "hostedServers"> {
  const declared = declaredTools(body);
  const found = asArray(body.input).map(asObject).filter(({ type }) => type === "tool_search_output")
    .flatMap(({ tools }) => foundTools(tools));
  const keyOf = ({ namespace, name }: OfferedTool): string => JSON.stringify([namespace, name]);
  const loaded = new Map(found.map((tool) => [keyOf(tool), tool]));
  const servers = declared.filter(({ type }) => type === "mcp")
    .map((tool) => ({ label: asString(tool.server_label) ?? "", url: asString(tool.server_url) }));
  // What a search found in an earlier request stays with the provider.
  const searchedBefore = (body.previous_response_id || body.conversation) &&
    declared.some(({ type }) => type === "tool_search");
  return {
    tools: [...declared.flatMap(clientTools).filter((tool) => !loaded.has(keyOf(tool))), ...loaded.values()],
    ...(isObject(body.prompt) || searchedBefore) ? { toolsUnseen: true } : {},
    ...servers.length > 0 && { hostedServers: servers },
  };
}

export function declaredTools(body: JsonObject): JsonObject[] {
  const added = asArray(body.input).map(asObject).filter(({ type }) => type === "additional_tools");
  return [body, ...added].flatMap(({ tools }) => asArray(tools).filter(isObject));
}

/** A search loads what it finds, although each definition still says `defer_loading`. */
export function foundTools(tools: unknown): OfferedTool[] {
  return asArray(tools).filter(isObject).flatMap(clientTools).map(({ deferred: _, ...tool }) => tool);
}

/** What the client would have to run of one entry of `tools`. */
export function clientTools(tool: JsonObject): OfferedTool[] {
  const name = builtInName(tool.type, tool);
  return name === undefined ? functionTools([tool]) : [{ ...toolOf(tool), name }];
}

/** The name of a tool of the provider's making, where this definition or call of it is for the client to run. */
export function builtInName(type: unknown, { execution, environment }: JsonObject): string | undefined {
  if (execution === "client") return asString(type);
  return asString(asObject(environment).type)?.startsWith("container") ? undefined : CLIENT_RUN.get(type);
}
