import { asObject, isObject } from "../base/json.ts";
import type { Client } from "./client.ts";
import { jsonConfig, SERVER_NAME, tokenUnder } from "./config.ts";

export const vsCode: Client = {
  id: "vscode",
  product: "VS Code",
  toolName: (server, tool) => `mcp_${server}_${tool}`,
  recognises: { clientInfo: /^Visual.Studio.Code/ },
  fixes: {
    MCP_UNREACHABLE: "the command MCP: List Servers shows each server's state, and restarts it.",
    MCP_PICKER_OFF: "choose Agent in the Chat view, and select the server under Configure Tools.",
    TOO_MANY_TOOLS: "deselect tools under Configure Tools in the Chat view.",
    STALE_TOOL_LIST: "run the command MCP: Reset Cached Tools.",
    CALL_LOOP: "the limit on rounds is the setting chat.agent.maxRequests.",
  },
  config: {
    write: (wiring) =>
      jsonConfig(".vscode/mcp.json", {
        servers: { [SERVER_NAME]: { type: "http", url: wiring.mcp.href, ...tokenUnder("headers", wiring) } },
      }),
    hasOwnModel: true,
  },
  settings: {
    path: /\/(?:\.vscode|User)\/(?:mcp|settings)\.json$|\.code-workspace$/,
    inProject: /\/(?:\.vscode\/[^/]+|[^/]+\.code-workspace)$/,
    shape: ({ servers, mcp, mcpServers }) => !mcpServers && isObject(servers ?? asObject(mcp).servers),
    tables: () => [["settings", "mcp", "servers"], ["mcp", "servers"], ["mcp.servers"], ["servers"]],
    references: ["${env:NAME}"],
  },
};
