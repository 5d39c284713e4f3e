import type { Client } from "./client.ts";

export const geminiCli: Client = {
  id: "gemini",
  product: "Gemini CLI",
  toolName: (server, tool) => `mcp_${server}_${tool}`,
  ownTools: [
    "grep_search",
    "google_web_search",
    "enter_plan_mode",
    "invoke_agent",
    "update_topic",
    "save_memory",
  ],
  recognises: { clientInfo: /^gemini-cli/, userAgent: /^GeminiCLI/ },
  fixes: {
    MCP_UNREACHABLE: "/mcp list shows each server's state.",
    AUTH_REFUSED: "run /mcp auth NAME, or set the server's headers in settings.json.",
    TOOLS_TOO_LATE: "the limit is mcpServers.NAME.timeout in settings.json, in milliseconds.",
    WRONG_TRANSPORT: "the server's httpUrl in settings.json is for Streamable HTTP.",
    MCP_PICKER_OFF:
      "check mcp.allowed, mcp.excluded and the server's includeTools and excludeTools in settings.json.",
    TOO_MANY_TOOLS: "choose the tools with mcpServers.NAME.includeTools in settings.json.",
    APPROVAL_DENIED: "set mcpServers.NAME.trust to true in settings.json.",
    TOOL_TIMEOUT: "the limit is mcpServers.NAME.timeout in settings.json, in milliseconds.",
    CALL_LOOP: "the limit on rounds is model.maxSessionTurns in settings.json.",
    RESULT_TRUNCATED: "the limit is tools.truncateToolOutputThreshold in settings.json.",
  },
};
