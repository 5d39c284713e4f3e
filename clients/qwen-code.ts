import type { Client } from "./client.ts";

export const qwenCode: Client = {
  id: "qwen",
  product: "Qwen Code",
  toolName: (server, tool) => `mcp__${server}__${tool}`,
  ownTools: ["grep_search", "run_shell_command", "todo_write", "list_agents", "get_goal", "tool_call"],
  recognises: { clientInfo: /^qwen-(?:cli|code)/, userAgent: /^QwenCode/ },
  fixes: {
    MCP_UNREACHABLE: "qwen mcp list shows each server's state.",
    TOOLS_TOO_LATE:
      "the handshake's limit is mcpServers.NAME.discoveryTimeoutMs in settings.json, and QWEN_CODE_LEGACY_MCP_BLOCKING=1 makes it wait for every server.",
    WRONG_TRANSPORT: "the server's httpUrl in settings.json is for Streamable HTTP.",
    MCP_PICKER_OFF:
      "check mcp.allowed, mcp.excluded and the server's includeTools and excludeTools in settings.json.",
    TOO_MANY_TOOLS: "choose the tools with mcpServers.NAME.includeTools in settings.json.",
    APPROVAL_DENIED: "set mcpServers.NAME.trust to true in settings.json.",
    TOOL_TIMEOUT: "the limit is mcpServers.NAME.timeout in settings.json, in milliseconds.",
    CALL_LOOP: "the limit on rounds is model.maxSessionTurns in settings.json.",
  },
};
