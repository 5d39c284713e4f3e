import type { Client } from "./client.ts";

/** The TypeScript SDK has no name of its own on the wire: each program gives it one. */
export const mcpPythonSdk: Client = {
  id: "mcp-python-sdk",
  product: "the MCP Python SDK, which this client uses",
  kind: "sdk",
  toolName: (_server, tool) => tool,
  recognises: { clientInfo: /^mcp$/ },
  fixes: {
    TOOLS_TOO_LATE: "the limit is read_timeout_seconds of ClientSession.",
    TOOL_TIMEOUT: "the limit is read_timeout_seconds of ClientSession or call_tool.",
    INPUT_NOT_GIVEN: "give ClientSession an elicitation_callback.",
  },
};
