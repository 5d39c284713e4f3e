import { dirname, join, resolve } from "node:path";
import { asObject, type JsonObject, tryParse, valueAt, without } from "../base/json.ts";
import type { Client } from "./client.ts";
import { type ClientConfig, jsonConfig, NO_KEY, SERVER_NAME, tokenUnder, type Wiring } from "./config.ts";
import { deepMerged, foldersDownTo, repositoryDownTo } from "./settings/layers.ts";
import type { Handover, Launch } from "./settings/rules.ts";

export const opencode: Client = {
  id: "opencode",
  product: "opencode",
  toolName: (server, tool) => `${server}_${tool}`,
  ownTools: [
    "bash",
    "edit",
    "glob",
    "grep",
    "read",
    "write",
    "skill",
    "task",
    "todowrite",
    "webfetch",
    "apply_patch",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
  ],
  recognises: { clientInfo: /^opencode$/, userAgent: /^opencode\// },
  fixes: {
    TOOLS_TOO_LATE: "the limit is mcp.NAME.timeout in opencode.json, in milliseconds.",
    MCP_PICKER_OFF:
      "check mcp.NAME.enabled in opencode.json, and that no permission denies the server's tools.",
    APPROVAL_DENIED: 'set "NAME_*": "allow" under permission in opencode.json.',
    TOOL_TIMEOUT: "the limit is mcp.NAME.timeout in opencode.json, in milliseconds.",
    RESULT_TRUNCATED: "the limits are tool_output.max_bytes and tool_output.max_lines in opencode.json.",
    CALL_LOOP: "the limit on rounds is agent.NAME.steps in opencode.json.",
  },
  config: { write: writeConfig },
  settings: {
    path: /opencode\.jsonc?$/,
    inProject: /(?<!\/opencode)(?:\/\.opencode)?\/opencode\.jsonc?$/,
    shape: ({ mcp }) =>
      Object.values(asObject(mcp)).some((entry) =>
        ["local", "remote"].includes(asObject(entry).type as string)
      ),
    tables: () => [["mcp"]],
    references: ["{env:NAME}"],
  },
  launch: { programs: ["opencode", "opencode-ai"], prepare },
};

function writeConfig(wiring: Wiring): ClientConfig {
  const headers = tokenUnder("headers", wiring);
  const options = {
    baseURL: wiring.model.href.replace(/\/$/, ""),
    apiKey: wiring.apiKey ?? NO_KEY,
    ...headers,
  };
  return jsonConfig("opencode.json", {
    $schema: "https://opencode.ai/config.json",
    model: `${SERVER_NAME}/${wiring.modelName}`,
    provider: {
      [SERVER_NAME]: { npm: "@ai-sdk/openai-compatible", options, models: { [wiring.modelName]: {} } },
    },
    mcp: { [SERVER_NAME]: { type: "remote", url: wiring.mcp.href, ...headers } },
  });
}

/** The variable is merged over every file, so it need only hold the commands. */
async function prepare(launch: Launch): Promise<Handover> {
  const given = tryParse(launch.env.OPENCODE_CONFIG_CONTENT || "{}");
  if (given === undefined) {
    launch.note("OPENCODE_CONFIG_CONTENT is not plain JSON, so opencode's stdio servers are not traced.");
    return {};
  }
  const layers = await Promise.all(configFiles(launch).map((path) => readLayer(launch, path)));
  const servers = asObject(deepMerged([...layers, asObject(given)]).mcp);
  const commands = Object.entries(launch.tapped(servers))
    .map(([name, { type, command, environment }]) => {
      // The user's own variables stay in the file, out of sight of all else that opencode starts.
      const own = Object.keys(asObject(valueAt(servers, [name, "environment"])));
      return [name, { type, command, environment: without(asObject(environment), own) }];
    });
  const mcp = {
    ...Object.fromEntries(commands),
    ...launch.added(servers, (url) => ({ type: "remote", url })),
  };
  return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(deepMerged([asObject(given), { mcp }])) } };
}

function configFiles({ env, home, cwd }: Launch): string[] {
  const inFolder = (folder: string): string[] =>
    ["json", "jsonc"].map((end) => join(folder, `opencode.${end}`));
  const own = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
  const project = /^(?:1|true)$/i.test(env.OPENCODE_DISABLE_PROJECT_CONFIG ?? "")
    ? []
    : repositoryDownTo(cwd) ?? foldersDownTo(cwd);
  return [
    join(own, "config.json"),
    ...inFolder(own),
    ...env.OPENCODE_CONFIG ? [resolve(cwd, env.OPENCODE_CONFIG)] : [],
    ...project.flatMap(inFolder),
    ...[...project.toReversed(), home].flatMap((folder) => inFolder(join(folder, ".opencode"))),
    ...env.OPENCODE_CONFIG_DIR ? inFolder(resolve(cwd, env.OPENCODE_CONFIG_DIR)) : [],
  ];
}

/** A relative `{file:…}` starts from the file that it stands in, and is about to leave it. */
async function readLayer(launch: Launch, path: string): Promise<JsonObject> {
  const { mcp } = await launch.read(path);
  const anchored = (_: string, value: unknown): unknown =>
    typeof value === "string"
      ? value.replace(/(?<=\{file:)[^~}][^}]*/g, (file) => resolve(dirname(path), file))
      : value;
  return JSON.parse(JSON.stringify({ mcp }, anchored));
}
