import type { Client } from "./client.ts";

export const aiSdk: Client = {
  id: "ai-sdk",
  product: "the Vercel AI SDK",
  kind: "framework",
  toolName: (_server, tool) => tool,
  // Other frameworks use its providers, which call themselves ai-sdk/NAME, and have other settings.
  recognises: { clientInfo: /^ai-sdk-mcp-client/, userAgent: /(?:^|\s)ai\/\d/ },
  fixes: {
    MCP_PICKER_OFF: "pass the result of await client.tools() as tools, and check activeTools.",
    TOO_MANY_TOOLS: "choose the tools with activeTools.",
    APPROVAL_DENIED: "add a tool-approval-response to the messages and call again, or change toolApproval.",
    TOOL_TIMEOUT: "the limit is timeout.toolMs, or that of the call's abortSignal.",
    INPUT_NOT_GIVEN: "register a handler with the client's onElicitationRequest.",
    NO_FOLLOW_UP:
      "generateText and streamText stop after one step unless stopWhen is set, as in stopWhen: stepCountIs(5).",
    ANSWER_CUT_OFF: "the limit is maxOutputTokens.",
    CALL_LOOP: "the limit on rounds is stopWhen.",
  },
};
