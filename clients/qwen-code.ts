import type { Client } from "./client.ts";

export const qwenCode: Client = {
  id: "qwen",
  product: "Qwen Code",
  toolName: (server, tool) => `mcp__${server}__${tool}`,
  ownTools: ["grep_search", "run_shell_command", "todo_write", "list_agents", "get_goal", "tool_call"],
};
