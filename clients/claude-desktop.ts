import type { Client } from "./client.ts";
import { type ClientConfig, jsonConfig, SERVER_NAME, type Wiring } from "./config.ts";

export const claudeDesktop: Client = {
  id: "claude-desktop",
  product: "Claude Desktop",
  aliases: ["claude"],
  // What it sends on to the model cannot be seen. It is known to check the name as listed.
  toolName: (_server, tool) => tool,
  config: { write: writeConfig, hasOwnModel: true, startsServer: true },
  doctor: { providers: ["anthropic"], legalName: /^[a-zA-Z0-9_-]{1,64}$/ },
  recognises: { clientInfo: /^claude-ai\b/ },
  fixes: {
    MCP_UNREACHABLE:
      "the server's command and env are in claude_desktop_config.json, which is read at the app's start.",
    TOOL_TIMEOUT:
      "no setting raises the limit, so have the tool start the work and return, and add one that fetches the result.",
  },
  settings: { path: /claude_desktop_config\.json$/, references: [] },
};

/** Its file names only programs to start, so a URL is reached through the mcp-remote bridge. */
function writeConfig(wiring: Wiring): ClientConfig {
  const [command, ...args] = wiring.command ?? bridge(wiring);
  const settings = { mcpServers: { [SERVER_NAME]: { command, args } } };
  return jsonConfig("claude_desktop_config.json", settings);
}

function bridge({ mcp, token }: Wiring): string[] {
  const plain = mcp.protocol === "http:" ? ["--allow-http"] : [];
  const headers = token === undefined ? [] : ["--header", `X-Lab-Token:${token}`];
  return ["npx", "-y", "mcp-remote", mcp.href, ...plain, ...headers];
}
