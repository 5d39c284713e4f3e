import type { Client } from "./client.ts";

export const googleAdk: Client = {
  id: "google-adk",
  product: "Google's ADK for Python",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { userAgent: /\bgoogle-adk\/.*\bgl-python\// },
  fixes: {
    MCP_PICKER_OFF: "pass the McpToolset in LlmAgent(tools=[…]).",
    MCP_NOT_CALLED: "require_confirmation on the McpToolset holds each call until it is confirmed.",
    TOOL_TIMEOUT: "the limits are timeout and sse_read_timeout of the connection's parameters, in seconds.",
    NO_FOLLOW_UP: "the limit on rounds is max_llm_calls of the RunConfig.",
    CALL_LOOP: "the limit on rounds is max_llm_calls of the RunConfig.",
  },
};
