import { resolve } from "node:path";
import { withoutLoginAndQuery } from "../../base/credentials.ts";
import { UserError } from "../../base/errors.ts";
import { statOf } from "../../base/file-identity.ts";
import { holdsSettings } from "../../clients/settings/file.ts";
import type { NamedServer, ServerSet } from "../../clients/settings/servers.ts";
import type { Target } from "../../mcp/client/connection.ts";
import { loadMock } from "../../mock/server/load.ts";
import type { Mock } from "../../mock/server/mock.ts";
import { loadServers } from "../config-target.ts";
import { parseTarget, warn } from "../target.ts";

/** One thing to compare. */
export type Side = { mock: Mock; target?: undefined } | { mock?: undefined; target: Target };

/** What a word stands for. `path` is the file that it was read from. */
export type Source =
  & { label: string; path?: string }
  & ({ side: Side; config?: undefined } | { config: ServerSet });

const DATA_FILE = /\.(?:json\w?|ya?ml|toml|code-workspace|har)$/i;

/** A mock file, a config file with or without `#NAME`, a URL, or a command line. */
export async function readSource(word: string, server?: string): Promise<Source> {
  const [, file = word, entry] = statOf(word) ? [] : /^(.+?)#(.+)$/s.exec(word) ?? [];
  const info = statOf(file);
  if (info?.isDirectory()) throw new UserError(`${file} is a folder. Give a file, a URL or a command.`);
  const isFile = info
    ? DATA_FILE.test(file) || !(info.mode & 0o111)
    : DATA_FILE.test(file) && !/\s|:\/\//.test(file);
  if (!isFile) {
    const target = info ? { command: [resolve(file)] } : parseTarget(word);
    return { label: "url" in target ? withoutLoginAndQuery(word) : word, side: { target } };
  }
  if (info?.isFile() && await holdsSettings(resolve(file))) {
    const config = await loadServers(file, entry ?? server);
    return {
      label: word,
      path: file,
      ...entry === undefined ? { config } : { side: sideOf(config.servers[0]!) },
    };
  }
  const { mock, warnings } = await loadMock([file]);
  if (entry !== undefined) {
    throw new UserError(`${file} is a mock file, which has no entries. Leave out #${entry}.`);
  }
  if (!mock.standalone) throw new UserError(`${file} defines no tools, resources or prompts to compare.`);
  warnings.forEach(warn);
  return { label: word, path: file, side: { mock } };
}

export function enabledIn({ servers }: ServerSet): NamedServer[] {
  return servers.filter(({ disabled }) => !disabled);
}

export function onlySide(source: Source): Side {
  if (!source.config) return source.side;
  const [first, ...others] = enabledIn(source.config);
  if (others.length === 0) return sideOf(first!);
  const names = [first!, ...others].map(({ name }) => name);
  throw new UserError(
    `${source.path} has several servers: ${names.join(", ")}. Choose one, as in ${source.path}#${names[0]}.`,
  );
}

export function sideOf({ target, problem }: NamedServer): Side {
  if (!target) throw new UserError(problem);
  return { target };
}
