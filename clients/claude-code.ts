import { join } from "node:path";
import { asArray, asObject, type JsonObject, valueAt } from "../base/json.ts";
import { plural } from "../base/text.ts";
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
import { foldersDownTo, serversOf } from "./settings/layers.ts";
import type { Handover, Launch, Surroundings } from "./settings/rules.ts";

export const claudeCode: Client = {
  id: "claude-code",
  product: "Claude Code",
  toolName: (server, tool) => `mcp__${server}__${tool}`,
  recognises: { clientInfo: /^claude-code\b/, userAgent: /^claude-(?:cli|code)\// },
  fixes: {
    MCP_UNREACHABLE: "claude mcp list shows each server's state.",
    TOOLS_TOO_LATE: "the limit on a server's start is the variable MCP_TIMEOUT, in milliseconds.",
    APPROVAL_DENIED: "allow the server's tools with --allowedTools mcp__NAME.",
    TOOL_TIMEOUT: "the limit is the variable MCP_TOOL_TIMEOUT, in milliseconds.",
    RESULT_TRUNCATED: "the limit is the variable MAX_MCP_OUTPUT_TOKENS.",
    CALL_LOOP: "the limit on rounds is --max-turns.",
  },
  config: { write: writeConfig },
  settings: {
    path: /\/\.(?:mcp|claude)\.json$/,
    inProject: /\/\.mcp\.json$/,
    shape: (settings) => "projects" in settings && !("mcp_servers" in settings),
    tables: (settings, around) => [["mcpServers"], [...projectIn(settings, around), "mcpServers"]],
    references: ["${NAME}"],
    turnsOff,
    leftOut(settings, around) {
      const others = Object.entries(asObject(settings.projects)).filter(([folder, project]) =>
        folder !== projectIn(settings, around)[1] && Object.keys(serversOf(asObject(project))).length > 0
      );
      if (others.length === 0) return;
      return `The servers of ${plural(others.length, "other project")} are left out. ` +
        `For those, run this in the project's folder, such as ${others[0]![0]}.`;
    },
  },
  launch: { programs: ["claude", "@anthropic-ai/claude-code"], prepare },
};

function writeConfig(wiring: Wiring): ClientConfig {
  const server = { type: "http", url: wiring.mcp.href, ...tokenUnder("headers", wiring) };
  return jsonConfig(".mcp.json", { mcpServers: { [SERVER_NAME]: server } }, {
    ANTHROPIC_BASE_URL: unversioned(wiring),
    ANTHROPIC_API_KEY: wiring.apiKey ?? NO_KEY,
    ANTHROPIC_MODEL: wiring.modelName,
    ...wiring.token !== undefined && { ANTHROPIC_CUSTOM_HEADERS: `X-Lab-Token: ${wiring.token}` },
  });
}

/** Where ~/.claude.json keeps the project that is open. */
function projectIn({ projects }: JsonObject, { cwd }: Surroundings): string[] {
  const folders = foldersDownTo(cwd).map((folder) => folder.replaceAll("\\", "/"));
  return ["projects", folders.findLast((folder) => valueAt(projects, [folder])) ?? cwd];
}

function turnsOff(server: string, settings: JsonObject, around: Surroundings): boolean {
  return asArray(valueAt(settings, [...projectIn(settings, around), "disabledMcpServers"])).includes(server);
}

/** A server given by `--mcp-config` takes the place of a saved one of its name. */
async function prepare(launch: Launch): Promise<Handover> {
  const { args, servers: given } = await launch.tappedInFlag("--mcp-config", true);
  const saved = args.includes("--strict-mcp-config") ? {} : await savedServers(launch);
  const mcpServers = {
    ...Object.fromEntries(
      Object.entries(launch.tapped(saved)).filter(([name]) => !Object.hasOwn(given, name)),
    ),
    ...launch.added({ ...saved, ...given }, (url) => ({ type: "http", url })),
  };
  if (Object.keys(mcpServers).length === 0) return { args };
  // In one word, since the flag would take a prompt after it for another file.
  return { args: [`--mcp-config=${await launch.save("claude-code/mcp.json", { mcpServers })}`, ...args] };
}

/** Those that it would start. One from a project's .mcp.json needs approval, except in print mode. */
async function savedServers(launch: Launch): Promise<JsonObject> {
  const { env, home, cwd, args, read } = launch;
  const state = await read(env.CLAUDE_CONFIG_DIR || home, ".claude.json");
  const local = asObject(valueAt(state, projectIn(state, launch)));
  const choices = [
    local,
    await read(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "settings.json"),
    ...local.hasTrustDialogAccepted
      ? [await read(cwd, ".claude", "settings.json"), await read(cwd, ".claude", "settings.local.json")]
      : [],
  ];
  const listed = (key: string, name: string): boolean =>
    choices.some((file) => asArray(file[key]).includes(name));
  const allApproved = args.includes("-p") || args.includes("--print") ||
    choices.some((file) => file.enableAllProjectMcpServers === true);
  const project = serversOf(
    ...await Promise.all(foldersDownTo(cwd).map((folder) => read(folder, ".mcp.json"))),
  );
  for (const name of Object.keys(project)) {
    const refused = listed("disabledMcpjsonServers", name);
    if (!refused && (allApproved || listed("enabledMcpjsonServers", name))) continue;
    if (!refused && asObject(project[name]).command) {
      launch.note(`The project's server ${name} is not traced, since it is not approved in Claude Code yet.`);
    }
    delete project[name];
  }
  const servers = serversOf(state, { mcpServers: project }, local);
  return Object.fromEntries(Object.entries(servers).filter(([name]) => !turnsOff(name, state, launch)));
}
