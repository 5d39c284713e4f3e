import type { Client } from "./client.ts";

export const codex: Client = {
  id: "codex",
  product: "Codex",
  toolName: (server, tool) => `mcp__${server}__${tool}`.replaceAll("-", "_"),
  ownTools: ["exec_command", "write_stdin", "apply_patch", "view_image", "update_plan", "spawn_agent"],
};
