import { resolve } from "node:path";
import type { DataFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asArray, asObject, type JsonObject, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { Target } from "../../mcp/client/connection.ts";
import type { Client } from "../client.ts";
import { CONNECTION_KEYS, EntryReader } from "./entry.ts";
import { ownerOf, readSettingsFile } from "./file.ts";
import { homeOf } from "./layers.ts";
import type { SettingsRules, Surroundings } from "./rules.ts";

/** A client's config file, as servers that can be connected to. */
export interface ServerSet {
  path: string;
  client?: Client;
  servers: NamedServer[];
  /** For `hideSecrets`, before anything about these servers is shown. */
  secrets: string[];
  warnings: string[];
}

export type NamedServer =
  & {
    name: string;
    /** `file:line:col` of its entry. */
    source: string;
    disabled: boolean;
    /** Whether the file lets the client offer this tool. */
    offers(tool: string): boolean;
    warnings: string[];
  }
  & ({ target: Target; problem?: undefined } | { target?: undefined; problem: string });

/** What came of some work with a server. A disabled one has neither member. */
export interface ServerOutcome<T> {
  server: NamedServer;
  value?: T;
  /** It starts with a place in the file. */
  error?: string;
}

const ALLOW_LISTS = ["enabled_tools", "includeTools"];
const DENY_LISTS = ["disabled_tools", "excludeTools", "disabledTools"];
const READ_KEYS = [...CONNECTION_KEYS, ...ALLOW_LISTS, ...DENY_LISTS, "disabled", "enabled"];
/** What steers only the client: its waiting, its approvals and its display. A server inherits every variable here. */
const CLIENT_KEYS =
  /time_?out|approv|allow|^(?:trust|required|tools|name|title|description|icon\w*|version|gallery|dev|env_vars|chatMenu|startup|serverInstructions|customUserVars|requiresOAuth|stderr|[$_/].*)$/i;

/** A fault of the whole file is thrown. A fault of one entry is that server's `problem`. */
export async function readServerSet(path: string, around: Surroundings): Promise<ServerSet> {
  const file = await readSettingsFile(path);
  const [settings, fullPath] = [asObject(file.value), resolve(around.cwd, path)];
  const { client, rules, tables } = ownerOf(fullPath, settings, around);
  const places = new Map(
    tables.flatMap((at) => Object.keys(asObject(valueAt(settings, at))).map((name) => [name, [...at, name]])),
  );
  const leftOut = rules.leftOut?.(settings, around);
  if (places.size === 0) {
    throw new UserError(
      `${path} names no MCP server. ` +
        (leftOut ?? "A client's config file has them under mcpServers, servers, mcp or mcp_servers."),
    );
  }
  const project = projectOf(fullPath, rules, around);
  const set: ServerSet = { path, client, servers: [], secrets: [], warnings: leftOut ? [leftOut] : [] };
  for (const [name, at] of places) {
    const entry = asObject(valueAt(settings, at));
    const inputs = [
      ...asArray(valueAt(settings, [...at.slice(0, -2), "inputs"])).map(asObject),
      ...Object.keys(asObject(entry.customUserVars)).map((id) => ({ id, password: true })),
    ];
    const scope = { forms: rules.references, env: around.env, file: fullPath, project, inputs };
    const reader = new EntryReader(file, at, scope, rules.splitsCommand);
    const reached = await reader.target().then((target) => ({ target }), (error) => {
      if (error instanceof UserError) return { problem: error.message };
      throw error;
    });
    // A password such as "postgres" is also the server's name, and a word of all that it says.
    set.secrets.push(...reader.secrets.filter((secret) => !name.includes(secret)));
    set.servers.push({
      name,
      source: file.locate(at),
      disabled: isTurnedOff(entry) || rules.turnsOff?.(name, settings, around) === true,
      offers: (tool) =>
        ALLOW_LISTS.every((key) => !entry[key] || asArray(entry[key]).includes(tool)) &&
        !DENY_LISTS.some((key) => asArray(entry[key]).includes(tool)),
      warnings: [...reader.warnings, ...unreadKeys(file, at, entry)],
      ...reached,
    });
  }
  return set;
}

export function isTurnedOff({ disabled, enabled }: JsonObject): boolean {
  return disabled === true || enabled === false;
}

/** The folder that relative paths start from. A file in the home folder serves whichever project is open. */
function projectOf(fullPath: string, { inProject }: SettingsRules, around: Surroundings): string {
  const end = inProject?.exec(fullPath.replaceAll("\\", "/"))?.index;
  const folder = end === undefined ? undefined : resolve(fullPath.slice(0, end + 1));
  return folder === undefined || folder === homeOf(around) ? around.cwd : folder;
}

function unreadKeys(file: DataFile, at: string[], entry: JsonObject): string[] {
  return Object.keys(entry).filter((key) => entry[key] && !READ_KEYS.includes(key) && !CLIENT_KEYS.test(key))
    .map((key) =>
      `${file.locate([...at, key])}: ${at.at(-1)}: ${quote(key)} is not used here.${
        didYouMean(key, READ_KEYS)
      }`
    );
}
