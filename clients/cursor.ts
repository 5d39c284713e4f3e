import type { Client } from "./client.ts";
import { jsonConfig, SERVER_NAME, tokenUnder } from "./config.ts";

export const cursor: Client = {
  id: "cursor",
  product: "Cursor",
  toolName: (server, tool) => `mcp_${server}_${tool}`,
  recognises: { clientInfo: /^cursor\b/i },
  fixes: {
    MCP_UNREACHABLE:
      "the server's entry is in .cursor/mcp.json, and the project's wins over that in the home directory.",
    AUTH_REFUSED: "a key goes in the server's headers in .cursor/mcp.json.",
  },
  config: {
    write: (wiring) =>
      jsonConfig(".cursor/mcp.json", {
        mcpServers: { [SERVER_NAME]: { url: wiring.mcp.href, ...tokenUnder("headers", wiring) } },
      }),
    hasOwnModel: true,
  },
  settings: {
    path: /\/\.cursor\/mcp\.json$/,
    inProject: /\/\.cursor\/mcp\.json$/,
    references: ["${env:NAME}", "${NAME}"],
    splitsCommand: true,
  },
};
