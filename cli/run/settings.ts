// Hands a program its MCP settings with each stdio server behind a tap. The user's own files are only read.
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../../base/errors.ts";
import { statOf } from "../../base/file-identity.ts";
import { asObject, isObject, type JsonObject, tryParse, valueAt } from "../../base/json.ts";
import { tomlText } from "../../base/toml-text.ts";
import type { ClientWith } from "../../clients/client.ts";
import { clientsWith } from "../../clients/clients.ts";
import { isToml, ownerOf, readSettingsFile } from "../../clients/settings/file.ts";
import { flagValues, homeOf, serversOf } from "../../clients/settings/layers.ts";
import type { Launch } from "../../clients/settings/rules.ts";
import { addedServer, tappedServers } from "../../clients/settings/tapped.ts";
import { secretsOfProgram } from "../../trace/known-secrets.ts";
import { thisProgram } from "../this-program.ts";
import { namesServers, replayCommand, type ReplayedPorts } from "./replayed-servers.ts";

export interface RunSettings {
  command: string[];
  /** The file of `--config`. */
  config?: string;
  cwd: string;
  env: Record<string, string>;
  /** The run's own, for this user alone. */
  folder: string;
  log: string;
  compact?: boolean;
  mcpUrl?: string;
  /** That URL is the lab's mock, whose tools touch nothing. */
  isMock?: boolean;
  omitUserText?: boolean;
  /** The command that takes the place of each stdio server's own. */
  standIn?: string[];
  /** The recorded servers, which take the place of the stdio servers of the same names. */
  replayed?: ReplayedPorts;
  /** Gains the credentials in the entries of the stdio servers. */
  secrets?: string[];
}

export interface WrappedRun {
  command: string[];
  /** The whole environment. */
  env: Record<string, string>;
  notes: string[];
  /** A note which says that a stdio server will start as the user's settings have it. */
  leftAlone?: string;
}

/** Programs that start the one which is named next. */
const LAUNCHERS = /^(?:npx|bunx|pnpx|npm|pnpm|yarn|bun|node|env|exec|dlx|x)$/;
/** Clients hand a server few variables, and Deno finds the tap's packages by these. */
const CACHE_VARIABLES = ["DENO_DIR", "XDG_CACHE_HOME", "NPM_CONFIG_REGISTRY"];

export async function wrapSettings(run: RunSettings): Promise<WrappedRun> {
  const wrapped: WrappedRun = { command: run.command, env: { ...run.env }, notes: [] };
  const { client, at = 0 } = clientIn(run.command) ?? {};
  const launch = launchFor(run, run.command.slice(at + 1), wrapped);
  if (run.config !== undefined) wrapped.env.LAB_MCP_CONFIG = await copyConfig(run.config, launch);
  try {
    const { args = launch.args, env } = await client?.launch.prepare(launch) ?? {};
    wrapped.command = [...run.command.slice(0, at + 1), ...args];
    Object.assign(wrapped.env, env);
  } catch (error) {
    // The client may cope with the file, or has its own words for it.
    if (!(error instanceof UserError)) throw error;
    launch.note(
      `${client?.product} runs with its settings as they are, so no stdio server is traced. ${error.message}`,
    );
  }
  return wrapped;
}

/** The client that a command starts, and the position of its word. */
function clientIn(command: string[]): { client: ClientWith<"launch">; at: number } | undefined {
  for (const [at, given] of command.entries()) {
    if (at > 0 && (/^-|^\w+=/.test(given) || /^(?:-p|--package)$/.test(command[at - 1]!))) continue;
    const word = given.replaceAll("\\", "/").replace(/(?<=[^/])@[^/]*$|\.(?:exe|cmd|[cm]?js)$/i, "");
    const client = clientsWith("launch").find(({ launch }) =>
      launch.programs.some((name) =>
        `/${word}`.endsWith(`/${name}`) || word.includes(`node_modules/${name}/`)
      )
    );
    if (client) return { client, at };
    if (!LAUNCHERS.test(basename(word))) return;
  }
}

