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
  recognises: { clientInfo: /^opencode$/, userAgent: /^opencode\// },
  fixes: {
    TOOLS_TOO_LATE: "the limit is mcp.NAME.timeout in opencode.json, in milliseconds.",
    MCP_PICKER_OFF:
      "check mcp.NAME.enabled in opencode.json, and that no permission denies the server's tools.",
    APPROVAL_DENIED: 'set "NAME_*": "allow" under permission in opencode.json.',
    TOOL_TIMEOUT: "the limit is mcp.NAME.timeout in opencode.json, in milliseconds.",
    RESULT_TRUNCATED: "the limits are tool_output.max_bytes and tool_output.max_lines in opencode.json.",
    CALL_LOOP: "the limit on rounds is agent.NAME.steps in opencode.json.",
  },
};
