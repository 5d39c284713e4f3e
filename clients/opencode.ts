import type { Client } from "./client.ts";

export const opencode: Client = {
  id: "opencode",
  product: "opencode",
  toolName: (server, tool) => `${server}_${tool}`,
  ownTools: [
    "bash",
    "edit",
    "glob",
    "grep",
    "read",
    "write",
    "skill",
    "task",
    "todowrite",
    "webfetch",
    "apply_patch",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
  ],
};
