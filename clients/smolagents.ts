import type { Client } from "./client.ts";

export const smolagents: Client = {
  id: "smolagents",
  product: "smolagents",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { systemPrompt: /^You are an expert assistant who can solve any task using (?:code|tool)/ },
  fixes: {
    TOOLS_TOO_LATE:
      "the limits are connect_timeout and client_session_timeout_seconds in adapter_kwargs of MCPClient.",
    MCP_PICKER_OFF: "pass the MCPClient's tools to the agent as tools.",
    TOOL_TIMEOUT: "the limit is client_session_timeout_seconds in adapter_kwargs of MCPClient.",
    STRUCTURED_RESULT_LOST: "set structured_output=True on the MCPClient.",
    RESULT_TRUNCATED: "a CodeAgent's limit is max_print_outputs_length.",
    CALL_LOOP: "the limit on rounds is the agent's max_steps.",
  },
};
