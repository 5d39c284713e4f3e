import type { Client } from "./client.ts";

export const strands: Client = {
  id: "strands",
  product: "Strands Agents",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { userAgent: /(?:\/Python |Botocore\/).*\bstrands-agents\b/ },
  fixes: {
    MCP_PICKER_OFF: "pass the result of the MCPClient's list_tools_sync() in Agent(tools=[…]).",
    TOOL_TIMEOUT: "the limit is the timeout of each listed tool, a timedelta.",
    NO_FOLLOW_UP: "the limit on rounds is turns, in the limits that the agent is called with.",
    CALL_LOOP: "the limit on rounds is turns, in the limits that the agent is called with.",
  },
};
