import type { Client } from "./client.ts";

export const codex: Client = {
  id: "codex",
  product: "Codex",
  toolName: (server, tool) => `mcp__${server}__${tool}`.replaceAll("-", "_"),
  ownTools: ["exec_command", "write_stdin", "apply_patch", "view_image", "update_plan", "spawn_agent"],
  recognises: { clientInfo: /^codex-mcp-client/, userAgent: /^codex[-_]/i, header: /^x-codex-/ },
  fixes: {
    MCP_UNREACHABLE:
      "the url, or the command with env, env_vars and cwd, is under [mcp_servers.NAME] in config.toml. With required = true there, a run stops when the server fails.",
    AUTH_REFUSED:
      "run codex mcp login NAME, or set bearer_token_env_var under [mcp_servers.NAME] in config.toml.",
    TOOLS_TOO_LATE:
      "set required = true under [mcp_servers.NAME] in config.toml, so that it waits for the server, for up to startup_timeout_sec.",
    MCP_PICKER_OFF:
      "check enabled, enabled_tools and disabled_tools under [mcp_servers.NAME] in config.toml, and set required = true so that it waits for the server.",
    TOO_MANY_TOOLS: "choose the tools with enabled_tools under [mcp_servers.NAME] in config.toml.",
    APPROVAL_DENIED:
      'set default_tools_approval_mode = "approve" under [mcp_servers.NAME] in config.toml, since codex exec cannot ask.',
    TOOL_TIMEOUT: "the limit is tool_timeout_sec under [mcp_servers.NAME] in config.toml.",
    RESULT_TRUNCATED: "the limit is tool_output_token_limit in config.toml.",
  },
};
