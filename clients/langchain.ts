import type { Client } from "./client.ts";

/** Its plain OpenAI client sends nothing to know it by. */
export const langChainPython: Client = {
  id: "langchain-python",
  product: "LangChain",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { userAgent: /\blangchain-/ },
  fixes: {
    MCP_PICKER_OFF: "pass the result of await client.get_tools() to the agent as tools.",
    APPROVAL_DENIED: "resume the interrupted graph with Command(resume=…).",
    CALL_MISROUTED: "tool_name_prefix=True on the MCP client keeps two servers' tools apart.",
    TOOL_TIMEOUT:
      "the limits are read_timeout_seconds in the connection's session_kwargs, and its sse_read_timeout.",
    NO_FOLLOW_UP: "bind_tools alone makes no loop: use create_agent, and check the tool's return_direct.",
    CALL_LOOP: "the limit on rounds is recursion_limit in the run's config, or a ModelCallLimitMiddleware.",
  },
};

export const langChainJs: Client = {
  id: "langchain-js",
  product: "LangChain.js",
  kind: "framework",
  toolName: (_server, tool) => tool,
  recognises: { userAgent: /\blangchainjs-/ },
  fixes: {
    TOOL_TIMEOUT: "the limit is the server's defaultToolTimeout, in milliseconds.",
    CALL_LOOP: "the limit on rounds is recursionLimit in the run's config.",
  },
};
