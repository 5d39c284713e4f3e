import type { Client } from "./client.ts";

export const pydanticAi: Client = {
  id: "pydantic-ai",
  product: "pydantic-ai",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { userAgent: /\bpydantic-ai\// },
  fixes: {
    TOOLS_TOO_LATE: "the handshake's limit is init_timeout of MCPToolset, in seconds.",
    MCP_PICKER_OFF: "pass the MCPToolset in Agent(toolsets=[…]).",
    TOO_MANY_TOOLS: "choose the tools with the toolset's filtered().",
    APPROVAL_DENIED: "answer the run's DeferredToolRequests by running again with deferred_tool_results.",
    CALL_MISROUTED: "the toolset's prefixed() keeps two servers' tools apart.",
    TOOL_TIMEOUT: "the limit is read_timeout of MCPToolset, in seconds.",
    STALE_TOOL_LIST: "set cache_tools=False on the MCPToolset.",
    INPUT_NOT_GIVEN: "give the MCPToolset an elicitation_handler.",
    NO_FOLLOW_UP:
      "run_stream takes text that comes before a call for the final answer: use run, run_stream_events or iter.",
    CALL_LOOP: "the limit on rounds is UsageLimits(request_limit=…).",
  },
};
