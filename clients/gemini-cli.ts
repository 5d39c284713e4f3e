import type { Client } from "./client.ts";

export const geminiCli: Client = {
  id: "gemini",
  product: "Gemini CLI",
  toolName: (server, tool) => `mcp_${server}_${tool}`,
  ownTools: [
    "grep_search",
    "google_web_search",
    "enter_plan_mode",
    "invoke_agent",
    "update_topic",
    "save_memory",
  ],
};
