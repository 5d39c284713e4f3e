import { asObject, formatPath, spelled } from "../../base/json.ts";
import { didYouMean } from "../../base/text.ts";
import { ApiError } from "../api-error.ts";
import { checkTools } from "../providers/check.ts";
import type { Round } from "../round.ts";
import { checkHistory } from "./history.ts";
import type { MessagesPrompt, MessagesRequest } from "./request-schema.ts";
import { referencesIn } from "./tools.ts";

/** Throws what Anthropic would answer to a well-shaped prompt that it does not take. */
export function checkPrompt(prompt: MessagesPrompt, round: Round): void {
  checkOffer(prompt);
  checkNames(prompt, round);
  checkHistory(prompt);
  if (prompt.thinking?.type === "enabled" && /^(?:any|tool)$/.test(prompt.tool_choice?.type ?? "")) {
    throw new ApiError("Thinking may not be enabled when tool_choice forces tool use.");
  }
}

export function checkBudget({ thinking, max_tokens: limit }: MessagesRequest, headers: Headers): void {
  // With thinking between calls, the budget is for the whole turn.
  if (thinking?.type !== "enabled" || headers.get("anthropic-beta")?.includes("interleaved-thinking")) return;
  if (limit > Number(spelled(thinking.budget_tokens))) return;
  throw new ApiError("`max_tokens` must be greater than `thinking.budget_tokens`.");
}

function checkOffer({ tools: given, mcp_servers: servers }: MessagesPrompt): void {
  const tools = given ?? [];
  const custom = tools.filter(({ type }) => type === "custom");
  const offered = custom.map((tool) => ({
    name: spelled(tool.name),
    parameters: asObject(tool.input_schema),
  }));
  for (const { rule, tool, path: [member, ...below], message, fix } of checkTools("anthropic", offered)) {
    if (rule === "name_repeated") throw new ApiError(`tools: Tool names must be unique. ${fix}`);
    const place = `tools.${tools.indexOf(custom[tool!]!)}.custom.${
      member === "name" ? "name" : "input_schema"
    }`;
    throw new ApiError(`${place}: ${below.length > 0 ? `at ${formatPath(below)}, ` : ""}${message}. ${fix}`);
  }
  if (tools.length > 0 && tools.every((tool) => tool.defer_loading === true)) {
    throw new ApiError("At least one tool must have defer_loading=false. All tools cannot be deferred.");
  }
  for (const [index, { type, mcp_server_name: label }] of tools.entries()) {
    if (type !== "mcp_toolset" || servers?.some(({ name }) => name === label)) continue;
    throw new ApiError(`tools.${index}.mcp_server_name: MCP server '${label}' not found in mcp_servers.`);
  }
}

function checkNames({ tools, tool_choice: choice, messages }: MessagesPrompt, round: Round): void {
  const names = new Set([...tools ?? [], ...round.tools].flatMap(({ name }) => name ? spelled(name) : []));
  if (choice?.type === "any" && names.size === 0 && !tools?.length) {
    throw new ApiError("tool_choice.any may only be specified while providing tools.");
  }
  if (choice?.type === "tool" && !names.has(choice.name) && !round.toolsUnseen) {
    throw new ApiError(`Tool '${choice.name}' not found in provided tools.${didYouMean(choice.name, names)}`);
  }
  if (round.hostedServers || round.toolsUnseen) return;
  const lost = messages.flatMap(({ content }) => content.flatMap(referencesIn)).find((name) =>
    !names.has(name)
  );
  if (lost !== undefined) throw new ApiError(`Tool reference '${lost}' not found in available tools.`);
}
