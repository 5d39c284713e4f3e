import { type ClientConfig, SERVER_NAME, type Wiring } from "./wiring.ts";

/** Its file names only programs to start, so a URL is reached through the mcp-remote bridge. */
export function claudeDesktopConfig(wiring: Wiring): ClientConfig {
  const [command, ...args] = wiring.command ?? bridge(wiring);
  const settings = { mcpServers: { [SERVER_NAME]: { command, args } } };
  return { file: "claude_desktop_config.json", settings, text: JSON.stringify(settings, null, 2) };
}

function bridge({ mcp, token }: Wiring): string[] {
  const plain = mcp.protocol === "http:" ? ["--allow-http"] : [];
  const headers = token === undefined ? [] : ["--header", `X-Lab-Token:${token}`];
  return ["npx", "-y", "mcp-remote", mcp.href, ...plain, ...headers];
}
