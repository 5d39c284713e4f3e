import type { Client } from "./client.ts";

export const claudeCode: Client = {
  id: "claude-code",
  product: "Claude Code",
  toolName: (server, tool) => `mcp__${server}__${tool}`,
  recognises: { clientInfo: /^claude-code\b/, userAgent: /^claude-(?:cli|code)\// },
  fixes: {
    MCP_UNREACHABLE: "claude mcp list shows each server's state.",
    TOOLS_TOO_LATE: "the limit on a server's start is the variable MCP_TIMEOUT, in milliseconds.",
    APPROVAL_DENIED: "allow the server's tools with --allowedTools mcp__NAME.",
    TOOL_TIMEOUT: "the limit is the variable MCP_TOOL_TIMEOUT, in milliseconds.",
    RESULT_TRUNCATED: "the limit is the variable MAX_MCP_OUTPUT_TOKENS.",
    CALL_LOOP: "the limit on rounds is --max-turns.",
  },
};
