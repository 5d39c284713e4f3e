import type { Client } from "./client.ts";

export const vsCode: Client = {
  id: "vscode",
  product: "VS Code",
  toolName: (server, tool) => `mcp_${server}_${tool}`,
  recognises: { clientInfo: /^Visual.Studio.Code/ },
  fixes: {
    MCP_UNREACHABLE: "the command MCP: List Servers shows each server's state, and restarts it.",
    MCP_PICKER_OFF: "choose Agent in the Chat view, and select the server under Configure Tools.",
    TOO_MANY_TOOLS: "deselect tools under Configure Tools in the Chat view.",
    STALE_TOOL_LIST: "run the command MCP: Reset Cached Tools.",
    CALL_LOOP: "the limit on rounds is the setting chat.agent.maxRequests.",
  },
};
