import { join, resolve } from "node:path";
import { asObject, type JsonObject, valueAt, without } from "../base/json.ts";
import { tomlText, tomlValue } from "../base/toml-text.ts";
import type { Client } from "./client.ts";
import { type ClientConfig, SERVER_NAME, tokenUnder, type Wiring } from "./config.ts";
import { deepMerged, flagValues, repositoryDownTo } from "./settings/layers.ts";
import type { Handover, Launch } from "./settings/rules.ts";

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
  config: { write: writeConfig },
  settings: {
    path: /config\.toml$/,
    inProject: /\/\.codex\/config\.toml$/,
    shape: (settings) => "mcp_servers" in settings,
    tables: () => [["mcp_servers"]],
    references: [],
  },
  launch: { programs: ["codex", "@openai/codex"], prepare },
};

/** Without it, `codex exec` refuses each call, since it cannot ask. */
const APPROVAL = { default_tools_approval_mode: "approve" };

function writeConfig(wiring: Wiring): ClientConfig {
  const headers = tokenUnder("http_headers", wiring);
  const provider = {
    name: "Tool-call lab",
    base_url: wiring.model.href.replace(/\/$/, ""),
    wire_api: "responses",
    experimental_bearer_token: wiring.apiKey,
    ...headers,
  };
  // It goes on before a server is ready, unless that is required.
  const server = { url: wiring.mcp.href, required: true, ...APPROVAL, ...headers };
  const settings = {
    model: wiring.modelName,
    model_provider: SERVER_NAME,
    model_providers: { [SERVER_NAME]: provider },
    mcp_servers: { [SERVER_NAME]: server },
  };
  return { file: "~/.codex/config.toml", settings, text: tomlText(settings) };
}

/** Each `-c` is laid over the files, so the login and all other settings stay where they are. */
async function prepare(launch: Launch): Promise<Handover> {
  const given = flagValues(launch.args, ["-c", "--config"]);
  const { parseTomlFile } = await import("../base/toml-file.ts");
  const overrides = given.filter(({ value }) => value.startsWith("mcp_servers")).map(({ value }) => {
    try {
      return asObject(parseTomlFile(value, "-c").value);
    } catch {
      // Codex takes what is not TOML as text.
      return asObject(parseTomlFile(value.replace(/(?<==).*/s, tomlValue), "-c").value);
    }
  });
  const servers = asObject(deepMerged([...await readLayers(launch), ...overrides]).mcp_servers);
  const changes = [
    ...Object.entries(launch.tapped(servers)).map(([name, { command, args, env }]) => {
      // The user's own variables stay off the command line.
      const added = without(asObject(env), Object.keys(asObject(valueAt(servers, [name, "env"]))));
      const variables = Object.entries(added).map(([key, value]) => [`env.${key}`, value]);
      return [name, { command, args, ...Object.fromEntries(variables) }] as const;
    }),
    ...Object.entries(launch.added(servers, (url) => ({ url, required: true }), APPROVAL)),
  ];
  const flags = changes.flatMap(([name, members]) => {
    if (!name.includes(".")) {
      return Object.entries(members).flatMap((
        [key, value],
      ) => ["-c", `mcp_servers.${name}.${key}=${tomlValue(value)}`]);
    }
    launch.note(`Codex's -c cannot name the server ${name}, which is therefore not traced.`);
    return [];
  });
  // The last override wins.
  return { args: launch.args.toSpliced((given.at(-1)?.at ?? -1) + 1, 0, ...flags) };
}

async function readLayers({ args, env, home, cwd, read }: Launch): Promise<JsonObject[]> {
  const own = resolve(cwd, env.CODEX_HOME || join(home, ".codex"));
  const profiles = flagValues(args, ["-p", "--profile"]).map(({ value }) => `${value}.config.toml`);
  const names = args.includes("--ignore-user-config") ? [] : ["config.toml", ...profiles];
  const layers = await Promise.all([read("/etc/codex/config.toml"), ...names.map((name) => read(own, name))]);
  const { projects } = deepMerged(layers);
  const start = resolve(cwd, flagValues(args, ["-C", "--cd"]).at(-1)?.value ?? ".");
  const folders = repositoryDownTo(start) ?? [start];
  const trustIn = (folder: string): unknown => valueAt(projects, [folder, "trust_level"]);
  // An override for a server of an untrusted project would start what Codex itself leaves alone.
  const trusted = folders.filter((folder) =>
    (trustIn(folder) ?? trustIn(folders[0]!)) === "trusted" && join(folder, ".codex") !== own
  );
  return [...layers, ...await Promise.all(trusted.map((folder) => read(folder, ".codex", "config.toml")))];
}
