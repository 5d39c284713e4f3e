import { type DataFile, parseJsonOrYaml, readTextFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, isObject, type JsonObject, valueAt } from "../../base/json.ts";
import type { ClientWith } from "../client.ts";
import { clientsWith } from "../clients.ts";
import type { SettingsRules, Surroundings } from "./rules.ts";

const MAX_SETTINGS_BYTES = 64 * 2 ** 20;
/** A key that only a client's settings have, wherever it stands. */
const SERVERS_KEY =
  /(?:^|[{,\s])["[]?(?:mcpServers|mcp_servers)["\s]*[:.\]=]|[{,\s]"(?:servers|mcp)"\s*:\s*\{/m;

/** For a file that no known client owns, such as a framework's mcp.json. */
const COMMON: SettingsRules = { path: /^/, references: ["${NAME}", "${env:NAME}"] };

export async function readSettingsFile(path: string): Promise<DataFile> {
  const text = await readTextFile(path, MAX_SETTINGS_BYTES);
  if (isToml(path, text)) return (await import("../../base/toml-file.ts")).parseTomlFile(text, path);
  return await parseJsonOrYaml(text, path).catch((error) => {
    // What a parser quotes may be a key.
    if (error instanceof UserError) {
      error.message = error.message.replace(/ \((?:found (?!the )|(?<=YAML \()).*\)(?=\.)/s, "");
    }
    throw error;
  });
}

/** Tells a config file, also a broken one, from a mock file or a trace. */
export async function holdsSettings(fullPath: string): Promise<boolean> {
  if (/\.(?:jsonl|har|log|gz)$/i.test(fullPath)) return false;
  if (isToml(fullPath) || clientsWith("settings").some((client) => isPathOf(client, fullPath))) return true;
  const text = await readTextFile(fullPath, MAX_SETTINGS_BYTES).catch(() => "");
  if (!SERVERS_KEY.test(text)) return false;
  return await readSettingsFile(fullPath).then(
    ({ value }) =>
      !Array.isArray(asObject(value).tools) &&
      ownerOf(fullPath, asObject(value), { cwd: "/", env: {} }).tables.length > 0,
    // A trace has a value on each line.
    () => !/^\{.*\}\r?\n\{/.test(text),
  );
}

export function isToml(path: string, text = ""): boolean {
  return /\.toml$/i.test(path) || /^\[mcp_servers\b/m.test(text);
}

/** Whose file it is: by its path where that client would find servers in it, else by its shape. */
export function ownerOf(
  fullPath: string,
  settings: JsonObject,
  around: Surroundings,
): { client?: ClientWith<"settings">; rules: SettingsRules; tables: string[][] } {
  const tablesOf = (rules: SettingsRules): string[][] =>
    (rules.tables?.(settings, around) ?? [["mcpServers"]]).filter((at) => isObject(valueAt(settings, at)));
  const clients = clientsWith("settings");
  const client =
    clients.find((client) => isPathOf(client, fullPath) && tablesOf(client.settings).length > 0) ??
      clients.find((client) => client.settings.shape?.(settings));
  const rules = client?.settings ?? COMMON;
  return { client, rules, tables: tablesOf(rules) };
}

function isPathOf({ settings }: ClientWith<"settings">, fullPath: string): boolean {
  return settings.path.test(fullPath.replaceAll("\\", "/"));
}
