import { dirname, join } from "node:path";
import { asObject, type JsonObject, sortedJson, valueAt, without } from "../base/json.ts";
import type { Client } from "./client.ts";
import { type ClientConfig, jsonConfig, NO_KEY, SERVER_NAME, tokenUnder, type Wiring } from "./config.ts";
import { flagValues, isExcluded, serversOf } from "./settings/layers.ts";
import type { Handover, Launch } from "./settings/rules.ts";

export const qwenCode: Client = {
  id: "qwen",
  product: "Qwen Code",
  toolName: (server, tool) => `mcp__${server}__${tool}`,
  ownTools: ["grep_search", "run_shell_command", "todo_write", "list_agents", "get_goal", "tool_call"],
  recognises: { clientInfo: /^qwen-(?:cli|code)/, userAgent: /^QwenCode/ },
  fixes: {
    MCP_UNREACHABLE: "qwen mcp list shows each server's state.",
    TOOLS_TOO_LATE:
      "the handshake's limit is mcpServers.NAME.discoveryTimeoutMs in settings.json, and QWEN_CODE_LEGACY_MCP_BLOCKING=1 makes it wait for every server.",
    WRONG_TRANSPORT: "the server's httpUrl in settings.json is for Streamable HTTP.",
    MCP_PICKER_OFF:
      "check mcp.allowed, mcp.excluded and the server's includeTools and excludeTools in settings.json.",
    TOO_MANY_TOOLS: "choose the tools with mcpServers.NAME.includeTools in settings.json.",
    APPROVAL_DENIED: "set mcpServers.NAME.trust to true in settings.json.",
    TOOL_TIMEOUT: "the limit is mcpServers.NAME.timeout in settings.json, in milliseconds.",
    CALL_LOOP: "the limit on rounds is model.maxSessionTurns in settings.json.",
  },
  config: { write: writeConfig },
  settings: {
    path: /\/\.qwen\/settings\.json$/,
    inProject: /\/\.qwen\/settings\.json$/,
    references: ["${NAME}", "$NAME"],
    turnsOff: isExcluded,
  },
  launch: { programs: ["qwen", "@qwen-code/qwen-code"], prepare },
};

const SYSTEM_SETTINGS: Record<string, string> = {
  darwin: "/Library/Application Support/QwenCode/settings.json",
  windows: "C:\\ProgramData\\qwen-code\\settings.json",
};

function writeConfig(wiring: Wiring): ClientConfig {
  const baseUrl = wiring.model.href.replace(/\/$/, "");
  const generationConfig = tokenUnder("customHeaders", wiring);
  return jsonConfig("~/.qwen/settings.json", {
    security: { auth: { selectedType: "openai", baseUrl, apiKey: wiring.apiKey ?? NO_KEY } },
    model: { name: wiring.modelName, ...wiring.token !== undefined && { generationConfig } },
    mcpServers: {
      [SERVER_NAME]: { httpUrl: wiring.mcp.href, trust: true, ...tokenUnder("headers", wiring) },
    },
  });
}

/** System settings win over the user's and the project's, so the servers go in a copy of those. */
async function prepare(launch: Launch): Promise<Handover> {
  const { env, cwd, read } = launch;
  const own = env.QWEN_HOME?.replace(/^~/, launch.home) || join(launch.home, ".qwen");
  const systemPath = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS[Deno.build.os] ||
    "/etc/qwen-code/settings.json";
  const defaultsPath = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ||
    join(dirname(systemPath), "system-defaults.json");
  const system = await read(systemPath);
  const workspace = join(cwd, ".qwen") === own ? {} : await read(cwd, ".qwen", "settings.json");
  const project = serversOf(await read(cwd, ".mcp.json"), workspace);
  const servers = {
    ...serversOf(await read(defaultsPath), await read(own, "settings.json")),
    ...project,
    ...serversOf(system),
  };
  const approvals = asObject(
    (await read(env.QWEN_CODE_MCP_APPROVALS_PATH || join(own, "mcpApprovals.json")))[cwd],
  );
  const changed = launch.tapped(servers);
  for (const name of Object.keys(changed)) {
    if (servers[name] !== project[name] || await mayStart(launch, asObject(project[name]), approvals[name])) {
      continue;
    }
    delete changed[name];
    launch.note(
      `The project's server ${name} is not traced, since it is not approved in Qwen Code as it stands.`,
    );
  }
  const mcpServers = {
    ...serversOf(system),
    ...changed,
    ...launch.added(servers, (httpUrl) => ({ httpUrl }), { trust: true }),
  };
  return {
    args: (await launch.tappedInFlag("--mcp-config")).args,
    env: {
      QWEN_CODE_SYSTEM_SETTINGS_PATH: await launch.save("qwen/settings.json", { ...system, mcpServers }),
      QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaultsPath,
    },
  };
}

/** A server of the system's is started unasked, so a project's may become one only where it would start anyway. */
async function mayStart({ args, env }: Launch, entry: JsonObject, approval: unknown): Promise<boolean> {
  const mode = flagValues(args, ["--approval-mode"]).at(-1)?.value;
  if (mode === "yolo" || args.includes("--yolo") || args.includes("-y")) return true;
  if (valueAt(approval, ["status"]) !== "approved") return false;
  const { createHash } = await import("node:crypto");
  const written = [[], ["type"]].map((keys) => sortedJson(without(entry, ["description", ...keys])));
  const filled = written.map((json) =>
    json.replace(
      /\$(?:(\w+)|\{(\w+)\})/g,
      (whole, bare, braced) => JSON.stringify(env[bare ?? braced] ?? whole).slice(1, -1),
    )
  );
  return [...written, ...filled].some((json) =>
    createHash("sha256").update(json).digest("hex") === valueAt(approval, ["hash"])
  );
}
