import type { OfferedTool } from "../../wires/round.ts";
import { CLIENTS } from "../clients.ts";

const MARKED = /^mcp[-_]/;
const WORKSPACE_TOOL = /^(?:bash|shell|glob|grep|apply_patch|(?:run|exec|execute)_\w*(?:command|cmd))$/i;
/** Fewer could be a server's tools that happen to have these names. */
const ENOUGH_TO_KNOW = 3;

/** Whether its name or namespace says that it comes from an MCP server. */
export function isMarkedMcp({ name, namespace }: OfferedTool): boolean {
  return MARKED.test(namespace ?? name);
}

/** The tools that a coding agent brings along. None, where the request is not a coding agent's. */
export function builtInTools(tools: readonly OfferedTool[]): OfferedTool[] {
  const unmarked = tools.filter((tool) => !isMarkedMcp(tool));
  if (!unmarked.some(({ name }) => WORKSPACE_TOOL.test(name))) return [];
  if (unmarked.length < tools.length) return unmarked;
  const agent = CLIENTS.find(({ ownTools }) =>
    ownTools && tools.filter(({ name }) => ownTools.includes(name.toLowerCase())).length >= ENOUGH_TO_KNOW
  );
  if (!agent) return [];
  if (MARKED.test(agent.toolName("server", "tool"))) return unmarked;
  // A server's name comes before each of its tools, so a name of one word is the agent's.
  return unmarked.filter(({ name }) => agent.ownTools!.includes(name) || !name.includes("_"));
}
