// Live servers as the catalog of a suite.
import { resolve } from "node:path";
import { hideSecrets } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, asString } from "../../base/json.ts";
import { splitWords } from "../../base/split-words.ts";
import { oneLine, plural } from "../../base/text.ts";
import type { LiveSource } from "../../experiments/eval/catalog/schema.ts";
import type { ListedServer, Servers } from "../../experiments/eval/catalog/sources.ts";
import { connect, DEFAULT_TIMEOUT_MS } from "../../mcp/client/connect.ts";
import type { ConnectOptions, Target } from "../../mcp/client/connection.ts";
import { KNOWN_SECRETS } from "../command.ts";
import { loadServers, valueOf, withEachServer } from "../config-target.ts";
import { parseTarget, withConnectOptions } from "../target.ts";

const FLAGS = { timeout: DEFAULT_TIMEOUT_MS / 1000 };

export const SERVERS: Servers = {
  async isConfig(path) {
    const { holdsSettings, readSettingsFile } = await import("../../clients/settings/file.ts");
    if (!await holdsSettings(resolve(path))) return false;
    // A list of tools may have been saved under a name that some client uses.
    const { value } = await readSettingsFile(path);
    return !Array.isArray(value) && !Array.isArray(asObject(value).tools);
  },
  async list(source, folder) {
    const servers = "config" in source ? await listConfig(source) : [await listOne(targetOf(source, folder))];
    for (const { name, tools } of servers) {
      console.error("%s", `Listed ${plural(tools.length, "tool")} of ${name}. None of them will be called.`);
    }
    return servers;
  },
};

function targetOf(source: Exclude<LiveSource, { config: string }>, folder: string): Target {
  if ("url" in source) {
    const target = parseTarget(source.url);
    if ("url" in target) return target;
    throw new UserError("A url starts with http:// or https://. For a program, write {command}.");
  }
  const { command, args } = source;
  const words = typeof command === "string" && !args ? splitWords(command) : [command, args ?? []].flat();
  return { command: words, cwd: resolve(folder) };
}

async function listOne(target: Target): Promise<ListedServer> {
  return await withConnectOptions(target, FLAGS, (options) => listTools(target, options));
}

/** A server that fails is an error, since the cases would be scored among other tools than the client offers. */
async function listConfig({ config, server }: { config: string; server?: string }): Promise<ListedServer[]> {
  const outcomes = await withEachServer(await loadServers(config, server), FLAGS, listTools);
  return outcomes.filter(({ server }) => !server.disabled).map((outcome) => ({
    name: oneLine(outcome.server.name, 100),
    tools: valueOf(outcome).tools.filter((tool) =>
      outcome.server.offers(asString(asObject(tool).name) ?? "")
    ),
  }));
}

async function listTools(target: Target, options: ConnectOptions): Promise<ListedServer> {
  const connection = await connect(target, options);
  const { items, incomplete } = await connection.listTools().finally(connection.close);
  if (incomplete) throw new UserError(incomplete);
  const name = hideSecrets(asString(connection.serverInfo.name) ?? connection.label, KNOWN_SECRETS);
  // As in what `list` and `record` save. The definitions go to the model and into the results.
  const hidden = (_: string, value: unknown): unknown =>
    typeof value === "string" ? hideSecrets(value, KNOWN_SECRETS) : value;
  return { name: oneLine(name, 100), tools: JSON.parse(JSON.stringify(items, hidden)) };
}
