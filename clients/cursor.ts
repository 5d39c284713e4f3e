import type { Client } from "./client.ts";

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
};
