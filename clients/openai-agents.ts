import type { Client } from "./client.ts";

export const openAiAgentsPython: Client = {
  id: "openai-agents-python",
  product: "the OpenAI Agents SDK for Python",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { userAgent: /^Agents\/Python/ },
  fixes: {
    TOOLS_TOO_LATE: "the limit is the server's client_session_timeout_seconds.",
    MCP_PICKER_OFF:
      "pass the server in Agent(mcp_servers=[…]) of each agent that needs it, also one that is handed off to, and check its tool_filter.",
    TOO_MANY_TOOLS: "choose the tools with the server's tool_filter.",
    APPROVAL_DENIED:
      "approve each of result.interruptions with state.approve() and run the state again, or change the server's require_approval.",
    CALL_MISROUTED: "include_server_in_tool_names in the agent's mcp_config keeps two servers' tools apart.",
    TOOL_TIMEOUT: "the limit is the server's client_session_timeout_seconds.",
    STALE_TOOL_LIST: "call the server's invalidate_tools_cache(), or turn cache_tools_list off.",
    STRUCTURED_RESULT_LOST: "set the server's use_structured_content=True.",
    NO_FOLLOW_UP:
      "check the agent's tool_use_behavior, which can end a run at a tool, and the run's max_turns.",
    CALL_LOOP: "the limit on rounds is the run's max_turns.",
  },
};

export const openAiAgentsJs: Client = {
  id: "openai-agents-js",
  product: "the OpenAI Agents SDK for JavaScript",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { userAgent: /^Agents\/JavaScript/ },
  fixes: {
    TOOLS_TOO_LATE: "the limit is the server's clientSessionTimeoutSeconds.",
    MCP_PICKER_OFF:
      "pass the server in mcpServers of each agent that needs it, also one that is handed off to, and check its toolFilter.",
    TOO_MANY_TOOLS: "choose the tools with the server's toolFilter.",
    APPROVAL_DENIED:
      "approve each of result.interruptions with result.state.approve(), and run the state again.",
    CALL_MISROUTED: "includeServerInToolNames in the agent's mcpConfig keeps two servers' tools apart.",
    TOOL_TIMEOUT: "the limit is the server's timeout, in milliseconds.",
    STALE_TOOL_LIST: "call the server's invalidateToolsCache(), or turn cacheToolsList off.",
    NO_FOLLOW_UP: "check the agent's toolUseBehavior, which can end a run at a tool, and the run's maxTurns.",
    CALL_LOOP: "the limit on rounds is the run's maxTurns.",
  },
};