function launchFor(run: RunSettings, args: string[], wrapped: WrappedRun): Launch {
  const { cwd, env, folder, log, mcpUrl, omitUserText } = run;
  const tap = [...thisProgram("tap"), "tap", "--stdio", "--quiet", "--log", resolve(cwd, log)];
  if (run.compact) tap.push("--compact");
  if (omitUserText) tap.push("--omit-user-text");
  const variables = Object.fromEntries(
    // A registry's address may hold a login.
    CACHE_VARIABLES.flatMap((name) => env[name] && !env[name].includes("@") ? [[name, env[name]]] : []),
  );
  const launch: Launch = {
    args,
    cwd,
    env,
    home: homeOf(run),
    async read(...parts) {
      const path = resolve(cwd, ...parts);
      return statOf(path)?.size ? asObject((await readSettingsFile(path)).value) : {};
    },
    async save(name, settings) {
      const path = join(folder, name);
      await Deno.mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await Deno.writeTextFile(path, await textOf(settings, name), { mode: 0o600, createNew: true });
      return path;
    },
    tapped(servers) {
      for (const { env, environment, command, args } of Object.values(servers).map(asObject)) {
        run.secrets?.push(...secretsOfProgram(asObject(env ?? environment), [command, args].flat()));
      }
      // References in a command stay, for the client to fill in.
      return tappedServers(
        servers,
        (name, own) =>
          run.replayed
            ? replayCommand(name, servers, run.replayed, folder, (note) => wrapped.notes.push(note))
            : run.standIn ?? [...tap, `--server=${name}`, "--", ...own],
        variables,
      );
    },
    tappedInFlag: (flag, takesList) => tapFlag(launch, flag, takesList),
    added: (servers, entry, approval) =>
      mcpUrl === undefined || ((run.replayed || run.standIn) && namesServers(servers))
        ? {}
        : addedServer(servers, { ...entry(mcpUrl), ...run.isMock && approval }),
    note: (message) => void wrapped.notes.push(wrapped.leftAlone = message),
  };
  return launch;
}

async function tapFlag(
  launch: Launch,
  flag: string,
  takesList?: boolean,
): ReturnType<Launch["tappedInFlag"]> {
  const [args, servers] = [[...launch.args], {}];
  for (const { at, value } of flagValues(args, [flag], takesList)) {
    const settings = asObject(tryParse(value) ?? await launch.read(value));
    const own = "mcpServers" in settings ? serversOf(settings) : settings;
    Object.assign(servers, own);
    const tapped = launch.tapped(own);
    if (Object.keys(tapped).length === 0) continue;
    const copy = await launch.save(`given/${at}.json`, { mcpServers: { ...own, ...tapped } });
    args[at] = args[at]!.slice(0, -value.length) + copy;
  }
  return { args, servers };
}

/** The copy has the name and the format of the file. */
async function copyConfig(path: string, launch: Launch): Promise<string> {
  const settings = asObject((await readSettingsFile(path)).value);
  const { tables } = ownerOf(resolve(launch.cwd, path), settings, launch);
  const found = tables.map((at) => asObject(valueAt(settings, at)));
  // Some frameworks keep their servers at the top of the file.
  if (Object.values(settings).some((entry) => isObject(entry) && (entry.command || entry.url))) {
    found.push(settings);
  }
  if (found.length === 0) {
    throw new UserError(
      `${path} names no MCP server. --config takes a file such as mcp.json, with mcpServers.`,
    );
  }
  for (const servers of found) Object.assign(servers, launch.tapped(servers));
  const type = tables[0]?.at(-1) === "mcp" ? "remote" : "http";
  Object.assign(found[0]!, launch.added(found[0]!, (url) => isToml(path) ? { url } : { type, url }));
  return await launch.save(join("config", basename(path)), settings);
}

async function textOf(settings: JsonObject, name: string): Promise<string> {
  if (/\.ya?ml$/i.test(name)) return (await import("yaml")).stringify(settings, { compat: "yaml-1.1" });
  return `${isToml(name) ? tomlText(settings) : JSON.stringify(settings, null, 2)}\n`;
}
