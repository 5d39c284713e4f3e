import { dirname, join } from "node:path";
import { statOf } from "../base/file-identity.ts";
import { asObject } from "../base/json.ts";
import type { Client } from "./client.ts";
import {
  type ClientConfig,
  jsonConfig,
  NO_KEY,
  SERVER_NAME,
  tokenUnder,
  unversioned,
  type Wiring,
} from "./config.ts";
import { isExcluded, serversOf } from "./settings/layers.ts";
import type { Handover, Launch } from "./settings/rules.ts";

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
  recognises: { clientInfo: /^gemini-cli/, userAgent: /^GeminiCLI/ },
  fixes: {
    MCP_UNREACHABLE: "/mcp list shows each server's state.",
    AUTH_REFUSED: "run /mcp auth NAME, or set the server's headers in settings.json.",
    TOOLS_TOO_LATE: "the limit is mcpServers.NAME.timeout in settings.json, in milliseconds.",
    WRONG_TRANSPORT: "the server's httpUrl in settings.json is for Streamable HTTP.",
    MCP_PICKER_OFF:
      "check mcp.allowed, mcp.excluded and the server's includeTools and excludeTools in settings.json. With -p, it also withholds the tools that need approval: set mcpServers.NAME.trust to true.",
    TOO_MANY_TOOLS: "choose the tools with mcpServers.NAME.includeTools in settings.json.",
    APPROVAL_DENIED: "set mcpServers.NAME.trust to true in settings.json.",
    TOOL_TIMEOUT: "the limit is mcpServers.NAME.timeout in settings.json, in milliseconds.",
    CALL_LOOP: "the limit on rounds is model.maxSessionTurns in settings.json.",
    RESULT_TRUNCATED: "the limit is tools.truncateToolOutputThreshold in settings.json.",
  },
  config: { write: writeConfig },
  settings: {
    path: /\/\.gemini\/settings\.json$/,
    inProject: /\/\.gemini\/settings\.json$/,
    shape: (settings) =>
      "security" in settings || Object.values(serversOf(settings)).some((entry) => asObject(entry).httpUrl),
    references: ["${NAME}", "$NAME"],
    turnsOff: isExcluded,
  },
  launch: { programs: ["gemini", "@google/gemini-cli"], prepare },
};

function writeConfig(wiring: Wiring): ClientConfig {
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    model: { name: wiring.modelName },
    mcpServers: {
      [SERVER_NAME]: { httpUrl: wiring.mcp.href, trust: true, ...tokenUnder("headers", wiring) },
    },
  };
  return jsonConfig("~/.gemini/settings.json", settings, {
    GOOGLE_GEMINI_BASE_URL: unversioned(wiring),
    GEMINI_API_KEY: wiring.apiKey ?? NO_KEY,
    ...wiring.token !== undefined && { GEMINI_CLI_CUSTOM_HEADERS: `X-Lab-Token:${wiring.token}` },
  });
}

/**
 * It reads system settings only from folders that root alone can write to. So it gets another home, in which all
 * but the user's settings is a link to the real one. A project's settings win over those, and cannot be replaced.
 */
async function prepare(launch: Launch): Promise<Handover> {
  const home = launch.env.GEMINI_CLI_HOME || launch.home;
  const user = await launch.read(home, ".gemini", "settings.json");
  const project = await launch.read(launch.cwd, ".gemini", "settings.json");
  for (const name of Object.keys(launch.tapped(serversOf(project)))) {
    launch.note(
      `The stdio server ${name} is not traced: nothing that Gemini CLI can be handed wins over this folder's ` +
        ".gemini/settings.json. Name it in ~/.gemini/settings.json alone, and run from another folder than the home.",
    );
  }
  const changed = {
    ...launch.tapped(serversOf(user)),
    ...launch.added(serversOf(user, project), (httpUrl) => ({ httpUrl }), { trust: true }),
  };
  if (Object.keys(changed).length === 0) return {};
  const mcpServers = { ...serversOf(user), ...changed };
  const copy = dirname(await launch.save("gemini/.gemini/settings.json", { ...user, mcpServers }));
  await linkEntries(join(home, ".gemini"), copy, (name) => name !== "settings.json");
  await linkEntries(home, dirname(copy), (name) => [".env", ".agents"].includes(name));
  return { env: { GEMINI_CLI_HOME: dirname(copy) } };
}

async function linkEntries(from: string, to: string, wanted: (name: string) => boolean): Promise<void> {
  for await (const { name } of statOf(from) ? Deno.readDir(from) : []) {
    if (wanted(name)) await Deno.symlink(join(from, name), join(to, name));
  }
}
