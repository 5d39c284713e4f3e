// A client's config file as the target of a command.
import { resolve } from "node:path";
import type { Command } from "commander";
import { hideSecrets } from "../base/credentials.ts";
import { UserError } from "../base/errors.ts";
import { statOf } from "../base/file-identity.ts";
import { didYouMean, quote } from "../base/text.ts";
import type { NamedServer, ServerOutcome, ServerSet } from "../clients/settings/servers.ts";
import type { ConnectOptions, Target } from "../mcp/client/connection.ts";
import { KNOWN_SECRETS } from "./command.ts";
import { type ConnectionFlags, warn, withConnectOptions } from "./target.ts";

export interface ConfigTarget extends ServerSet {
  /** `--server` has left only one. */
  chosen: boolean;
  /** The command's words after the file. */
  rest: string[];
}

type ServerOptions = ConnectOptions & { timeoutMs: number; warn(message: string): void };

const ENDING = /\.(?:jsonc?|ya?ml|toml|code-workspace)$/i;
/** Starting a server is heavy, and many at once would make each other time out. */
const AT_ONCE = 4;

/** For a command that `addTarget` has set up. */
export function addConfigTarget(command: Command, rest = ""): Command {
  return command
    .usage(
      `${command.usage()}\n       toolcall-lab ${command.name()} [options] CONFIG-FILE ${rest}`.trimEnd(),
    )
    .option("--server <name>", "only this server of a client's config file");
}

/** Undefined where the first word is no config file. A command that takes `orOtherFiles` has to look inside. */
export async function readConfigTarget(
  command: Command,
  { orOtherFiles = false } = {},
): Promise<ConfigTarget | undefined> {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const { stdio, server } = command.opts<{ stdio?: boolean; server?: string }>();
  const [word = "", ...rest] = command.args;
  if (!stdio && !rawArgs.includes("--") && await isConfigFile(word, orOtherFiles)) {
    return { ...await loadServers(word, server), chosen: server !== undefined, rest };
  }
  if (server === undefined || command.name() === "record") return undefined;
  throw new UserError("--server chooses among the servers of a client's config file. Leave it out here.");
}

async function isConfigFile(word: string, orOtherFiles: boolean): Promise<boolean> {
  const info = statOf(word);
  if (!info) return !orOtherFiles && ENDING.test(word) && !/\s|:\/\/|^[\w.-]+:\d/.test(word);
  if (ENDING.test(word) && !orOtherFiles) return true;
  if (!info.isFile() || (!ENDING.test(word) && info.mode & 0o111)) return false;
  return await (await import("../clients/settings/file.ts")).holdsSettings(resolve(word));
}

/** The named targets of a config file: all, or the one that is named, even if it is disabled. */
export async function loadServers(path: string, only?: string): Promise<ServerSet> {
  const { readServerSet } = await import("../clients/settings/servers.ts");
  const set = await readServerSet(path, { cwd: Deno.cwd(), env: Deno.env.toObject() });
  KNOWN_SECRETS.push(...set.secrets);
  const names = set.servers.map(({ name }) => name);
  const chosen = set.servers.find(({ name }) => name === only);
  if (only !== undefined && !chosen) {
    const known = [`The servers are: ${names.join(", ")}.`, ...set.warnings].join(" ");
    throw new UserError(`${path} has no server ${quote(only)}.${didYouMean(only, names)} ${known}`);
  }
  if (chosen?.disabled) warn(`${chosen.source}: ${only} is disabled, so its client does not use it.`);
  const servers = chosen ? [{ ...chosen, disabled: false }] : set.servers;
  const enabled = servers.filter(({ disabled }) => !disabled);
  if (enabled.length === 0) {
    throw new UserError(`Each server in ${path} is disabled: ${names.join(", ")}. Choose one with --server.`);
  }
  [...chosen ? [] : set.warnings, ...enabled.flatMap(({ warnings }) => warnings)].forEach(warn);
  return { ...set, servers };
}

/** Does the work for each server that is enabled. One that fails does not stop the others. */
export async function withEachServer<T>(
  { servers, secrets }: ServerSet,
  flags: ConnectionFlags,
  work: (target: Target, options: ServerOptions, server: NamedServer) => Promise<T>,
): Promise<ServerOutcome<T>[]> {
  const limit = (await import("p-limit")).default(AT_ONCE);
  const targets = servers.flatMap(({ target, disabled }) => target && !disabled ? [target] : []);
  return await withConnectOptions(targets, flags, (options) =>
    limit.map(servers, async (server) => {
      if (server.disabled || options.signal?.aborted) return { server };
      if (!server.target) return { server, error: hideSecrets(server.problem, secrets) };
      try {
        const named = { ...options, warn: (message: string) => warn(`${server.name}: ${message}`) };
        return { server, value: await work(server.target, named, server) };
      } catch (error) {
        if (options.signal?.aborted) return { server };
        if (!(error instanceof UserError)) throw error;
        return { server, error: hideSecrets(`${server.source}: ${error.message}`, secrets) };
      }
    }));
}

export function valueOf<T>({ value, error }: ServerOutcome<T>): T {
  if (error !== undefined) throw new UserError(error);
  return value!;
}

export function warnOfFailures(outcomes: ServerOutcome<unknown>[]): void {
  for (const { server, error } of outcomes) if (error) warn(`${server.name} is left out. ${error}`);
}

export function refuseNoAnswer({ path }: ServerSet, outcomes: ServerOutcome<unknown>[]): void {
  if (outcomes.every(({ value }) => value === undefined)) {
    throw new UserError(`No server in ${path} answered.`);
  }
}
